import { schema, type AwsSpec } from '../../../schema/generated/machine-api/aws.ts';
import { isSetInAllDomains, type Platform } from '../platform.ts';

export const aws: Platform<AwsSpec> = {
  name: 'AWS',
  kind: 'AWSMachineProviderConfig',
  legacyGroup: 'awsproviderconfig.openshift.io',
  schema,
  getDefaultedFields: (spec) => ({
    instanceType: spec.instanceType,
    'placement.region': spec.placement?.region,
    'userDataSecret.name': spec.userDataSecret?.name,
    credentialsSecret: spec.credentialsSecret,
  }),
  getOverriddenFields: ({ aws: domains }) => [
    ...(isSetInAllDomains(domains, ({ subnet }) => subnet) ? [['subnet']] : []),
    ...(isSetInAllDomains(domains, ({ placement }) => placement?.availabilityZone)
      ? [['placement', 'availabilityZone']]
      : []),
  ],
  formats: [
    {
      fields: [['ami', 'id']],
      pattern: /^ami-(?:[\da-f]{8}|[\da-f]{17})$/,
      remediation: 'an AMI id is "ami-" and 8 or 17 lower-case hexadecimal digits',
    },
    {
      fields: [['instanceType']],
      pattern: /^[a-z][a-z\d-]*\.[a-z\d-]+$/,
      remediation: 'an instance type is a family, a dot and a size, in lower case, such as "m6i.xlarge"',
    },
    {
      fields: [['subnet', 'id']],
      pattern: /^subnet-/,
      remediation: 'an id starts with "subnet-"; for a name, use filters',
    },
    {
      fields: [['securityGroups', '*', 'id']],
      pattern: /^sg-/,
      remediation: 'an id starts with "sg-"; for a name, use filters',
    },
  ],
  regionField: ['placement', 'region'],
  clusterPrefixedFields: [
    ['iamInstanceProfile', 'id'],
    ['securityGroups', '*', 'filters', '*', 'values', '*'],
  ],
  example: {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'AWSMachineProviderConfig',
    ami: { id: 'ami-0a1b2c3d4e5f60718' },
    iamInstanceProfile: { id: 'worker-profile' },
    placement: { region: 'us-east-2' },
    securityGroups: [{ id: 'sg-0a1b2c3d' }],
    subnet: { id: 'subnet-0a1b2c3d' },
  },
};
