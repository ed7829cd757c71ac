import { UserError } from '../core/errors.ts';
import type { Kind } from '../core/kind.ts';
import { listCoveredKinds, type Pack } from '../core/pack.ts';
import { matchesName } from '../core/patterns.ts';
import { didYouMean, quote } from '../core/text.ts';
import type { Enforcement, Mode, Stage } from '../engine/enforcement.ts';
import type { Exemption } from '../engine/exemptions.ts';
import type { Config } from '../schema/generated/config.ts';
import { getPackSettings } from './file.ts';

/**
 * Validates and returns the modes and exemptions of `config`.
 * @param packs Includes disabled packs, so that disabling a pack invalidates no other key.
 */
export function createEnforcement(packs: readonly Pack[], config: Config): Enforcement {
  const { mode, rules: modes = {}, exemptions = [] } = config;
  const ids = packs.flatMap((pack) => pack.rules.map(({ id }) => id));
  requireKnownRules('rules', Object.keys(modes), ids);
  exemptions.forEach(({ rules = [] }, index) => requireKnownRules(`exemptions[${index}].rules`, rules, ids));

  const kinds = listCoveredKinds(packs);
  exemptions.forEach((exemption, index) => requireMatchableExemption(exemption, `exemptions[${index}]`, kinds));

  const packModes = packs.flatMap(({ name }) => {
    const packMode = getPackSettings(config, name).mode;
    return packMode ? [[name, packMode] as const] : [];
  });
  return {
    mode: mode as Stage | undefined,
    packModes: Object.fromEntries(packModes),
    modes: modes as Record<string, Mode>,
    exemptions,
    restoreAccounts: packs.flatMap(({ restoreAccounts = [] }) => restoreAccounts),
  };
}

function requireKnownRules(key: string, patterns: readonly string[], ids: readonly string[]): void {
  const unmatchedPattern = patterns.find((pattern) => !ids.some((id) => matchesName([pattern], id)));
  if (unmatchedPattern === undefined) return;
  throw new UserError(
    `${key}: unknown rule ${quote(unmatchedPattern)}${didYouMean(unmatchedPattern, ids) || '; fleetgate rules lists them'}`,
  );
}

/** Throws if an item of `kinds` or `names` can match no object, since the exemption would then never apply. */
function requireMatchableExemption({ kinds = [], names = [] }: Exemption, at: string, known: readonly Kind[]): void {
  for (const kindName of kinds) {
    const intendedKind = known.find(({ kind, plural }) =>
      [kind.toLowerCase(), plural].includes(kindName.toLowerCase().split('.')[0] ?? ''),
    );
    if (kindName === '*' || (intendedKind ? intendedKind.kind === kindName : /^[A-Z][A-Za-z\d]*\*?$/.test(kindName)))
      continue;
    throw new UserError(
      `${at}.kinds: ${quote(kindName)} is not a kind; write it as a manifest does, such as ${quote(intendedKind?.kind ?? 'MachineSet')}`,
    );
  }
  for (const name of names) {
    if (name.includes('/'))
      throw new UserError(`${at}.names: ${quote(name)} is not a name; give its namespace under namespaces`);
    if (name.slice(0, -1).includes('*'))
      throw new UserError(`${at}.names: ${quote(name)} matches nothing, as * is only allowed at the end`);
  }
}
