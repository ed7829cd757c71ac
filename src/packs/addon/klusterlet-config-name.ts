import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleKlusterletConfig } from './examples.ts';
import { klusterletAddonConfig } from './subjects.ts';

export const klusterletConfigName = defineRule({
  id: 'addon/klusterlet-config-name',
  summary: 'A KlusterletAddonConfig should have the name of its namespace.',
  why: 'When a cluster or one of its add-ons changes, the controller looks only for the config that is named after the cluster.',
  subject: klusterletAddonConfig,
  severity: 'warn',
  dependsOn: ['metadata.namespace'],
  check: (_config, at, { meta, namespace }) =>
    meta.name === namespace
      ? []
      : [
          invalid(
            at.child('metadata', 'name'),
            meta.name,
            `the controller looks for the name of the cluster and its namespace, ${quote(namespace)}`,
          ),
        ],
  examples: {
    failing: { object: createExampleKlusterletConfig({}, 'west') },
    passing: { object: createExampleKlusterletConfig() },
  },
});
