import { schema, type AzureSpec } from '../../../schema/generated/machine-api/azure.ts';
import { isSetInAllDomains, type Platform } from '../platform.ts';

export const azure: Platform<AzureSpec> = {
  name: 'Azure',
  kind: 'AzureMachineProviderSpec',
  legacyGroup: 'azureproviderconfig.openshift.io',
  schema,
  getDefaultedFields: (spec) => ({
    vmSize: spec.vmSize,
    image: spec.image?.resourceID || hasMarketplaceFields(spec),
    'userDataSecret.name': spec.userDataSecret?.name,
    'credentialsSecret.name': spec.credentialsSecret?.name,
    'credentialsSecret.namespace': spec.credentialsSecret?.namespace,
  }),
  getOverriddenFields: ({ azure: domains }) => (isSetInAllDomains(domains, ({ subnet }) => subnet) ? [['subnet']] : []),
  formats: [
    {
      fields: [['vmSize']],
      pattern: /^(?:Standard|Basic)_[\w-]+$/i,
      remediation: 'a VM size has the form "Standard_D4s_v5"',
    },
    { fields: [['zone']], pattern: /^\d$/, remediation: 'a zone is a number without its region, such as "2"' },
  ],
  clusterPrefixedFields: [['resourceGroup'], ['managedIdentity']],
  example: {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'AzureMachineProviderSpec',
    osDisk: { osType: 'Linux', diskSizeGB: 128 },
  },
};

export function hasMarketplaceFields({ image }: AzureSpec): boolean {
  return Boolean(image?.publisher || image?.offer || image?.sku || image?.version || image?.type);
}
