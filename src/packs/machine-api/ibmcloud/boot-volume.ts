import { invalid, required, type Finding } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { ibmcloud } from './platform.ts';

const FIXED_IOPS_PROFILES = ['', 'general-purpose', '5iops-tier', '10iops-tier'];

export const ibmcloudBootVolume = createProviderRule(ibmcloud, {
  id: 'machine-api/ibmcloud-boot-volume',
  summary: 'The size, IOPS and bandwidth of an IBM Cloud boot volume should fit its profile.',
  why: 'The provider forwards them without validation, and IBM Cloud then rejects the instance.',
  severity: 'warn',
  dependsOn: ['bootVolume.profile'],
  check: ({ bootVolume: { profile = '', sizeGiB = 0, iops, bandwidth } = {} }, specAt) => {
    if (profile !== 'custom' && !FIXED_IOPS_PROFILES.includes(profile)) return [];
    const at = specAt.child('bootVolume');
    const findings: Finding[] = [];
    if (profile === 'custom' && !iops) findings.push(required(at.child('iops'), 'the "custom" profile needs iops'));
    if (profile !== 'custom' && iops)
      findings.push(invalid(at.child('iops'), iops, 'only the profiles "custom" and "sdp" take iops'));
    if (bandwidth) findings.push(invalid(at.child('bandwidth'), bandwidth, 'only the profile "sdp" takes a bandwidth'));
    if (sizeGiB > 250) findings.push(invalid(at.child('sizeGiB'), sizeGiB, 'use at most 250, or the profile "sdp"'));
    return findings;
  },
  examples: createProviderExamples(
    ibmcloud,
    { bootVolume: { profile: 'custom' } },
    { bootVolume: { profile: 'custom', iops: 3000 } },
  ),
});
