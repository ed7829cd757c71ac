import type { Pack } from '../core/pack.ts';
import { matchesName } from '../core/patterns.ts';
import type { Rule } from '../core/rule.ts';
import type { Exemption } from './exemptions.ts';

export type Mode = 'deny' | 'warn' | 'audit' | 'off';

/** The stage of a rollout: the strictest mode that a rule may have. */
export type Stage = Exclude<Mode, 'off'>;

/** The configured modes and exemptions of the rules. */
export interface Enforcement {
  readonly mode?: Stage | undefined;
  /** By pack name. Overrides `mode`. */
  readonly packModes?: Readonly<Record<string, Stage>>;
  /** By rule id, or by a prefix that ends in `*`. Overrides `mode` and `packModes`. */
  readonly modes?: Readonly<Record<string, Mode>>;
  readonly exemptions?: readonly Exemption[];
  /** User names, or prefixes that end in `*`. */
  readonly restoreAccounts?: readonly string[];
}

/**
 * Returns the effective mode of `rule`. `deny` escalates a warning rule only if it is set on the rule's exact id, so a
 * warning rule that a later release adds never denies by default.
 */
export function getRuleMode(rule: Rule, pack: Pack, enforcement: Enforcement): Mode {
  const explicitMode = enforcement.modes?.[rule.id];
  if (explicitMode) return explicitMode;
  const maxMode = findModeByPrefix(rule, enforcement) ?? getPackStage(pack, enforcement);
  return maxMode === 'deny' ? (rule.severity ?? 'deny') : maxMode;
}

/** Returns whether the edits of a mutating `rule` are applied. The `audit` and `warn` stages apply none. */
export function shouldApplyEdits(rule: Rule, pack: Pack, enforcement: Enforcement): boolean {
  const mode = enforcement.modes?.[rule.id] ?? findModeByPrefix(rule, enforcement);
  return mode ? mode === 'deny' || mode === 'warn' : getPackStage(pack, enforcement) === 'deny';
}

function getPackStage({ name }: Pack, { mode = 'deny', packModes = {} }: Enforcement): Stage {
  return (Object.hasOwn(packModes, name) ? packModes[name] : undefined) ?? mode;
}

/** Returns the mode of the longest pattern in `modes` that matches `id`. */
function findModeByPrefix({ id }: Rule, { modes = {} }: Enforcement): Mode | undefined {
  const matching = Object.entries(modes).filter(([pattern]) => matchesName([pattern], id));
  return matching.sort(([first], [second]) => second.length - first.length)[0]?.[1];
}
