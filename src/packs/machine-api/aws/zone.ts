import { invalid } from '../../../core/finding.ts';
import type { JsonObject } from '../../../core/json.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { getClusterRegion, getZoneRemediation } from '../region.ts';
import { aws } from './platform.ts';

const REGION_PATTERN = /^[a-z]{2,4}-[a-z-]+-\d+$/;

const createSpecOverrides = (availabilityZone: string): JsonObject => ({
  placement: { region: 'us-east-2', availabilityZone },
});

export const awsZone = createProviderRule(aws, {
  id: 'machine-api/aws-zone',
  summary: 'An availability zone should be in the region of its machine.',
  why: 'The provider looks the zone up in the region to find a subnet, and fails the Machine when it is not there.',
  severity: 'warn',
  dependsOn: ['placement.region'],
  check: ({ placement: { region, availabilityZone: zone } = {} }, at, context) => {
    if (!region || !zone || zone.startsWith(region)) return [];
    const actualRegion = getClusterRegion(context);
    // The zone is in the cluster's region, and machine-api/region reports the incorrect `region`.
    if (actualRegion && zone.startsWith(actualRegion)) return [];
    if (!actualRegion && !REGION_PATTERN.test(region))
      return [invalid(at.child('placement', 'region'), region, 'a region has the form "us-east-2"')];
    return [invalid(at.child('placement', 'availabilityZone'), zone, getZoneRemediation(region, 'a', context))];
  },
  examples: createProviderExamples(aws, createSpecOverrides('us-east-1a'), createSpecOverrides('us-east-2a')),
});
