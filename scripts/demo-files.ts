// The files that the demo applies. With --keep they remain on disk.
import { EXAMPLE_HUB, createExamplePlacement } from '../src/packs/fleet/examples.ts';
import { createExampleFederatedObject, createExampleTypeConfig } from '../src/packs/kubefed/examples.ts';

export const FILES = {
  'machineset.yaml': `apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata: { name: workers, namespace: openshift-machine-api }
spec:
  selector:
    matchLabels: { pool: workers }
  template:
    metadata:
      labels: { pool: workers }
    spec:
      providerSpec:
        value: { kind: BareMetalMachineProviderSpec, customDeploy: { method: install_coreos } }
      lifecycleHooks:
        preDrain:
          - { name: drain1, owner: backup-operator }
          - { name: drain1, owner: storage-operator }
`,
  'kubefedconfig.yaml': `apiVersion: core.kubefed.io/v1beta1
kind: KubeFedConfig
metadata: { name: kubefed, namespace: kube-federation-system }
spec:
  scope: ""
`,
  'federatedconfigmap.yaml': `apiVersion: types.kubefed.io/v1beta1
kind: FederatedConfigMap
metadata: { name: settings, namespace: shop }
spec:
  placement: { clusterSelector: {} }
  template:
    data: { currency: EUR }
`,
  'managedcluster.yaml': `apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  name: pool-b6h6t
  labels: { name: my-claim }
spec:
  hubAcceptsClient: true
`,
  'policy.yaml': `apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata: { name: site, namespace: shop }
spec:
  disabled: false
  remediationAction: inform
  policy-templates:
    - objectDefinition:
        apiVersion: policy.open-cluster-management.io/v1
        kind: ConfigurationPolicy
        metadata: { name: site }
        spec:
          object-templates-raw: |
            {{- $zone := fromClusterClaim "region" }}
            - complianceType: musthave
              objectDefinition:
                apiVersion: v1
                kind: ConfigMap
                metadata: { name: site, namespace: shop }
                data: { zone: '{{ $zome }}' }
`,
  'placement.yaml': `apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: { name: prod, namespace: shop }
spec:
  predicates:
    - requiredClusterSelector:
        labelSelector:
          matchLabels: { env: prod, region: eu }
  tolerations:
    - { key: cluster.open-cluster-management.io/unreachable, operator: Exists }
    - { key: cluster.open-cluster-management.io/unavailable, operator: Exists }
`,
};

/** A hub whose Placement shop/prod installs an add-on on two clusters. */
export const HUB = [createExamplePlacement({ env: 'prod' }), ...EXAMPLE_HUB];

export const NAMESPACES = ['openshift-machine-api', 'kube-federation-system', 'shop'];

/** The existing objects of a KubeFed installation that federates the namespace `shop`. */
export const FEDERATION = [
  createExampleTypeConfig('Namespace'),
  createExampleTypeConfig('ConfigMap'),
  createExampleFederatedObject('Namespace', { placement: { clusterSelector: {} } }, 'shop'),
];
