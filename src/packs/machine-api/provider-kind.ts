import { asWarning, warning, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { aws } from './aws/platform.ts';
import { createProviderExamples } from './examples.ts';
import { createMissingOrInvalidFinding } from './findings.ts';
import { findPlatformByName } from './platforms.ts';
import { getKnownPlatform } from './resources.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';

const GROUP = 'machine.openshift.io';
const CURRENT_API_VERSION = `${GROUP}/v1beta1`;

function isKnownApiVersion(apiVersion: string, legacyGroup: string): boolean {
  return (
    apiVersion === CURRENT_API_VERSION ||
    [`${GROUP}/v1`, `${legacyGroup}/v1beta1`, `${legacyGroup}/v1`].includes(apiVersion)
  );
}

function createMismatchWarning(at: Path, value: string | null | undefined, expected: string): Finding {
  return asWarning(createMissingOrInvalidFinding(at, value, `set it to ${quote(expected)}`));
}

export const providerKind = defineRule({
  id: 'machine-api/provider-kind',
  summary: "A providerSpec's apiVersion and kind should be those of the cluster's platform.",
  why: "OpenShift decodes a providerSpec for the cluster's platform, regardless of these fields, and a ControlPlaneMachineSet uses only the kind.",
  subject: providerSpec,
  severity: 'warn',
  check: ({ apiVersion, kind }, at, context) => {
    const platform = locateProviderSpec(context)?.platform;
    const clusterPlatform = findPlatformByName(getKnownPlatform(context.cluster));
    if (clusterPlatform && clusterPlatform !== platform) {
      return [
        warning(
          at.child('kind'),
          `${quote(kind)} is not for this cluster, which runs on ${clusterPlatform.name} and needs ${quote(clusterPlatform.kind)}`,
        ),
      ];
    }
    if (!platform) return [];
    // On these platforms OpenShift validates neither field, so only a `kind` that is set and incorrect is reported.
    if (platform.legacyGroup === undefined)
      return kind && kind !== platform.kind ? [createMismatchWarning(at.child('kind'), kind, platform.kind)] : [];
    const findings: Finding[] = [];
    if (!isKnownApiVersion(apiVersion ?? '', platform.legacyGroup))
      findings.push(createMismatchWarning(at.child('apiVersion'), apiVersion, CURRENT_API_VERSION));
    if (kind !== platform.kind) findings.push(createMismatchWarning(at.child('kind'), kind, platform.kind));
    return findings;
  },
  examples: createProviderExamples(aws, { apiVersion: 'machine.openshift.io/v1alpha1' }),
});
