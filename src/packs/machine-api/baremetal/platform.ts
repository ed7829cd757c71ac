import { schema, type BaremetalSpec } from '../../../schema/generated/machine-api/baremetal.ts';
import type { Platform } from '../platform.ts';

export const baremetal: Platform<BaremetalSpec> = {
  name: 'BareMetal',
  kind: 'BareMetalMachineProviderSpec',
  schema,
  userDataKey: 'userData',
  example: {
    apiVersion: 'baremetal.cluster.k8s.io/v1alpha1',
    kind: 'BareMetalMachineProviderSpec',
    customDeploy: { method: 'install_coreos' },
    userData: { name: 'worker-user-data-managed' },
  },
};
