import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';

export type CrdSet =
  | 'machine-api'
  | 'machine-api-4.10'
  | 'kubefed'
  | 'ocm'
  | 'ocm-decisions'
  | 'governance'
  | 'addons'
  | 'autoscaling'
  | 'hive'
  | 'reports';

export interface Crd {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: {
    readonly group: string;
    readonly scope: string;
    readonly names: { readonly kind: string; readonly plural: string };
    readonly versions: readonly { readonly name: string; readonly served: boolean }[];
  };
}

/** A directory of upstream CRDs, with a subdirectory for each `CrdSet`. */
const UPSTREAM_CRD_DIRECTORY = process.env.FLEETGATE_CRDS;

const STATUS_SUBRESOURCE = { status: {} };
const SCALE_SUBRESOURCES = {
  ...STATUS_SUBRESOURCE,
  scale: {
    specReplicasPath: '.spec.replicas',
    statusReplicasPath: '.status.replicas',
    labelSelectorPath: '.status.labelSelector',
  },
};

const MACHINE = 'machine.openshift.io';
const KUBEFED = 'core.kubefed.io';
const CLUSTER = 'cluster.open-cluster-management.io';
const WORK = 'work.open-cluster-management.io';
const POLICY = 'policy.open-cluster-management.io';
const FEDERATED_KINDS = 'ConfigMap Deployment Ingress Job Namespace ReplicaSet Secret Service ServiceAccount'.split(
  ' ',
);

const MACHINE_CRDS = [
  createMinimalCrd(`${MACHINE}/v1beta1`, 'Machine'),
  createMinimalCrd(`${MACHINE}/v1beta1`, 'MachineSet', 'Namespaced', SCALE_SUBRESOURCES),
];

const MINIMAL_CRDS: Record<CrdSet, readonly Crd[]> = {
  'machine-api-4.10': MACHINE_CRDS,
  'machine-api': [
    ...MACHINE_CRDS,
    createMinimalCrd(`${MACHINE}/v1`, 'ControlPlaneMachineSet', 'Namespaced', SCALE_SUBRESOURCES),
    createMinimalCrd(`${MACHINE}/v1beta1`, 'MachineHealthCheck'),
    createMinimalCrd('config.openshift.io/v1', 'Infrastructure', 'Cluster'),
    createMinimalCrd('config.openshift.io/v1', 'DNS', 'Cluster'),
  ],
  kubefed: [
    createMinimalCrd(`${KUBEFED}/v1beta1`, 'KubeFedConfig', 'Namespaced', {}),
    createMinimalCrd(`${KUBEFED}/v1beta1`, 'KubeFedCluster'),
    createMinimalCrd(`${KUBEFED}/v1beta1`, 'FederatedTypeConfig'),
    createMinimalCrd(`${KUBEFED}/v1alpha1`, 'PropagatedVersion'),
    createMinimalCrd(`${KUBEFED}/v1alpha1`, 'ClusterPropagatedVersion', 'Cluster'),
    createMinimalCrd(`${KUBEFED}/v1alpha1`, 'FederatedServiceStatus', 'Namespaced', {}),
    createMinimalCrd('scheduling.kubefed.io/v1alpha1', 'ReplicaSchedulingPreference', 'Namespaced', {}),
    createMinimalCrd('types.kubefed.io/v1beta1', 'FederatedClusterRole', 'Cluster'),
    ...FEDERATED_KINDS.map((kind) => createMinimalCrd('types.kubefed.io/v1beta1', `Federated${kind}`)),
  ],
  ocm: [
    createMinimalCrd(`${CLUSTER}/v1`, 'ManagedCluster', 'Cluster'),
    createMinimalCrd(`${CLUSTER}/v1beta2`, 'ManagedClusterSet', 'Cluster'),
    createMinimalCrd(`${CLUSTER}/v1beta2`, 'ManagedClusterSetBinding'),
    createMinimalCrd(`${CLUSTER}/v1beta1`, 'Placement'),
    createMinimalCrd(`${WORK}/v1`, 'ManifestWork'),
    createMinimalCrd(`${WORK}/v1alpha1`, 'ManifestWorkReplicaSet'),
  ],
  addons: [
    createMinimalCrd('addon.open-cluster-management.io/v1alpha1', 'ClusterManagementAddOn', 'Cluster'),
    createMinimalCrd('addon.open-cluster-management.io/v1alpha1', 'ManagedClusterAddOn'),
    createMinimalCrd('agent.open-cluster-management.io/v1', 'KlusterletAddonConfig'),
    createMinimalCrd('apps.open-cluster-management.io/v1beta1', 'GitOpsCluster'),
    createMinimalCrd('apps.open-cluster-management.io/v1', 'Subscription'),
    createMinimalCrd('apps.open-cluster-management.io/v1', 'Channel', 'Namespaced', {}),
  ],
  autoscaling: [
    createMinimalCrd('autoscaling.openshift.io/v1', 'ClusterAutoscaler', 'Cluster'),
    createMinimalCrd('autoscaling.openshift.io/v1beta1', 'MachineAutoscaler'),
  ],
  hive: [
    ...['ClusterDeployment', 'MachinePool', 'ClusterPool', 'ClusterClaim'].map((kind) =>
      createMinimalCrd('hive.openshift.io/v1', kind),
    ),
    createMinimalCrd('hive.openshift.io/v1', 'ClusterImageSet', 'Cluster'),
  ],
  governance: [
    ...['Policy', 'PlacementBinding', 'ConfigurationPolicy'].map((kind) => createMinimalCrd(`${POLICY}/v1`, kind)),
    ...['PolicySet', 'OperatorPolicy'].map((kind) => createMinimalCrd(`${POLICY}/v1beta1`, kind)),
    createMinimalCrd('apps.open-cluster-management.io/v1', 'PlacementRule'),
  ],
  'ocm-decisions': [
    createMinimalCrd(`${CLUSTER}/v1beta1`, 'PlacementDecision'),
    createMinimalCrd(`${CLUSTER}/v1alpha1`, 'AddOnPlacementScore'),
  ],
  reports: [
    createMinimalCrd('openreports.io/v1alpha1', 'Report', 'Namespaced', {}),
    createMinimalCrd('openreports.io/v1alpha1', 'ClusterReport', 'Cluster', {}),
  ],
};

/** Returns a CRD whose schema accepts any object. */
export function createMinimalCrd(
  apiVersion: string,
  kind: string,
  scope = 'Namespaced',
  subresources: object = STATUS_SUBRESOURCE,
): Crd {
  const [group = '', name = ''] = apiVersion.split('/');
  const plural = kind.toLowerCase().replace(/s$/, 'se').replace(/cy$/, 'cie') + 's';
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const version = { name, served: true, storage: true, schema, subresources };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [version] },
  };
}

export function loadCrds(set: CrdSet, minimal = false): readonly Crd[] {
  if (minimal || !UPSTREAM_CRD_DIRECTORY) return MINIMAL_CRDS[set];
  const directory = join(UPSTREAM_CRD_DIRECTORY, set);
  return readdirSync(directory)
    .filter((file) => file.endsWith('.yaml'))
    .flatMap((file) => loadAll(readFileSync(join(directory, file), 'utf8')).filter(Boolean) as Crd[]);
}
