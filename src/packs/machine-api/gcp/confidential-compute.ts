import { required, unsupported, type Finding } from '../../../core/finding.ts';
import { formatList, quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createExpectedValueFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { downgradeUnknownValues } from '../release.ts';
import { clusterVersion } from '../resources.ts';
import { gcp } from './platform.ts';

const SEV_SERIES = ['n2d', 'c2d', 'c3d'];
const SERIES_BY_TECHNOLOGY = new Map([
  ['Enabled', SEV_SERIES],
  ['AMDEncryptedVirtualization', SEV_SERIES],
  ['AMDEncryptedVirtualizationNestedPaging', ['n2d']],
  ['IntelTrustedDomainExtensions', ['c3']],
]);

const confidential = { confidentialCompute: 'AMDEncryptedVirtualization', onHostMaintenance: 'Terminate' };

export const gcpConfidentialCompute = createProviderRule(gcp, {
  id: 'machine-api/gcp-confidential-compute',
  summary:
    'A confidential GCP instance needs a machine series that has the technology, and must stop for host maintenance.',
  why: "Google rejects the instance otherwise. OpenShift's default machine type is of no such series.",
  dependsOn: ['confidentialCompute'],
  reads: [clusterVersion],
  check: ({ confidentialCompute = '', machineType = '', onHostMaintenance }, at, context) => {
    const series = SERIES_BY_TECHNOLOGY.get(confidentialCompute);
    if (!series) return [];
    const findings: Finding[] = [];
    const reason = `confidentialCompute is ${quote(confidentialCompute)}`;
    if (onHostMaintenance !== 'Terminate')
      findings.push(createExpectedValueFinding(at.child('onHostMaintenance'), onHostMaintenance, 'Terminate', reason));
    if (!series.includes(machineType.split('-', 1)[0] ?? '')) {
      const remediation = `use a machine type of the ${formatList(series, 'or')} series, as ${reason}`;
      const typeAt = at.child('machineType');
      findings.push(machineType ? unsupported(typeAt, machineType, [], remediation) : required(typeAt, remediation));
    }
    return downgradeUnknownValues(findings, context);
  },
  examples: createProviderExamples(
    gcp,
    { ...confidential, machineType: 'n2-standard-4' },
    { ...confidential, machineType: 'n2d-standard-4' },
  ),
});
