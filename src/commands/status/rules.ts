import type { Discovery } from '../../cluster/discovery.ts';
import { getResourceName, type Kind } from '../../core/kind.ts';
import { getRuleKinds, getRuleResources, type Pack } from '../../core/pack.ts';
import { didYouMean, formatList, formatNumber, formatCount, quote } from '../../core/text.ts';
import { getRuleMode, type Enforcement } from '../../engine/enforcement.ts';
import { KINDS } from '../../kinds/index.ts';
import { createFailedCheck, createOkCheck, createWarningCheck, type StatusCheck } from './check.ts';

const MAX_LISTED_RULES = 3;

/** The packs and enforcement settings that a server currently runs. */
export interface LiveRules {
  readonly packs: readonly Pack[];
  /** The custom packs among `packs`. */
  readonly customPacks: readonly Pack[];
  readonly enforcement: Enforcement;
}

/** A custom rule and the kinds that it needs the cluster to serve. Serialized in `ReplicaReport`. */
export interface CustomRuleSummary {
  readonly id: string;
  readonly judges: readonly ReferencedKind[];
  readonly reads: readonly ReferencedKind[];
}

interface ReferencedKind extends Kind {
  /** Whether fleetgate itself defines the kind, so that its name cannot be a typo. */
  readonly known: boolean;
}

export function formatRuleList(ids: readonly string[]): string {
  const uniqueIds = [...new Set(ids)];
  if (uniqueIds.length <= MAX_LISTED_RULES + 1) return formatList(uniqueIds, 'and');
  return `${uniqueIds.slice(0, MAX_LISTED_RULES).join(', ')} and ${formatCount(uniqueIds.length - MAX_LISTED_RULES, 'more rule')}`;
}

/** Returns the number of rules in each mode, such as `90 deny, 40 warn`. */
export function formatModeCounts({ packs, enforcement }: LiveRules): string {
  const modes = packs.flatMap((pack) => pack.rules.map((rule) => getRuleMode(rule, pack, enforcement)));
  const counts = ['deny', 'warn', 'audit', 'off'].map(
    (mode) => [mode, modes.filter((ruleMode) => ruleMode === mode).length] as const,
  );
  return counts.flatMap(([mode, count]) => (count === 0 ? [] : `${formatNumber(count)} ${mode}`)).join(', ') || 'none';
}

/** Returns the enabled custom rules. Built-in packs are excluded, since their platforms need not be installed. */
export function summarizeCustomRules({ customPacks, enforcement }: LiveRules): CustomRuleSummary[] {
  const toReferencedKind = ({ group, versions, kind, plural }: Kind): ReferencedKind => {
    const known = KINDS.some(
      (knownKind) => knownKind.group === group && knownKind.kind === kind && knownKind.plural === plural,
    );
    return { group, versions, kind, plural, known };
  };
  return customPacks.flatMap((pack) =>
    pack.rules
      .filter((rule) => !rule.filesOnly && getRuleMode(rule, pack, enforcement) !== 'off')
      .map((rule) => ({
        id: rule.id,
        judges: getRuleKinds(pack, rule).map(toReferencedKind),
        reads: getRuleResources(rule).map(toReferencedKind),
      })),
  );
}

/**
 * Reports the `rules` that name a resource which the cluster does not serve. Such a rule silently allows everything.
 */
export async function checkRuleResources(
  rules: readonly CustomRuleSummary[],
  discovery: Discovery,
): Promise<StatusCheck[]> {
  const missing: { id: string; kind: ReferencedKind; cause: string }[] = [];
  for (const { id, judges: validatedKinds, reads } of rules) {
    const causes = await Promise.all([...validatedKinds, ...reads].map((kind) => getNotServedError(kind, discovery)));
    const canRun = validatedKinds.some((_, index) => causes[index] === undefined);
    [...validatedKinds, ...reads].forEach((kind, index) => {
      const cause = causes[index];
      // A built-in subject also spans kinds that only some releases of its platform have.
      if (cause !== undefined && (!kind.known || (!canRun && validatedKinds.includes(kind))))
        missing.push({ id, kind, cause });
    });
  }
  if (missing.length === 0) return [createOkCheck('rules', 'the cluster serves the resources of the custom rules')];

  return [...Map.groupBy(missing, ({ cause }) => cause)].map(([cause, group]) => {
    const message = `${formatRuleList(group.map(({ id }) => id))}: ${cause}`;
    return group[0].kind.known
      ? createWarningCheck('rules', message, 'install its platform, or set the rule to off')
      : createFailedCheck(
          'rules',
          message,
          "correct the rule's kind to match kubectl api-resources, install the CRD, or set the rule to off",
        );
  });
}

async function getNotServedError(expected: Kind, discovery: Discovery): Promise<string | undefined> {
  const kindMatches = await discovery.findKinds(expected);
  if (kindMatches.some(({ plural }) => expected.plural === '*' || expected.plural === plural)) return undefined;
  const notServedMessage = `the cluster does not serve ${getResourceName(expected)}`;
  if (kindMatches[0]) return `${notServedMessage}; the plural of ${expected.kind} is ${quote(kindMatches[0].plural)}`;

  const groupKinds = await discovery.findKinds({ ...expected, kind: '*', plural: '*' });
  const pluralMatch = groupKinds.find(({ plural }) => plural === expected.plural);
  if (pluralMatch)
    return `the kind of ${getResourceName(expected)} is ${quote(pluralMatch.kind)}, not ${quote(expected.kind)}`;
  return (
    notServedMessage +
    didYouMean(
      expected.plural,
      groupKinds.map(({ plural }) => plural),
    )
  );
}
