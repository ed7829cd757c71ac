import { duplicate, restingOn } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleConfigurationPolicy, createExamplePolicy } from './examples.ts';
import { policyTemplates } from './subjects.ts';

const REMEDIATION = 'clusters then apply none of the templates of this Policy; give each a name of its own';

export const uniqueTemplateNames = defineRule({
  id: 'policy/unique-template-names',
  summary: 'The templates of a Policy must have different names, whatever their kinds.',
  why: 'With a duplicate name, a managed cluster creates none of the templates of the Policy.',
  subject: policyTemplates,
  check: (templates) =>
    [...Map.groupBy(templates, ({ name }) => name)].flatMap(([name, [first, ...others]]) =>
      (name === '' ? [] : others).map(({ at }) =>
        restingOn(duplicate(at.child('metadata', 'name'), name, REMEDIATION), first.at.child('metadata', 'name')),
      ),
    ),
  examples: {
    failing: {
      object: createExamplePolicy([
        createExampleConfigurationPolicy({}, 'web'),
        createExampleConfigurationPolicy({}, 'web'),
      ]),
    },
    passing: {
      object: createExamplePolicy([
        createExampleConfigurationPolicy({}, 'web'),
        createExampleConfigurationPolicy({}, 'db'),
      ]),
    },
  },
});
