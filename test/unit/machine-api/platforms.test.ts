import { aws } from '../../../src/packs/machine-api/aws/platform.ts';
import { azure } from '../../../src/packs/machine-api/azure/platform.ts';
import { gcp } from '../../../src/packs/machine-api/gcp/platform.ts';
import { nutanix } from '../../../src/packs/machine-api/nutanix/platform.ts';
import { powervs } from '../../../src/packs/machine-api/powervs/platform.ts';
import { vsphere } from '../../../src/packs/machine-api/vsphere/platform.ts';
import { testProviderOverrides } from './support.ts';

const reservation = { capacityReservationId: 'cr-0123456789abcdef0' };
const createEbsOverrides = (volume: object) => ({ blockDevices: [{ ebs: volume }] });
const createHostOverrides = (affinity: string, dedicatedHost?: object) => ({
  placement: { tenancy: 'host', host: { affinity, dedicatedHost } },
});
const THROUGHPUT = 'blockDevices[0].ebs.throughputMib';
const HOST = 'placement.host.dedicatedHost';

testProviderOverrides(aws, [
  [{ ami: { arn: 'arn:aws:ec2:::image/x' } }, 'deny ami.id', 'warn ami.arn'],
  [{ ami: { id: '' } }, 'warn ami.id'],
  [{ subnet: { filters: [] }, iamInstanceProfile: null }, 'warn subnet', 'warn iamInstanceProfile'],
  [{ securityGroups: [{ arn: 'arn:aws:ec2:::security-group/x' }] }, 'deny securityGroups'],
  [{ securityGroups: [{ id: 'sg-1' }, {}] }, 'warn securityGroups[1]'],
  [{ cpuOptions: {} }, 'deny cpuOptions.confidentialCompute'],
  [{ marketType: 'OnDemand', spotMarketOptions: {} }, 'deny spotMarketOptions'],
  [{ marketType: 'CapacityBlock' }, 'deny capacityReservationId'],
  [{ marketType: 'Spot', ...reservation }, 'deny capacityReservationId'],
  [{ marketType: 'OnDemand', ...reservation }],
  [{ marketType: '', capacityReservationId: '', networkInterfaceType: '' }],
  [createEbsOverrides({ volumeType: 'gp3', throughputMib: 125 })],
  [createEbsOverrides({ volumeType: 'gp3', throughputMib: 2001 }), `deny ${THROUGHPUT}`],
  [createEbsOverrides({ volumeType: 'io1', iops: 3000, throughputMib: 500 }), `deny ${THROUGHPUT}`],
  [createEbsOverrides({ volumeType: 'io2', iops: 0 }), 'warn blockDevices[0].ebs.iops'],
  [createEbsOverrides({ volumeType: 'gp3', iops: 0 })],
  [{ tags: [{ name: 'name' }, { name: 'Name' }] }, 'warn tags[1].name'],
  [createEbsOverrides({ throughputMib: 1 }), `warn ${THROUGHPUT}`],
  [{ placementGroupPartition: 0, placementGroupName: 'racks' }, 'deny placementGroupPartition'],
  [{ placementGroupPartition: 3, placementGroupName: '' }, 'deny placementGroupName'],
  [createHostOverrides('AnyAvailable')],
  [createHostOverrides('DedicatedHost'), `deny ${HOST}`],
  [createHostOverrides('DedicatedHost', { allocationStrategy: '' }), `deny ${HOST}.id`],
  [
    createHostOverrides('AnyAvailable', { allocationStrategy: 'Dynamic', id: 'h-01234567' }),
    'deny placement.host.affinity',
    `deny ${HOST}.id`,
  ],
  [
    createHostOverrides('DedicatedHost', { allocationStrategy: 'Dynamic', dynamicHostAllocation: { tags: [] } }),
    `deny ${HOST}.dynamicHostAllocation.tags`,
  ],
  [{ placement: { region: 'us-east-1', availabilityZone: 'us-east-1-nyc-1a' } }],
  [{ tags: [{ value: 'x' }] }, 'warn tags[0].name'],
]);

const createOsDiskOverrides = (fields: object) => ({ osDisk: { osType: 'Linux', diskSizeGB: 128, ...fields } });
const createEncryptionOverrides = (securityEncryptionType: string) =>
  createOsDiskOverrides({ managedDisk: { securityProfile: { securityEncryptionType } } });
