import type { Discovery } from '../../cluster/discovery.ts';
import type { Resource } from '../../core/cluster.ts';
import { matchesKind, type Kind } from '../../core/kind.ts';
import { getRuleResources, type Pack } from '../../core/pack.ts';
import { shouldRunRule, listRuleTargets, type RuleTarget } from '../../core/targets.ts';
import { getRuleMode, type Enforcement } from '../../engine/enforcement.ts';

/** An installed kind, at the version to list. */
export interface Collection {
  readonly kind: Kind;
  /** Undefined for all namespaces. */
  readonly namespace: string | undefined;
  /** True if only packs whose platform is not installed need it. A 403 response is then not a failure. */
  readonly optional: boolean;
}

/**
 * Returns the ids of the rules that validate objects of `kind` in `namespace`, which is '' for a cluster-scoped kind.
 */
export type RuleIdLookup = (group: string, kind: string, namespace: string) => ReadonlySet<string>;

export interface AuditPlan {
  readonly collections: readonly Collection[];
  /** The resources that the rules for `collections` read. */
  readonly reads: readonly Resource[];
  /** The kinds for which discovery failed. */
  readonly undiscovered: readonly { readonly kind: Kind; readonly error: unknown }[];
  readonly getRuleIds: RuleIdLookup;
}

/** Returns the minimal set of collections to list so that every enabled rule validates its objects. */
export async function planAudit(
  packs: readonly Pack[],
  enforcement: Enforcement,
  discovery: Discovery,
): Promise<AuditPlan> {
  const undiscovered = new Map<string, { kind: Kind; error: unknown }>();
  const findInstalledKinds = (kind: Kind): Promise<Kind[]> =>
    discovery.findKinds(kind).catch((error: unknown) => {
      undiscovered.set(`${kind.group}/${kind.kind}`, { kind, error });
      return [];
    });
  const targets = await Promise.all(
    listRuleTargets(packs, 'audit', 'validate').map(async (target) => ({
      ...target,
      served: await findInstalledKinds(target.kind),
    })),
  );
  const installedPacks = new Set(
    targets
      .filter(({ kind, served }) => getRestrictedNamespace(kind) === undefined && served.length > 0)
      .map(({ pack }) => pack),
  );
  const enabledTargets = targets.filter(({ rule, pack }) => getRuleMode(rule, pack, enforcement) !== 'off');

  const collections = new Map<string, Collection>();
  for (const { pack, kind: targetKind, served } of enabledTargets) {
    const namespace = getRestrictedNamespace(targetKind);
    for (const kind of served) {
      const key = `${kind.group}/${kind.kind}`;
      const existing = collections.get(key) ?? { kind, namespace, optional: true };
      collections.set(key, {
        kind: existing.kind,
        namespace: existing.namespace === namespace ? namespace : undefined,
        optional: existing.optional && !installedPacks.has(pack),
      });
    }
  }
  return {
    collections: [...collections.values()],
    reads: [
      ...new Set(enabledTargets.flatMap(({ rule, served }) => (served.length > 0 ? getRuleResources(rule) : []))),
    ],
    undiscovered: [...undiscovered.values()],
    getRuleIds: createRuleIdLookup(enabledTargets, packs, enforcement),
  };
}

function createRuleIdLookup(
  enabledTargets: readonly RuleTarget[],
  packs: readonly Pack[],
  enforcement: Enforcement,
): RuleIdLookup {
  const enabledRules = packs.flatMap((pack) =>
    pack.rules.filter((rule) => getRuleMode(rule, pack, enforcement) !== 'off'),
  );
  const everyObjectRules = enabledRules.filter(
    (rule) => rule.subject.inEveryObject && shouldRunRule(rule, 'audit', 'validate', 'UPDATE'),
  );
  const embeddedRules = enabledRules.filter((rule) => shouldRunRule(rule, 'embedded', 'validate', 'CREATE'));
  const limitsRules = enabledRules.filter(({ reportsLimits }) => reportsLimits);
  return (group, kind, namespace) => {
    const matchingTargets = enabledTargets.filter(
      (target) =>
        matchesKind(target.kind, group, kind) && (getRestrictedNamespace(target.kind) ?? namespace) === namespace,
    );
    const rules = [...matchingTargets.map(({ rule }) => rule), ...limitsRules];
    if (matchingTargets.length > 0) rules.push(...everyObjectRules);
    if (matchingTargets.some((target) => target.kind.embeds)) rules.push(...embeddedRules);
    return new Set(rules.map(({ id }) => id));
  };
}

/** Returns the only namespace to list for a kind that rules read only there, such as KubeFed's Secrets. */
function getRestrictedNamespace(kind: Kind & Pick<Resource, 'onlyIn'>): string | undefined {
  return kind.onlyIn;
}
