import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleConfigurationPolicy, createExamplePolicy } from './examples.ts';
import { governanceObject } from './subjects.ts';

export const fields = defineRule({
  id: 'policy/fields',
  summary: 'Fields must have the types and values that the policy controllers can use.',
  why: "The hub does not validate a Policy's templates. It copies an invalid one to every cluster, and each of them then fails to create it.",
  subject: governanceObject,
  check: schemaFaults(governanceObject),
  examples: {
    failing: { object: createExamplePolicy([createExampleConfigurationPolicy({ severity: 'med' })]) },
    passing: { object: createExamplePolicy([createExampleConfigurationPolicy({ severity: 'medium' })]) },
  },
});
