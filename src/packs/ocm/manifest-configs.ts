import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { ManifestIndex } from './manifest-index.ts';
import { userAuthoredWorkSpec } from './subjects.ts';

const createExampleScenario = (resource: string): Scenario => ({
  object: createExampleManifestWork([createExampleManifest('settings')], {
    manifestConfigs: [
      { resourceIdentifier: { resource, namespace: 'shop', name: 'settings' }, updateStrategy: { type: 'CreateOnly' } },
    ],
  }),
});

export const manifestConfigs = defineRule({
  id: 'ocm/manifest-configs',
  summary: 'Each entry of manifestConfigs should match a manifest.',
  why: 'The agent ignores one that does not, so its update strategy and feedback rules are lost with no message.',
  subject: userAuthoredWorkSpec,
  severity: 'warn',
  dependsOn: ['workload.manifests'],
  check: ({ manifestConfigs: configs = [], workload }, at) => {
    if (configs.length === 0 || !workload?.manifests?.length) return [];
    const index = new ManifestIndex(workload.manifests, at.child('workload', 'manifests'));
    return configs.flatMap(({ resourceIdentifier = {} }, configIndex) =>
      index.validateIdentifier(
        resourceIdentifier,
        at.child('manifestConfigs', configIndex, 'resourceIdentifier'),
        'the entry is ignored',
      ),
    );
  },
  examples: { failing: createExampleScenario('configmap'), passing: createExampleScenario('configmaps') },
});
