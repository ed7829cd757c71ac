import { forbidden, invalid, required, type Finding } from '../../../core/finding.ts';
import { quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

const host = { affinity: 'DedicatedHost', dedicatedHost: { id: 'h-0123456789abcdef0' } };

export const awsDedicatedHost = createProviderRule(aws, {
  id: 'machine-api/aws-dedicated-host',
  summary: 'placement.host needs tenancy "host", and either a host id or dynamic allocation.',
  why: 'The provider cannot place the instance otherwise.',
  dependsOn: ['placement.tenancy', 'placement.host.affinity', 'placement.host.dedicatedHost.allocationStrategy'],
  check: ({ placement }, specAt) => {
    if (!placement?.host) return [];
    const at = specAt.child('placement', 'host');
    if (placement.tenancy !== 'host') {
      return [
        forbidden(
          at,
          `tenancy is ${quote(placement.tenancy || 'default')}; set it to "host", or remove placement.host`,
        ),
      ];
    }
    const { affinity, dedicatedHost } = placement.host;
    if (!dedicatedHost) {
      const remediation = 'give a host id or allocationStrategy "Dynamic", as affinity is "DedicatedHost"';
      return affinity === 'DedicatedHost' ? [required(at.child('dedicatedHost'), remediation)] : [];
    }
    const findings: Finding[] = [];
    const { allocationStrategy: strategy, id, dynamicHostAllocation } = dedicatedHost;
    if (strategy === 'Dynamic') {
      if (affinity === 'AnyAvailable')
        findings.push(
          invalid(at.child('affinity'), affinity, 'use "DedicatedHost", as allocationStrategy is "Dynamic"'),
        );
      if (id)
        findings.push(
          forbidden(
            at.child('dedicatedHost', 'id'),
            'allocationStrategy "Dynamic" makes its own host; remove the id, or use "UserProvided"',
          ),
        );
    } else if (!strategy || strategy === 'UserProvided') {
      if (!id)
        findings.push(
          required(at.child('dedicatedHost', 'id'), 'give the id of your host, or set allocationStrategy to "Dynamic"'),
        );
      if (dynamicHostAllocation) {
        findings.push(
          forbidden(
            at.child('dedicatedHost', 'dynamicHostAllocation'),
            'remove it, or set allocationStrategy to "Dynamic"',
          ),
        );
      }
    }
    return findings;
  },
  examples: createProviderExamples(aws, { placement: { host } }, { placement: { tenancy: 'host', host } }),
});
