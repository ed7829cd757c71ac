import { schema, type VsphereSpec } from '../../../schema/generated/machine-api/vsphere.ts';
import { getSecretReferences, type Platform } from '../platform.ts';

export const vsphere: Platform<VsphereSpec> = {
  name: 'VSphere',
  kind: 'VSphereMachineProviderSpec',
  legacyGroup: 'vsphereprovider.openshift.io',
  schema,
  getDefaultedFields: getSecretReferences,
  getOverriddenFields: ({ vsphere: domains }) => (domains?.length ? [['template'], ['workspace'], ['network']] : []),
  example: {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'VSphereMachineProviderSpec',
    template: 'demo-x7k2p-rhcos',
    workspace: { server: 'vcenter.example.com', datacenter: 'dc1' },
    network: { devices: [{ networkName: 'segment-12' }] },
    numCPUs: 4,
    memoryMiB: 16384,
    diskGiB: 120,
  },
};
