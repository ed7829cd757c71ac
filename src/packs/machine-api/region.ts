import { invalid } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { quote, truncateText } from '../../core/text.ts';
import { aws } from './aws/platform.ts';
import { createExampleInfrastructure, createProviderExamples } from './examples.ts';
import { getKnownInfrastructure } from './resources.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';

/** Returns the cluster's region, if it is known and the providerSpec is for the cluster's platform. */
export function getClusterRegion(context: Context): string | undefined {
  const cluster = getKnownInfrastructure(context.cluster);
  return cluster?.region && cluster.platform === locateProviderSpec(context)?.platform.name
    ? cluster.region
    : undefined;
}

/**
 * Returns the remediation for a zone outside `specRegion`, where either value may be the incorrect one. Appending
 * `suffix` to a region gives an example zone.
 */
export function getZoneRemediation(specRegion: string, suffix: string, context: Context): string {
  const actualRegion = getClusterRegion(context);
  if (actualRegion && actualRegion !== specRegion)
    return `set the region to the cluster's, ${quote(actualRegion)}, and use a zone of that`;
  const remediation = `use a zone of the region ${quote(specRegion)}, such as ${quote(truncateText(specRegion) + suffix)}`;
  return actualRegion ? remediation : `${remediation}, or correct the region`;
}

export const region = defineRule({
  id: 'machine-api/region',
  summary: "On AWS, GCP and IBM Cloud, a machine should be in the cluster's region.",
  why: "The cluster's subnets are not in any other, so the Machine fails or cannot join.",
  subject: providerSpec,
  severity: 'warn',
  check: (spec, at, context) => {
    const field = locateProviderSpec(context)?.platform.regionField;
    const specRegion = field && stringAt(spec, ...field);
    const actualRegion = specRegion && getClusterRegion(context);
    if (!field || !actualRegion || actualRegion === specRegion) return [];
    return [invalid(at.child(...field), specRegion, `this cluster is in ${quote(actualRegion)}; use that region`)];
  },
  examples: createProviderExamples(aws, { placement: { region: 'eu-west-1' } }, {}, [
    createExampleInfrastructure({ type: 'AWS', aws: { region: 'us-east-2' } }),
  ]),
});
