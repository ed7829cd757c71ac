import { schema, type PowervsSpec } from '../../../schema/generated/machine-api/powervs.ts';
import { getSecretReferences, type Platform } from '../platform.ts';

export const powervs: Platform<PowervsSpec> = {
  name: 'PowerVS',
  kind: 'PowerVSMachineProviderConfig',
  schema,
  getDefaultedFields: getSecretReferences,
  clusterPrefixedFields: [['keyPairName']],
  example: {
    apiVersion: 'machine.openshift.io/v1',
    kind: 'PowerVSMachineProviderConfig',
    serviceInstance: { type: 'Name', name: 'demo-workspace' },
    image: { type: 'Name', name: 'rhcos-demo-x7k2p' },
    network: { type: 'RegEx', regex: '^DHCP.*demo.*$' },
    keyPairName: 'demo-x7k2p-key',
  },
};
