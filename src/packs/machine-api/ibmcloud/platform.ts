import { schema, type IbmcloudSpec } from '../../../schema/generated/machine-api/ibmcloud.ts';
import type { Platform } from '../platform.ts';

export const ibmcloud: Platform<IbmcloudSpec> = {
  name: 'IBMCloud',
  kind: 'IBMCloudMachineProviderSpec',
  schema,
  formats: [
    {
      fields: [['profile']],
      pattern: /^[a-z][a-z\d]*(?:-[a-z][a-z\d]*)?-\d+x\d[a-z\d-]*$/,
      remediation: 'a profile is a family, a dash, then vCPUs "x" GiB, in lower case, such as "bx2-4x16"',
    },
  ],
  regionField: ['region'],
  clusterPrefixedFields: [['image'], ['primaryNetworkInterface', 'securityGroups', '*']],
  example: {
    apiVersion: 'ibmcloudproviderconfig.openshift.io/v1beta1',
    kind: 'IBMCloudMachineProviderSpec',
    vpc: 'demo-x7k2p-vpc',
    image: 'demo-x7k2p-rhcos',
    profile: 'bx2-4x16',
    region: 'eu-de',
    zone: 'eu-de-1',
    resourceGroup: 'demo-x7k2p',
    primaryNetworkInterface: { subnet: 'workers' },
    credentialsSecret: { name: 'ibmcloud-credentials' },
    userDataSecret: { name: 'worker-user-data' },
  },
};
