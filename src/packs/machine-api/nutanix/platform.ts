import { schema, type NutanixSpec } from '../../../schema/generated/machine-api/nutanix.ts';
import { getSecretReferences, UUID_FORMAT, type Platform } from '../platform.ts';

export const nutanix: Platform<NutanixSpec> = {
  name: 'Nutanix',
  kind: 'NutanixMachineProviderConfig',
  schema,
  getDefaultedFields: getSecretReferences,
  getOverriddenFields: ({ nutanix: domains }) => (domains?.length ? [['cluster'], ['subnets']] : []),
  formats: [
    {
      fields: [
        ['cluster', 'uuid'],
        ['image', 'uuid'],
        ['project', 'uuid'],
        ['subnets', '*', 'uuid'],
      ],
      ...UUID_FORMAT,
    },
  ],
  example: {
    apiVersion: 'machine.openshift.io/v1',
    kind: 'NutanixMachineProviderConfig',
    cluster: { type: 'name', name: 'element-1' },
    image: { type: 'name', name: 'demo-x7k2p-rhcos' },
    subnets: [{ type: 'name', name: 'machines' }],
    vcpuSockets: 4,
    vcpusPerSocket: 1,
    memorySize: '16Gi',
    systemDiskSize: '120Gi',
  },
};
