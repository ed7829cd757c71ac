import { schema, type GcpSpec } from '../../../schema/generated/machine-api/gcp.ts';
import { isSetInAllDomains, type Platform } from '../platform.ts';

export const gcp: Platform<GcpSpec> = {
  name: 'GCP',
  kind: 'GCPMachineProviderSpec',
  legacyGroup: 'gcpprovider.openshift.io',
  schema,
  getDefaultedFields: (spec) => ({
    machineType: spec.machineType,
    disks: spec.disks?.length,
    networkInterfaces: spec.networkInterfaces?.length,
    userDataSecret: spec.userDataSecret,
    credentialsSecret: spec.credentialsSecret,
  }),
  getOverriddenFields: ({ gcp: domains }) => (isSetInAllDomains(domains, ({ zone }) => zone) ? [['zone']] : []),
  formats: [
    {
      fields: [['machineType']],
      pattern: /^[a-z][a-z\d]*-[a-z\d-]+$/,
      remediation: 'a machine type is in lower case with dashes, such as "n2-standard-4"',
    },
  ],
  regionField: ['region'],
  clusterPrefixedFields: [['tags', '*']],
  example: {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'GCPMachineProviderSpec',
    region: 'europe-west1',
    zone: 'europe-west1-b',
    serviceAccounts: [
      { email: 'worker@demo.iam.gserviceaccount.com', scopes: ['https://www.googleapis.com/auth/cloud-platform'] },
    ],
  },
};
