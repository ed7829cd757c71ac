import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleClusterClaim, createExampleClusterPool } from './examples.ts';
import { clusterPools } from './resources.ts';
import { clusterClaim } from './subjects.ts';

export const clusterPoolExists = defineRule({
  id: 'hive/cluster-pool-exists',
  summary: 'The ClusterPool that a ClusterClaim names should be in its namespace.',
  why: 'Otherwise the claim stays pending.',
  subject: clusterClaim,
  severity: 'warn',
  reads: [clusterPools],
  // Hive sets spec.namespace when it assigns a cluster, and the claim then outlives its pool.
  check: ({ spec }, _at, context) =>
    context.meta.deleting || spec?.namespace
      ? []
      : findUnresolvedReferences(clusterPools, context, {
          remediation: 'the claim stays pending until this ClusterPool is in the same namespace',
        }),
  examples: {
    failing: { object: createExampleClusterClaim({ clusterPoolName: 'cl' }), state: [createExampleClusterPool()] },
    passing: { object: createExampleClusterClaim(), state: [createExampleClusterPool()] },
  },
});
