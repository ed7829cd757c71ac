import { invalid, required, restingOn } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { getZoneRemediation } from '../region.ts';
import { ibmcloud } from './platform.ts';

export const ibmcloudZone = createProviderRule(ibmcloud, {
  id: 'machine-api/ibmcloud-zone',
  summary: 'An IBM Cloud machine should name its region, and a zone of it.',
  why: "The provider calls the region's own endpoint, which knows no other zones.",
  severity: 'warn',
  check: ({ region, zone }, at, context) => {
    if (!region) return [required(at.child('region'), 'name the region, such as "eu-de"')];
    if (!zone || (zone.startsWith(region) && /^-\d$/.test(zone.slice(region.length)))) return [];
    return [restingOn(invalid(at.child('zone'), zone, getZoneRemediation(region, '-1', context)), at.child('region'))];
  },
  examples: createProviderExamples(ibmcloud, { zone: 'eu-gb-1' }),
});
