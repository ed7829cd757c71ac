import type { Finding } from '../../../core/finding.ts';
import type { Path } from '../../../core/path.ts';
import type { Context } from '../../../core/rule.ts';
import { createProviderExamples } from '../examples.ts';
import { createMissingOrInvalidFinding } from '../findings.ts';
import { getFailureDomains, createProviderRule } from '../provider-rule.ts';
import { getZoneRemediation } from '../region.ts';
import { getTemplatePaths } from '../template.ts';
import { gcp } from './platform.ts';

function validateZone(zone: string | undefined, region: string, context: Context, getPath: () => Path): Finding[] {
  if (zone?.startsWith(region) && /^-[a-z0-9]+$/.test(zone.slice(region.length))) return [];
  return [
    {
      ...createMissingOrInvalidFinding(getPath(), zone, getZoneRemediation(region, '-b', context)),
      value: [zone, region],
    },
  ];
}

export const gcpZone = createProviderRule(gcp, {
  id: 'machine-api/gcp-zone',
  summary: 'A GCP zone must be a zone of its region.',
  why: 'OpenShift only checks that the zone starts with the region, so it admits europe-west10-a in europe-west1, where no Machine can be created.',
  dependsOn: ['region'],
  check: ({ region, zone }, at, context) => {
    if (!region) return [];
    const domainFindings = getFailureDomains(context)?.gcp?.flatMap((domain, index) =>
      domain.zone
        ? validateZone(domain.zone, region, context, () =>
            getTemplatePaths(context).at.child('failureDomains', 'gcp', index, 'zone'),
          )
        : [],
    );
    return validateZone(zone, region, context, () => at.child('zone')).concat(domainFindings ?? []);
  },
  examples: createProviderExamples(gcp, { zone: 'europe-west10-a' }),
});
