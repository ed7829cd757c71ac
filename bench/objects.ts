// Objects with the size and structure of those that the OpenShift installer creates.
import type { JsonObject } from '../src/core/json.ts';

export const MACHINE_NAMESPACE = 'openshift-machine-api';
export const KUBEFED_NAMESPACE = 'kube-federation-system';
const CLUSTER_ID = 'prod-eu-8wq4z';
const UUID = '3f2c8d1e-5a67-4b90-8c12-9e0d7a6b5c43';

function createProviderSpec(version: string, kind: string, secret: string, fields: JsonObject): JsonObject {
  const secrets = { credentialsSecret: { name: secret }, userDataSecret: { name: 'worker-user-data' } };
  return {
    apiVersion: `machine.openshift.io/${version}`,
    kind,
    metadata: { creationTimestamp: null },
    ...secrets,
    ...fields,
  };
}

const createNameFilter = (name: string): JsonObject => ({
  filters: [{ name: 'tag:Name', values: [`${CLUSTER_ID}-${name}`] }],
});

export const PROVIDERS = {
  AWS: createProviderSpec('v1beta1', 'AWSMachineProviderConfig', 'aws-cloud-credentials', {
    ami: { id: 'ami-07d3c5e9b1f2a4680' },
    blockDevices: [{ ebs: { encrypted: true, iops: 0, kmsKey: { arn: '' }, volumeSize: 200, volumeType: 'gp3' } }],
    deviceIndex: 0,
    iamInstanceProfile: { id: `${CLUSTER_ID}-worker-profile` },
    instanceType: 'm6i.2xlarge',
    metadataServiceOptions: { authentication: 'Required' },
    placement: { availabilityZone: 'eu-west-1a', region: 'eu-west-1' },
    securityGroups: [createNameFilter('node'), createNameFilter('lb')],
    subnet: createNameFilter('subnet-private-eu-west-1a'),
    tags: [{ name: `kubernetes.io/cluster/${CLUSTER_ID}`, value: 'owned' }],
  }),
  Azure: createProviderSpec('v1beta1', 'AzureMachineProviderSpec', '', {
    credentialsSecret: { name: 'azure-cloud-credentials', namespace: MACHINE_NAMESPACE },
    acceleratedNetworking: true,
    diagnostics: {},
    image: {
      offer: '',
      publisher: '',
      sku: '',
      version: '',
      resourceID: `/resourceGroups/${CLUSTER_ID}-rg/providers/Microsoft.Compute/galleries/gallery/images/${CLUSTER_ID}-gen2/versions/latest`,
    },
    location: 'northeurope',
    managedIdentity: `${CLUSTER_ID}-identity`,
    networkResourceGroup: `${CLUSTER_ID}-rg`,
    osDisk: { diskSettings: {}, diskSizeGB: 256, managedDisk: { storageAccountType: 'Premium_LRS' }, osType: 'Linux' },
    publicIP: false,
    publicLoadBalancer: CLUSTER_ID,
    resourceGroup: `${CLUSTER_ID}-rg`,
    subnet: `${CLUSTER_ID}-worker-subnet`,
    vmSize: 'Standard_D8s_v5',
    vnet: `${CLUSTER_ID}-vnet`,
    zone: '1',
  }),
  GCP: createProviderSpec('v1beta1', 'GCPMachineProviderSpec', 'gcp-cloud-credentials', {
    canIPForward: false,
    deletionProtection: false,
    disks: [
      {
        autoDelete: true,
        boot: true,
        image: 'projects/rhcos-cloud/global/images/rhcos',
        labels: null,
        sizeGb: 256,
        type: 'pd-balanced',
      },
    ],
    machineType: 'n2-standard-8',
    networkInterfaces: [{ network: `${CLUSTER_ID}-network`, subnetwork: `${CLUSTER_ID}-worker-subnet` }],
    projectID: 'prod-eu',
    region: 'europe-west4',
    serviceAccounts: [
      { email: `${CLUSTER_ID}-w@prod-eu.example.test`, scopes: ['https://www.googleapis.com/auth/cloud-platform'] },
    ],
    shieldedInstanceConfig: {},
    tags: [`${CLUSTER_ID}-worker`],
    zone: 'europe-west4-a',
  }),
  vSphere: createProviderSpec('v1beta1', 'VSphereMachineProviderSpec', 'vsphere-cloud-credentials', {
    diskGiB: 200,
    memoryMiB: 32768,
    network: { devices: [{ networkName: 'prod-nodes' }] },
    numCPUs: 8,
    numCoresPerSocket: 4,
    snapshot: '',
    template: `${CLUSTER_ID}-rhcos`,
    workspace: {
      datacenter: 'dublin',
      datastore: '/dublin/datastore/vsan',
      folder: `/dublin/vm/${CLUSTER_ID}`,
      resourcePool: '/dublin/host/prod/Resources',
      server: 'vcenter.example.test',
    },
  }),
  Nutanix: createProviderSpec('v1', 'NutanixMachineProviderConfig', 'nutanix-credentials', {
    cluster: { type: 'uuid', uuid: UUID },
    image: { type: 'name', name: `${CLUSTER_ID}-rhcos` },
    memorySize: '32Gi',
    subnets: [{ type: 'uuid', uuid: UUID }],
    systemDiskSize: '200Gi',
    vcpuSockets: 8,
    vcpusPerSocket: 1,
  }),
  PowerVS: createProviderSpec('v1', 'PowerVSMachineProviderConfig', 'powervs-credentials', {
    image: { type: 'Name', name: `rhcos-${CLUSTER_ID}` },
    keyPairName: `${CLUSTER_ID}-key`,
    memoryGiB: 64,
    network: { type: 'RegEx', regex: `^DHCPSERVER.*${CLUSTER_ID}.*_Private$` },
    processorType: 'Shared',
    processors: '1.5',
    serviceInstance: { type: 'ID', id: UUID },
    systemType: 's922',
  }),
  OpenStack: {
    apiVersion: 'machine.openshift.io/v1alpha1',
    kind: 'OpenstackProviderSpec',
    cloudName: 'openstack',
    cloudsSecret: { name: 'openstack-cloud-credentials', namespace: MACHINE_NAMESPACE },
    flavor: 'm1.xlarge',
    image: `${CLUSTER_ID}-rhcos`,
    networks: [
      { filter: {}, subnets: [{ filter: { name: `${CLUSTER_ID}-nodes`, tags: `openshiftClusterID=${CLUSTER_ID}` } }] },
    ],
    securityGroups: [{ filter: {}, name: `${CLUSTER_ID}-worker` }],
    serverGroupName: `${CLUSTER_ID}-worker`,
    serverMetadata: { Name: `${CLUSTER_ID}-worker`, openshiftClusterID: CLUSTER_ID },
    tags: [`openshiftClusterID=${CLUSTER_ID}`],
    trunk: true,
    userDataSecret: { name: 'worker-user-data' },
  },
  BareMetal: {
    apiVersion: 'baremetal.cluster.k8s.io/v1alpha1',
    kind: 'BareMetalMachineProviderSpec',
    customDeploy: { method: 'install_coreos' },
    hostSelector: {},
    image: { checksum: '', url: '' },
    userData: { name: 'worker-user-data-managed' },
  },
  IBMCloud: createProviderSpec('v1beta1', 'IBMCloudMachineProviderSpec', 'ibmcloud-credentials', {
    apiVersion: 'ibmcloudproviderconfig.openshift.io/v1beta1',
    image: `${CLUSTER_ID}-rhcos`,
    primaryNetworkInterface: {
      securityGroups: [`${CLUSTER_ID}-sg-cluster-wide`],
      subnet: `${CLUSTER_ID}-subnet-compute-eu-de-1`,
    },
    profile: 'bx2-4x16',
    region: 'eu-de',
    resourceGroup: CLUSTER_ID,
    vpc: `${CLUSTER_ID}-vpc`,
    zone: 'eu-de-1',
  }),
};

