import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleTypeConfig } from './examples.ts';
import { typeConfig } from './subjects.ts';

export const typeConfigShape = defineRule({
  id: 'kubefed/type-config-shape',
  summary: 'A FederatedTypeConfig must name valid API types, and its toggles must be Enabled or Disabled.',
  why: 'The CRD accepts any string. The controller treats any value other than Enabled as Disabled, and cannot watch a type with a malformed name.',
  subject: typeConfig,
  check: schemaFaults(typeConfig),
  examples: {
    failing: { object: createExampleTypeConfig('Secret', { propagation: 'enabled' }) },
    passing: { object: createExampleTypeConfig('Secret', { propagation: 'Enabled' }) },
  },
});
