import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleConfig } from './examples.ts';
import { anyConfig } from './subjects.ts';

export const configScope = defineRule({
  id: 'kubefed/config-scope',
  summary: 'A KubeFedConfig must have the scope Cluster or Namespaced.',
  why: 'The CRD accepts any string, so an operator configured with Cluster stored an empty scope (Red Hat bug 1722754). The controller does not start on one, and a guess could federate every namespace.',
  subject: anyConfig,
  // The controller creates a config without a scope when none exists.
  deniesControllers: true,
  check: schemaFaults(anyConfig),
  examples: {
    failing: { object: createExampleConfig({ scope: '' }) },
    passing: { object: createExampleConfig({ scope: 'Cluster' }) },
  },
});
