import type { Resource } from './cluster.ts';
import type { JsonObject } from './json.ts';
import type { Kind } from './kind.ts';
import type { Rule } from './rule.ts';

/** Whether a write that cannot be validated is denied (`Fail`) or allowed (`Ignore`). */
export type FailurePolicy = 'Fail' | 'Ignore';

export interface Pack {
  /** The first part of its rules' ids. */
  readonly name: string;
  readonly summary?: string;
  readonly rules: readonly Rule[];
  /** Default `Ignore`. */
  readonly failurePolicy?: FailurePolicy;
  /** The platform's controller accounts, which get warnings and are never denied. An account name may end in `*`. */
  readonly controllers?: readonly string[];
  /**
   * `controllers` without those that the config adds. Match conditions name these, so that adding an account needs no
   * new manifests.
   */
  readonly defaultControllers?: readonly string[] | undefined;
  /**
   * All accounts of the pack's platform. Their writes are validated like any other, since some apply user input, but an
   * outage never blocks them.
   */
  readonly platformAccounts?: readonly string[];
  /** The accounts that restore backups. No rule of any pack denies their writes. */
  readonly restoreAccounts?: readonly string[];
  /** By API group, the other groups whose kinds are treated as that group's. */
  readonly groupAliases?: Readonly<Record<string, readonly string[]>>;
}

/** A pack that ships with fleetgate. */
export interface BuiltInPack<Settings = never> {
  readonly name: string;
  /** The JSON Schema of each key that `packs.NAME` takes in the config, beside those that every pack takes. */
  readonly settings?: Readonly<Record<string, { readonly description: string } & JsonObject>>;
  create(settings?: Settings): Pack;
}

export function definePack(pack: Pack): Pack {
  return pack;
}

/** Returns the kinds that `rule` runs on, including those in the `groupAliases` of `pack`. */
export function getRuleKinds(pack: Pack, rule: Rule): Kind[] {
  return rule.subject.kinds.flatMap((kind) => [
    kind,
    ...(pack.groupAliases?.[kind.group] ?? []).map((group) => ({ ...kind, group })),
  ]);
}

/** Returns the distinct kinds that the rules of `packs` run on. */
export function listCoveredKinds(packs: readonly Pack[]): Kind[] {
  const kinds = packs.flatMap((pack) => pack.rules.flatMap((rule) => getRuleKinds(pack, rule)));
  return [...Map.groupBy(kinds, ({ group, kind }) => `${group}/${kind}`).values()].map(([first]) => first);
}

export function findLimitsRule(packs: readonly Pack[]): Rule | undefined {
  return packs.flatMap(({ rules }) => rules).find(({ reportsLimits }) => reportsLimits);
}

export function getRuleResources(rule: Rule): Resource[] {
  return [...(rule.subject.reads ?? []), ...(rule.reads ?? [])];
}

/** Returns the distinct resources that the rules of `packs` read. */
export function listRequiredResources(packs: readonly Pack[]): Resource[] {
  return [...new Set(packs.flatMap((pack) => pack.rules.flatMap(getRuleResources)))];
}
