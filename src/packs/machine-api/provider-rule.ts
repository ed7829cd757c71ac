import { restingOn, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import type { Context, Located, Rule, Subject } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { CONTROL_PLANE_SET } from '../../kinds/machine-api.ts';
import type { FailureDomains, Platform } from './platform.ts';
import { downgradeUnknownValues } from './release.ts';
import { clusterVersion } from './resources.ts';
import { controlPlaneSet, locateProviderSpec, providerSpec } from './subjects.ts';
import { CONTROL_PLANE_TEMPLATE, getTemplatePaths } from './template.ts';

type Check<T> = (spec: T, at: Path, context: Context) => readonly Finding[];

const validateProviderSchema = schemaFaults(providerSpec);
/** A platform cannot hold its subject, since `locateProviderSpec` imports every platform. */
const subjectsByPlatform = new WeakMap<Platform, Subject<unknown>>();

/** Returns the subject that locates the providerSpec only when it belongs to `platform`. */
export function getPlatformSubject<T>(platform: Platform<T>): Subject<T> {
  const subject = subjectsByPlatform.get(platform) ?? {
    ...providerSpec,
    name: `${platform.name.toLowerCase()}-provider-spec`,
    locate: (context: Context): Located<unknown> | undefined => {
      const provider = locateProviderSpec(context);
      return provider?.platform === platform ? provider : undefined;
    },
  };
  subjectsByPlatform.set(platform, subject);
  return subject as Subject<T>;
}

/**
 * Creates a rule for the providerSpec of `platform`. It reports no findings for fields that failure domains override.
 */
export function createProviderRule<T>(
  platform: Platform<T>,
  { check, ...rule }: Omit<Rule<T>, 'subject' | 'check'> & { check: Check<T> },
): Rule<T> {
  return {
    ...rule,
    subject: getPlatformSubject(platform),
    check: (spec, at, context) => {
      const findings = check(spec, at, context);
      const shouldFilter = findings.length > 0 && context.kind === CONTROL_PLANE_SET.kind;
      return shouldFilter ? filterOverriddenFindings(findings, platform, at, context) : findings;
    },
  };
}

function filterOverriddenFindings(
  findings: readonly Finding[],
  platform: Platform,
  at: Path,
  context: Context,
): Finding[] {
  const overriddenPaths = platform
    .getOverriddenFields?.(getFailureDomains(context) ?? {})
    .map((field) => at.child(...field).segments);
  const hasUndecodableDomains = context
    .locate(controlPlaneSet)
    ?.violations?.some(
      (violation) => violation.reason === 'FieldValueTypeInvalid' && violation.at.segments.includes('failureDomains'),
    );
  const remainingFindings = findings.filter(({ reason, at: { segments } }) => {
    // Type errors always apply, because the template is decoded before any field is overridden.
    if (reason === 'FieldValueTypeInvalid') return true;
    // Failure domains that cannot be decoded may supply any required field.
    if (hasUndecodableDomains && reason === 'FieldValueRequired') return false;
    return !overriddenPaths?.some((prefix) => prefix.every((segment, depth) => segments[depth] === segment));
  });
  const domainsAt = getTemplatePaths(context).at.child('failureDomains');
  return remainingFindings.map((finding) =>
    finding.reason === 'FieldValueRequired' ? restingOn(finding, domainsAt) : finding,
  );
}

/** Creates the rule that reports the schema violations in the providerSpec of `platform`. */
export function createProviderFieldsRule<T>(platform: Platform<T>, examples: Rule['examples']): Rule<T> {
  return createProviderRule(platform, {
    id: `machine-api/${platform.name.toLowerCase()}-fields`,
    summary: `Each field of ${platform.kind} must have the right type and a value that the platform supports.`,
    why: 'A providerSpec is opaque to its CRD, so nothing outside a cluster checks it.',
    reads: [clusterVersion],
    check: (spec, at, context) => downgradeUnknownValues(validateProviderSchema(spec, at, context), context),
    examples,
  });
}

export function getFailureDomains(context: Context): FailureDomains | undefined {
  if (context.kind !== CONTROL_PLANE_SET.kind) return undefined;
  return context.locate(controlPlaneSet)?.value.spec?.template?.[CONTROL_PLANE_TEMPLATE]?.failureDomains;
}

/**
 * Returns whether OpenShift applies defaults before validation. It validates a ControlPlaneMachineSet by creating a
 * Machine.
 */
export function isDefaultingApplied({ operation, kind }: Context): boolean {
  return operation === 'CREATE' || kind === CONTROL_PLANE_SET.kind;
}