const createConfidentialVmOverrides = (uefiSettings: object, encryptionAtHost = false) => ({
  securityProfile: { encryptionAtHost, settings: { securityType: 'ConfidentialVM', confidentialVM: { uefiSettings } } },
});
const tpm = { virtualizedTrustedPlatformModule: 'Enabled' };
const createDataDiskOverrides = (fields: object) => ({
  dataDisks: [{ nameSuffix: 'etcd', diskSizeGB: 4, deletionPolicy: 'Delete', ...fields }],
});
const ultra = { managedDisk: { storageAccountType: 'UltraSSD_LRS' } };
const SETTINGS = 'securityProfile.settings';

testProviderOverrides(azure, [
  [{ zone: 2, image: { sku: '', resourceID: '' }, credentialsSecret: {} }],
  [{ vnet: 'net' }, 'deny subnet'],
  [{ vnet: ['net'], subnet: 'workers' }, 'deny vnet'],
  [{ image: { resourceID: '/x', type: 'ID' } }, 'deny image.type'],
  [createOsDiskOverrides({ diskSizeGB: 32768 }), 'deny osDisk.diskSizeGB'],
  [{ spotVMOptions: { maxPrice: 0.2 } }],
  [{ spotVMOptions: { maxPrice: '$0.20' } }, 'deny spotVMOptions.maxPrice'],
  [createDataDiskOverrides({ diskSizeGB: 2 ** 31 }), 'deny dataDisks[0].diskSizeGB'],
  [createDataDiskOverrides({ cachingType: 'readonly' }), 'warn dataDisks[0].cachingType'],
  [createDataDiskOverrides({ ...ultra, cachingType: 'ReadOnly' }), 'deny dataDisks[0].cachingType'],
  [{ ...createDataDiskOverrides(ultra), ultraSSDCapability: 'Disabled' }, 'warn ultraSSDCapability'],
  [createDataDiskOverrides({ nameSuffix: 'd'.repeat(65) })],
  [createDataDiskOverrides({ nameSuffix: 'd'.repeat(66) }), 'deny dataDisks[0].nameSuffix'],
  [
    { diagnostics: { boot: { storageAccountType: 'CustomerManaged', customerManaged: {} } } },
    'deny diagnostics.boot.customerManaged.storageAccountURI',
  ],
  [
    { diagnostics: { boot: { storageAccountType: 'AzureManaged', customerManaged: {} } } },
    'deny diagnostics.boot.customerManaged',
  ],
  [{ ...createEncryptionOverrides('VMGuestStateOnly'), ...createConfidentialVmOverrides(tpm, true) }],
  [
    { ...createEncryptionOverrides('DiskWithVMGuestState'), ...createConfidentialVmOverrides(tpm, true) },
    `deny ${SETTINGS}.confidentialVM.uefiSettings.secureBoot`,
    'deny securityProfile.encryptionAtHost',
  ],
  [createConfidentialVmOverrides(tpm), 'deny osDisk.managedDisk.securityProfile.securityEncryptionType'],
  [createEncryptionOverrides('VMGuestStateOnly'), `deny ${SETTINGS}.securityType`],
  [{ securityProfile: { settings: { securityType: 'TrustedLaunch' } } }, `deny ${SETTINGS}.trustedLaunch`],
  [
    {
      ...createEncryptionOverrides('VMGuestStateOnly'),
      securityProfile: { settings: { securityType: 'TrustedLaunch', trustedLaunch: {} } },
    },
    `warn ${SETTINGS}.securityType`,
  ],
  [{ capacityReservationGroupID: 'azure:///Subscriptions/1//providers/Microsoft.Compute' }],
  [{ capacityReservationGroupID: '/subscriptions/1/resourceGroups' }, 'deny capacityReservationGroupID'],
  [
    { capacityReservationGroupID: '/subscriptions/1/providers/Microsoft.Compute/groups' },
    'deny capacityReservationGroupID',
  ],
]);

const createGpuOverrides = (type = 'nvidia-tesla-t4') => ({ gpus: [{ type }], onHostMaintenance: 'Terminate' });

