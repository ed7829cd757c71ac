import { warning } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { matchesName } from '../../core/patterns.ts';
import { defineRule } from '../../core/rule.ts';
import { NAMESPACE } from '../../kinds/kubernetes.ts';
import { HUB_CONTROLLERS } from '../../kinds/ocm-accounts.ts';
import { clusters } from '../../kinds/shared-resources.ts';
import { EXAMPLE_HUB } from './examples.ts';
import { createHubObjectSubject } from './subjects.ts';

const MESSAGE =
  "this is a managed cluster's namespace, so the cluster loses its Policies, add-ons and ManifestWorks; to detach the cluster, delete its ManagedCluster first";

function createNamespace(name: string): JsonObject {
  return { apiVersion: 'v1', kind: NAMESPACE.kind, metadata: { name } };
}

export const clusterNamespaces = defineRule({
  id: 'fleet/cluster-namespaces',
  summary: "A managed cluster's Namespace should not be deleted while its ManagedCluster exists.",
  why: 'Everything that the hub delivers to a cluster is stored in the namespace of its name.',
  subject: createHubObjectSubject('cluster-namespace', [NAMESPACE]),
  severity: 'warn',
  requiredPack: 'ocm',
  operations: ['DELETE'],
  reportsLoss: true,
  reads: [clusters],
  check: (_namespace, at, { meta, cluster, user }) => {
    if (meta.deleting || matchesName(HUB_CONTROLLERS, user?.username)) return [];
    return cluster.get(clusters, meta.name)?.deleting === false ? [warning(at.child('metadata', 'name'), MESSAGE)] : [];
  },
  examples: {
    failing: { oldObject: createNamespace('east'), state: EXAMPLE_HUB },
    passing: { oldObject: createNamespace('scratch'), state: EXAMPLE_HUB },
  },
});
