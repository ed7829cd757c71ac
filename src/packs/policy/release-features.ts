import { warning, type Finding } from '../../core/finding.ts';
import { getListAt, valueAt } from '../../core/json.ts';
import { isOfKind } from '../../core/kind.ts';
import { Path } from '../../core/path.ts';
import type { TargetRelease } from '../../core/release.ts';
import { defineRule, type Context, type Rule } from '../../core/rule.ts';
import { multiClusterHubs } from '../../kinds/acm-release.ts';
import { createExampleHub } from '../shared/examples.ts';
import { CONFIGURATION_POLICY, OPERATOR_POLICY, POLICY } from '../../kinds/policy.ts';
import { EXAMPLE_OBJECT, wrapInPolicy } from './examples.ts';
import { policyTemplates } from './subjects.ts';
import { getFunctionRelease } from './templates/functions.ts';
import { formatTemplateLocation } from './templates/parse.ts';
import { goTemplates, type LocatedCall } from './templates/subject.ts';

/** The fields under `spec` that the oldest supported release lacks, with the release that added each. */
const ADDED_FIELDS = [
  { kind: CONFIGURATION_POLICY, list: 'object-templates', path: ['objectSelector'], release: '2.13' },
  { kind: CONFIGURATION_POLICY, path: ['namespaceSelector', 'terminatingInclusion'], release: '2.16' },
  { kind: OPERATOR_POLICY, path: ['complianceConfig', 'deprecationsPresent'], release: '2.13' },
  { kind: OPERATOR_POLICY, path: ['complianceConfig', 'minorChannelUpgradeAvailable'], release: '2.17' },
];

function findNewerFields(acm: TargetRelease, context: Context): Finding[] {
  const templates =
    context.kind === POLICY.kind
      ? (context.locate(policyTemplates)?.value ?? [])
      : [{ object: context.object, at: Path.root }];
  return templates.flatMap(({ object, at }) =>
    ADDED_FIELDS.flatMap(({ kind, list, path, release }) => {
      const fields = list ? getListAt(object.spec, list).map((_, index) => [list, index, ...path]) : [path];
      return fields
        .filter((field) => valueAt(object.spec, ...field) !== undefined)
        .filter(() => isOfKind(kind, object) && acm.isBefore(release, context))
        .map((field) => warning(at.child('spec', ...field), `this field requires ACM ${release} or later`));
    }),
  );
}

/** Returns a warning for the first call of each function that the target release lacks. */
function findNewerFunctions(calls: readonly LocatedCall[], acm: TargetRelease, context: Context): Finding[] {
  const reportedNames = new Set<string>();
  return calls.flatMap((call) => {
    const release = getFunctionRelease(call.name, call.stage === 'hub');
    if (!release || reportedNames.has(call.name) || !acm.isBefore(release, context)) return [];
    reportedNames.add(call.name);
    const location = call.getLocation();
    const finding = warning(
      location.at,
      `${formatTemplateLocation(call.stage, location)}: ${call.name} requires ACM ${release} or later`,
    );
    return { ...finding, value: call.name, offset: location.offset, code: location.code };
  });
}

export function createReleaseFeaturesRule(acm: TargetRelease): Rule<{ readonly calls: readonly LocatedCall[] }> {
  const object = wrapInPolicy({ ...EXAMPLE_OBJECT, data: { title: '{{ title "shop" }}' } });
  return defineRule<{ readonly calls: readonly LocatedCall[] }>({
    id: 'policy/release-features',
    summary: 'A policy should use only the fields and template functions of the target ACM release.',
    why: 'An older release drops or rejects a newer field, and fails a template that calls a newer function. Nothing is reported if the release is unknown. It is a warning, since patch releases add features too.',
    subject: goTemplates,
    severity: 'warn',
    reads: [multiClusterHubs],
    check: ({ calls }, _at, context) => [...findNewerFields(acm, context), ...findNewerFunctions(calls, acm, context)],
    examples: {
      failing: { object, state: [createExampleHub('2.15.0')] },
      passing: { object, state: [createExampleHub('2.16.0')] },
    },
  });
}
