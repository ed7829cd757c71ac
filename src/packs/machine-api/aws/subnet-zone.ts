import type { Finding } from '../../../core/finding.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Path } from '../../../core/path.ts';
import type { AwsSpec } from '../../../schema/generated/machine-api/aws.ts';
import { createProviderExamples } from '../examples.ts';
import { getFailureDomains, createProviderRule } from '../provider-rule.ts';
import { validateSubnetZone } from '../subnet-zone.ts';
import { getTemplatePaths } from '../template.ts';
import { aws } from './platform.ts';

/** Matches a zone name such as us-east-2a, us-gov-west-1b, or the Local Zone us-east-1-nyc-1a. */
const ZONE_PATTERN =
  /\b[a-z]{2}-(?:[a-z]{3,4}-)?(?:north|south|east|west|central)[a-z]{0,4}-\d(?:-[a-z]{3}-\d)?[a-z]\b/;

function validateSubnetFilters({ placement, subnet }: Pick<AwsSpec, 'placement' | 'subnet'>, at: Path): Finding[] {
  const zone = placement?.availabilityZone;
  // The provider ignores `subnet.filters` when `subnet.id` is set.
  if (!zone || !subnet?.filters || subnet.id) return [];
  const index = subnet.filters.findIndex(({ name }) => name === 'tag:Name');
  const names = subnet.filters[index]?.values ?? [];
  // The filter matches any of `names`, so one name that is consistent with `zone` is sufficient.
  if (!names[0] || names.some((name) => (ZONE_PATTERN.exec(name)?.[0] ?? zone) === zone)) return [];
  const namesAt = at.child('subnet', 'filters', index, 'values');
  return validateSubnetZone(names[0], zone, ZONE_PATTERN, namesAt, at.child('placement', 'availabilityZone'));
}

const createSpecOverrides = (availabilityZone: string): JsonObject => ({
  placement: { region: 'us-east-2', availabilityZone },
  subnet: { filters: [{ name: 'tag:Name', values: ['demo-x7k2p-subnet-private-us-east-2a'] }] },
});

export const awsSubnetZone = createProviderRule(aws, {
  id: 'machine-api/aws-subnet-zone',
  summary: 'An AWS subnet that is named after a zone should be used in that zone.',
  why: 'The provider looks for the subnet only in the zone of the Machine, and fails it when there is none.',
  severity: 'warn',
  check: (spec, at, context) =>
    validateSubnetFilters(spec, at).concat(
      getFailureDomains(context)?.aws?.flatMap((domain, index) =>
        validateSubnetFilters(domain, getTemplatePaths(context).at.child('failureDomains', 'aws', index)),
      ) ?? [],
    ),
  examples: createProviderExamples(aws, createSpecOverrides('us-east-2b'), createSpecOverrides('us-east-2a')),
});