export function generateList<T>(length: number, createItem: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => createItem(index));
}

export function createMachineSet(
  suffix: string,
  value = PROVIDERS.AWS,
  hooks = ['MigrateVolumes', 'DrainQueues'],
): JsonObject {
  const name = `${CLUSTER_ID}-worker-${suffix}`;
  const cluster = { 'machine.openshift.io/cluster-api-cluster': CLUSTER_ID };
  const matchLabels = { ...cluster, 'machine.openshift.io/cluster-api-machineset': name };
  const role = {
    'machine.openshift.io/cluster-api-machine-role': 'worker',
    'machine.openshift.io/cluster-api-machine-type': 'worker',
  };
  const spec = {
    lifecycleHooks: { preDrain: hooks.map((hook) => ({ name: hook, owner: 'storage-operator' })) },
    metadata: { labels: { 'node-role.kubernetes.io/storage': '' } },
    taints: [{ key: 'node-role.kubernetes.io/storage', effect: 'NoSchedule' }],
    providerSpec: { value },
  };
  return {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'MachineSet',
    metadata: { name, namespace: MACHINE_NAMESPACE, labels: cluster },
    spec: {
      replicas: 3,
      selector: { matchLabels: { ...matchLabels } },
      template: { metadata: { labels: { ...matchLabels, ...role } }, spec },
    },
  };
}