testProviderOverrides(gcp, [
  [{ zone: 'europe-west1' }, 'deny zone'],
  [{ region: 'europe' }, 'deny zone'],
  [{ region: '' }, 'deny region'],
  [{ userDataSecret: {} }, 'deny userDataSecret.name'],
  [{ disks: [{ boot: true, sizeGb: 0, labels: null }] }],
  [{ disks: [{}] }, 'warn disks'],
  [{ Disks: [null] }, 'deny Disks[0]'],
  [{ provisioningModel: '' }, 'deny provisioningModel'],
  [{ preemptible: true, restartPolicy: 'Always' }, 'warn restartPolicy'],
  [{ targetPools: [''] }, 'deny targetPools[0]'],
  [{ ...createGpuOverrides(), machineType: 'a2-highgpu-1g' }, 'deny gpus'],
  [{ ...createGpuOverrides(), machineType: 'e2-standard-4' }, 'warn gpus'],
  [{ ...createGpuOverrides(), onHostMaintenance: '' }, 'warn onHostMaintenance'],
  [createGpuOverrides('nvidia-tesla-a100'), 'deny gpus[0].type'],
  [{ machineType: 'a2-highgpu-1g', onHostMaintenance: 'Migrate' }, 'deny onHostMaintenance'],
  [{ confidentialCompute: 'Enabled' }, 'deny onHostMaintenance', 'deny machineType'],
  [
    { shieldedInstanceConfig: { virtualizedTrustedPlatformModule: 'Disabled' } },
    'deny shieldedInstanceConfig.integrityMonitoring',
  ],
  [{ shieldedInstanceConfig: { virtualizedTrustedPlatformModule: 'Disabled', integrityMonitoring: 'Disabled' } }],
]);

const createDeviceOverrides = (fields: object) => ({ network: { devices: [{ networkName: 'segment', ...fields }] } });

testProviderOverrides(vsphere, [
  [{ workspace: { server: 'vcenter', folder: '/dc1/vm/workers' } }, 'deny workspace.datacenter'],
  [{ workspace: { server: 'vcenter' } }, 'warn workspace.datacenter'],
  [{ numCPUs: undefined, diskGiB: 119 }, 'warn numCPUs', 'warn diskGiB'],
  [{ numCPUs: 2 ** 31, memoryMiB: 2 ** 31 }, 'deny numCPUs'],
  [{ numCoresPerSocket: 3 }, 'warn numCoresPerSocket'],
  [{ cloneMode: 'linkedClone' }, 'warn diskGiB'],
  [
    {
      dataDisks: [
        { name: 'a', sizeGiB: 0 },
        { name: 'b', sizeGiB: -1 },
      ],
    },
    'deny dataDisks[0].sizeGiB',
    'warn dataDisks[1].sizeGiB',
  ],
  [createDeviceOverrides({ gateway: '2001:db8::1', ipAddrs: ['2001:db8::2/64'] })],
  [
    createDeviceOverrides({ ipAddrs: ['192.0.2.2/33'], nameservers: ['dns'] }),
    'warn network.devices[0].ipAddrs[0]',
    'warn network.devices[0].nameservers[0]',
  ],
]);

const createNutanixDiskOverrides = (fields: object) => ({ dataDisks: [{ diskSize: '1Gi', ...fields }] });

testProviderOverrides(nutanix, [
  [{ project: { type: '' }, categories: null, gpus: null, failureDomain: null, memorySize: 2 ** 31 }],
  [{ project: { type: 'uuid', name: 'platform' } }, 'deny project.uuid'],
  [{ memorySize: '16GB' }, 'deny memorySize'],
  [{ memorySize: '2G', vcpuSockets: 0 }, 'warn vcpuSockets', 'warn memorySize'],
  [{ categories: [{ key: 'é'.repeat(32), value: 'é'.repeat(33) }] }, 'deny categories[0].value'],
  [{ gpus: [{ type: 'DeviceID', deviceID: 0 }, { type: 'DeviceID' }] }, 'deny gpus[1].deviceID'],
  [createNutanixDiskOverrides({ diskSize: '1G' }), 'deny dataDisks[0].diskSize'],
  [
    createNutanixDiskOverrides({ deviceProperties: { deviceType: 'CDRom', adapterType: 'SCSI' } }),
    'deny dataDisks[0].deviceProperties.adapterType',
  ],
  [createNutanixDiskOverrides({ storageConfig: {} }), 'deny dataDisks[0].storageConfig.diskMode'],
]);

testProviderOverrides(powervs, [
  [{ processors: 0, memoryGiB: 0, systemType: '' }],
  [{ memoryGiB: 943 }, 'deny memoryGiB'],
  [{ memoryGiB: 943, systemType: 's1022' }, 'warn systemType'],
  [{ processors: '0' }, 'warn processors'],
  [{ processors: '0.5', processorType: 'Dedicated' }, 'warn processors'],
  [{ processors: 'half' }, 'deny processors'],
  [{ processors: true }, 'deny processors'],
  [{ image: { type: 'RegEx', regex: '.*' } }, 'deny image.type'],
  [{ network: { type: 'ID' } }, 'deny network.id'],
  [{ network: { type: 'ID', id: '' } }, 'warn network.id'],
]);
