import { parseDuration } from '../../core/duration.ts';
import { warning } from '../../core/finding.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleClusterClaim, createExampleClusterPool } from './examples.ts';
import { clusterPools } from './resources.ts';
import { clusterClaim } from './subjects.ts';

const createScenario = (lifetime: string): Scenario => ({
  object: createExampleClusterClaim({ lifetime }),
  state: [createExampleClusterPool({ claimLifetime: { maximum: '8h' } })],
});

export const claimLifetime = defineRule({
  id: 'hive/claim-lifetime',
  summary: "A ClusterClaim's lifetime should be within its pool's maximum.",
  why: 'Hive accepts a longer one, and deletes the cluster at the maximum.',
  subject: clusterClaim,
  severity: 'warn',
  reads: [clusterPools],
  dependsOn: ['spec.clusterPoolName', 'metadata.namespace'],
  check: ({ spec }, at, context) => {
    const lifetime = parseDuration(spec?.lifetime ?? '');
    if (lifetime === undefined || !spec?.clusterPoolName) return [];
    const maxLifetime = context.cluster.get(clusterPools, spec.clusterPoolName, context.namespace)?.maxLifetime ?? '';
    if (lifetime <= (parseDuration(maxLifetime) ?? Infinity)) return [];
    return [
      warning(
        at.child('spec', 'lifetime'),
        `the cluster is deleted sooner, at the pool's maximum of ${quote(maxLifetime)}`,
      ),
    ];
  },
  examples: { failing: createScenario('48h'), passing: createScenario('8h') },
});