export function createManagedCluster(name: string, labels: JsonObject = { name }): JsonObject {
  return {
    apiVersion: 'cluster.open-cluster-management.io/v1',
    kind: 'ManagedCluster',
    metadata: { name, labels: { cloud: 'Amazon', vendor: 'OpenShift', ...labels } },
    spec: { hubAcceptsClient: false, managedClusterClientConfigs: [{ url: `https://api.${name}.example.test:6443` }] },
  };
}

export function createFederatedObject(kind: string, name: string, overrideCount = 0): JsonObject {
  const clusterOverrides = generateList(overrideCount, (index) => ({ path: `/data/key${index}`, value: 'other' }));
  return {
    apiVersion: 'types.kubefed.io/v1beta1',
    kind: `Federated${kind}`,
    metadata: { name, namespace: 'default' },
    spec: {
      template: {},
      placement: { clusters: [{ name: 'east' }] },
      overrides: [{ clusterName: 'east', clusterOverrides }],
    },
  };
}

export function createManifestWork(count: number): JsonObject {
  const manifests = generateList(count, (index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `map-${index}`, namespace: 'shop' },
  }));
  const metadata = { name: 'web', namespace: 'default' };
  return {
    apiVersion: 'work.open-cluster-management.io/v1',
    kind: 'ManifestWork',
    metadata,
    spec: { workload: { manifests } },
  };
}

function createKubeFedObject(kind: string, name: string, spec: JsonObject): JsonObject {
  return { apiVersion: 'core.kubefed.io/v1beta1', kind, metadata: { name, namespace: KUBEFED_NAMESPACE }, spec };
}

function createTypeConfig(kind: string, scope: string): JsonObject {
  const pluralName = `${kind.toLowerCase()}s`;
  return createKubeFedObject('FederatedTypeConfig', pluralName, {
    propagation: 'Enabled',
    targetType: { version: 'v1', kind, pluralName, scope },
    federatedType: {
      group: 'types.kubefed.io',
      version: 'v1beta1',
      kind: `Federated${kind}`,
      pluralName: `federated${pluralName}`,
      scope: 'Namespaced',
    },
  });
}

/** The cluster state with which the stateful rules report no findings. */
export const STATE = [
  createKubeFedObject('KubeFedConfig', 'kubefed', { scope: 'Cluster' }),
  createTypeConfig('Namespace', 'Cluster'),
  createTypeConfig('ConfigMap', 'Namespaced'),
  createKubeFedObject('KubeFedCluster', 'east', {
    apiEndpoint: 'https://api.east.example.test',
    secretRef: { name: 'east' },
  }),
  createFederatedObject('Namespace', 'default'),
  {
    apiVersion: 'cluster.open-cluster-management.io/v1beta2',
    kind: 'ManagedClusterSet',
    metadata: { name: 'default' },
    spec: {},
  },
];
