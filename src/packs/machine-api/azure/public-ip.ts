import { forbidden } from '../../../core/finding.ts';
import { createExampleClusterConfig, createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { getClusterConfig, dns } from '../resources.ts';
import { azure } from './platform.ts';

export const azurePublicIp = createProviderRule(azure, {
  id: 'machine-api/azure-public-ip',
  summary: 'A machine of a private Azure cluster cannot have a public IP.',
  why: 'It would expose a cluster that was installed to be reachable only from its own network.',
  reads: [dns],
  check: ({ publicIP }, at, { cluster }) =>
    publicIP && getClusterConfig(cluster, dns)?.isPrivate
      ? [
          forbidden(
            at.child('publicIP'),
            'this cluster is private, as its DNS object has no public zone; set publicIP to false',
          ),
        ]
      : [],
  examples: createProviderExamples(azure, { publicIP: true }, { publicIP: false }, [
    createExampleClusterConfig('DNS', { spec: { baseDomain: 'demo.example.com' } }),
  ]),
});
