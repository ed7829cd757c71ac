import { required } from '../../../core/finding.ts';
import { quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { getFailureDomains, createProviderRule } from '../provider-rule.ts';
import { azure } from './platform.ts';

export const azureNetwork = createProviderRule(azure, {
  id: 'machine-api/azure-network',
  summary: 'vnet and subnet must be set together.',
  why: "OpenShift defaults to the cluster's network only when both are omitted.",
  check: ({ vnet, subnet }, at, context) => {
    if (vnet)
      return subnet ? [] : [required(at.child('subnet'), `name a subnet of the virtual network ${quote(vnet)}`)];
    const subnetName = subnet || getFailureDomains(context)?.azure?.find((domain) => domain.subnet)?.subnet;
    return subnetName
      ? [required(at.child('vnet'), `name the virtual network that has the subnet ${quote(subnetName)}`)]
      : [];
  },
  examples: createProviderExamples(azure, { subnet: 'workers' }, { vnet: 'demo-vnet', subnet: 'workers' }),
});
