import type { Kind, Reference } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as binding } from '../schema/generated/ocm/managed-cluster-set-binding.ts';
import { schema as olderSet } from '../schema/generated/ocm/managed-cluster-set-v1beta1.ts';
import { schema as set } from '../schema/generated/ocm/managed-cluster-set.ts';
import { schema as cluster } from '../schema/generated/ocm/managed-cluster.ts';
import { schema as replicaSet } from '../schema/generated/ocm/manifest-work-replica-set.ts';
import { schema as work } from '../schema/generated/ocm/manifest-work.ts';
import { schema as placement } from '../schema/generated/ocm/placement.ts';
import { defineKind } from './definition.ts';

export const CLUSTER_GROUP = 'cluster.open-cluster-management.io';
export const WORK_GROUP = 'work.open-cluster-management.io';

/** The label that assigns a ManagedCluster to a set. */
export const SET_LABEL = `${CLUSTER_GROUP}/clusterset`;

const CLUSTER_GROUP_FIELDS = { group: CLUSTER_GROUP, getNameError: dnsSubdomainFault };
const WORK_GROUP_FIELDS = { group: WORK_GROUP, namespaced: true, getNameError: dnsSubdomainFault };
/** ACM creates a binding and a Placement with this namespace and name. */
const GLOBAL = 'open-cluster-management-global-set/global';
const SET_VERSIONS = ['v1beta2', 'v1beta1', 'v1alpha1'] as const;

export const SET = defineKind({
  ...CLUSTER_GROUP_FIELDS,
  kind: 'ManagedClusterSet',
  versions: SET_VERSIONS,
  namespaced: false,
  schema: set,
  builtIn: ['default', 'global'],
  olderSchemas: { v1beta1: olderSet, v1alpha1: olderSet },
});

export const CLUSTER = defineKind({
  ...CLUSTER_GROUP_FIELDS,
  kind: 'ManagedCluster',
  versions: ['v1'],
  namespaced: false,
  schema: cluster,
  builtIn: ['local-cluster'],
  references: [{ path: ['metadata', 'labels', SET_LABEL], to: SET, in: 'cluster' }],
});

/** The reference of a kind whose namespace is the name of its target cluster. */
export const IN_CLUSTER_NAMESPACE: Reference = { path: ['metadata', 'namespace'], to: CLUSTER, in: 'cluster' };

export const BINDING = defineKind({
  ...CLUSTER_GROUP_FIELDS,
  kind: 'ManagedClusterSetBinding',
  versions: SET_VERSIONS,
  namespaced: true,
  schema: binding,
  builtIn: [GLOBAL],
  references: [{ path: ['spec', 'clusterSet'], to: SET, in: 'cluster' }],
});

export const PLACEMENT = defineKind({
  ...CLUSTER_GROUP_FIELDS,
  kind: 'Placement',
  versions: ['v1beta1', 'v1alpha1'],
  namespaced: true,
  schema: placement,
  builtIn: [GLOBAL],
  listKeys: { decisionGroups: 'groupName' },
  // A Placement references a set through the binding of the same name.
  references: [{ path: ['spec', 'clusterSets', '*'], to: BINDING, in: 'own-namespace' }],
});

export const WORK = defineKind({
  ...WORK_GROUP_FIELDS,
  kind: 'ManifestWork',
  versions: ['v1'],
  schema: work,
  embeds: { format: 'manifests', path: ['spec', 'workload', 'manifests'], configsPath: ['spec', 'manifestConfigs'] },
  references: [IN_CLUSTER_NAMESPACE],
});

export const REPLICA_SET = defineKind({
  ...WORK_GROUP_FIELDS,
  kind: 'ManifestWorkReplicaSet',
  versions: ['v1alpha1'],
  schema: replicaSet,
  embeds: {
    format: 'manifests',
    path: ['spec', 'manifestWorkTemplate', 'workload', 'manifests'],
    configsPath: ['spec', 'manifestWorkTemplate', 'manifestConfigs'],
  },
  references: [{ path: ['spec', 'placementRefs', '*', 'name'], to: PLACEMENT, in: 'own-namespace' }],
});

export const OCM_KINDS: readonly Kind[] = [CLUSTER, SET, BINDING, PLACEMENT, WORK, REPLICA_SET];
