import type { Kind } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as claim } from '../schema/generated/hive/cluster-claim.ts';
import { schema as deployment } from '../schema/generated/hive/cluster-deployment.ts';
import { schema as clusterPool } from '../schema/generated/hive/cluster-pool.ts';
import { schema as machinePool } from '../schema/generated/hive/machine-pool.ts';
import { defineKind } from './definition.ts';

const HIVE = {
  group: 'hive.openshift.io',
  versions: ['v1'],
  namespaced: true,
  getNameError: dnsSubdomainFault,
} as const;

export const CLUSTER_IMAGE_SET = defineKind({
  ...HIVE,
  kind: 'ClusterImageSet',
  namespaced: false,
  // ACM installs one per OpenShift release.
  builtIn: [/^img\d.*-appsub$/],
});

export const CLUSTER_DEPLOYMENT = defineKind({
  ...HIVE,
  kind: 'ClusterDeployment',
  schema: deployment,
  references: [{ path: ['spec', 'provisioning', 'imageSetRef', 'name'], to: CLUSTER_IMAGE_SET, in: 'cluster' }],
});

export const MACHINE_POOL = defineKind({
  ...HIVE,
  kind: 'MachinePool',
  hasAmbiguousName: true,
  schema: machinePool,
  references: [{ path: ['spec', 'clusterDeploymentRef', 'name'], to: CLUSTER_DEPLOYMENT, in: 'own-namespace' }],
});

export const CLUSTER_POOL = defineKind({
  ...HIVE,
  kind: 'ClusterPool',
  schema: clusterPool,
  references: [{ path: ['spec', 'imageSetRef', 'name'], to: CLUSTER_IMAGE_SET, in: 'cluster' }],
});

export const CLUSTER_CLAIM = defineKind({
  ...HIVE,
  kind: 'ClusterClaim',
  hasAmbiguousName: true,
  schema: claim,
  references: [{ path: ['spec', 'clusterPoolName'], to: CLUSTER_POOL, in: 'own-namespace' }],
});

export const HIVE_KINDS: readonly Kind[] = [
  CLUSTER_DEPLOYMENT,
  MACHINE_POOL,
  CLUSTER_POOL,
  CLUSTER_CLAIM,
  CLUSTER_IMAGE_SET,
];
