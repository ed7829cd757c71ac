import { stringAt } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as hubAddOn } from '../schema/generated/addon/cluster-management-add-on.ts';
import { schema as addOnConfig } from '../schema/generated/addon/klusterlet-addon-config.ts';
import { schema as clusterAddOn } from '../schema/generated/addon/managed-cluster-add-on.ts';
import { defineKind } from './definition.ts';
import { IN_CLUSTER_NAMESPACE, PLACEMENT } from './ocm.ts';

export const ADD_ON_GROUP = 'addon.open-cluster-management.io';

// v1alpha1 is first because it is the version that every hub serves and stores.
const ADD_ON = { group: ADD_ON_GROUP, versions: ['v1alpha1', 'v1beta1'], getNameError: dnsSubdomainFault } as const;

export const CLUSTER_MANAGEMENT_ADD_ON = defineKind({
  ...ADD_ON,
  kind: 'ClusterManagementAddOn',
  namespaced: false,
  schema: hubAddOn,
  builtIn: [
    'application-manager',
    'cert-policy-controller',
    'cluster-proxy',
    'config-policy-controller',
    'gitops-addon',
    'governance-policy-framework',
    'governance-standalone-hub-templating',
    'hypershift-addon',
    'iam-policy-controller',
    'managed-serviceaccount',
    'multicluster-observability-addon',
    'observability-controller',
    'search-collector',
    'submariner',
    'volsync',
    'work-manager',
  ],
  references: [
    {
      path: ['spec', 'installStrategy', 'placements', '*', 'name'],
      to: PLACEMENT,
      in: 'own-namespace',
      resolveTarget: (name, entry) => {
        const namespace = stringAt(entry, 'namespace');
        return namespace === '' ? undefined : { name, namespace };
      },
    },
  ],
});

export const MANAGED_CLUSTER_ADD_ON = defineKind({
  ...ADD_ON,
  kind: 'ManagedClusterAddOn',
  namespaced: true,
  schema: clusterAddOn,
  references: [IN_CLUSTER_NAMESPACE, { path: ['metadata', 'name'], to: CLUSTER_MANAGEMENT_ADD_ON, in: 'cluster' }],
});

export const KLUSTERLET_ADDON_CONFIG = defineKind({
  group: 'agent.open-cluster-management.io',
  versions: ['v1'],
  kind: 'KlusterletAddonConfig',
  namespaced: true,
  getNameError: dnsSubdomainFault,
  schema: addOnConfig,
  references: [IN_CLUSTER_NAMESPACE],
});

export const ADD_ON_KINDS: readonly Kind[] = [
  CLUSTER_MANAGEMENT_ADD_ON,
  MANAGED_CLUSTER_ADD_ON,
  KLUSTERLET_ADDON_CONFIG,
];
