import { defineResource } from '../../core/cluster.ts';
import { warning } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { isOfKind } from '../../core/kind.ts';
import { defineRule } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { isDestroyedOnDelete } from '../../fleet/contents/read.ts';
import { CLUSTER_DEPLOYMENT } from '../../kinds/hive.ts';
import { NAMESPACE } from '../../kinds/kubernetes.ts';
import { createExampleObject } from '../shared/examples.ts';
import { createHubObjectSubject } from './subjects.ts';

const MESSAGE =
  'Hive destroys the installed cluster, with its machines and volumes; to keep it, set preserveOnDelete to true before deleting this';

const deployedClusters = defineResource({
  ...CLUSTER_DEPLOYMENT,
  keep: (deployment) => ({ isDestroyed: isDestroyedOnDelete(deployment) }),
});

function createExampleDeployment(spec: JsonObject): JsonObject {
  const platform = { aws: { region: 'eu-west-1', credentialsSecretRef: { name: 'aws' } } };
  const cluster = { clusterName: 'east', baseDomain: 'example.com', platform, installed: true };
  return createExampleObject(CLUSTER_DEPLOYMENT, { name: 'east', namespace: 'east' }, { ...cluster, ...spec });
}

export const destroyedClusters = defineRule({
  id: 'fleet/destroyed-clusters',
  summary: 'An installed ClusterDeployment should not be deleted unless its cluster is meant to be destroyed.',
  why: "Hive deprovisions the cluster unless preserveOnDelete is set. Hive's own protection against deletion is off by default.",
  subject: createHubObjectSubject('deployed-cluster', [CLUSTER_DEPLOYMENT, NAMESPACE]),
  severity: 'warn',
  requiredPack: 'hive',
  operations: ['DELETE'],
  reportsLoss: true,
  reads: [deployedClusters],
  check: (object, at, { meta, cluster }) => {
    if (meta.deleting) return [];
    if (!isOfKind(NAMESPACE, object))
      return isDestroyedOnDelete(object) ? [warning(at.child('spec', 'preserveOnDelete'), MESSAGE)] : [];
    const count = cluster
      .list(deployedClusters, meta.name)
      .filter(({ isDestroyed, deleting }) => isDestroyed && !deleting).length;
    const message = `this deletes ${formatCount(count, 'installed ClusterDeployment')}, and Hive destroys each cluster; to keep one, first set its preserveOnDelete to true`;
    return count > 0 ? [warning(at.child('metadata', 'name'), message)] : [];
  },
  examples: {
    failing: { oldObject: createExampleDeployment({}) },
    passing: { oldObject: createExampleDeployment({ preserveOnDelete: true }) },
  },
});
