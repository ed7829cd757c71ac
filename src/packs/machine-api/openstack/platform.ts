import { schema, type OpenstackSpec } from '../../../schema/generated/machine-api/openstack.ts';
import { UUID_FORMAT, type Platform } from '../platform.ts';

export const openstack: Platform<OpenstackSpec> = {
  name: 'OpenStack',
  kind: 'OpenstackProviderSpec',
  schema,
  formats: [
    {
      fields: [
        ['networks', '*', 'uuid'],
        ['networks', '*', 'subnets', '*', 'uuid'],
        ['ports', '*', 'networkID'],
        ['ports', '*', 'fixedIPs', '*', 'subnetID'],
        ['ports', '*', 'securityGroups', '*'],
        ['securityGroups', '*', 'uuid'],
        ['serverGroupID'],
      ],
      ...UUID_FORMAT,
    },
  ],
  clusterPrefixedFields: [['securityGroups', '*', 'name'], ['serverGroupName']],
  example: {
    apiVersion: 'machine.openshift.io/v1alpha1',
    kind: 'OpenstackProviderSpec',
    cloudName: 'openstack',
    cloudsSecret: { name: 'openstack-cloud-credentials' },
    flavor: 'm1.xlarge',
    image: 'demo-x7k2p-rhcos',
    networks: [{ subnets: [{ filter: { name: 'demo-x7k2p-nodes' } }] }],
    userDataSecret: { name: 'worker-user-data' },
  },
};
