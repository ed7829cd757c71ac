import { loadSetup } from '../../src/config/setup.ts';
import type { Pack } from '../../src/core/pack.ts';

/**
 * Returns the default packs with the rules that validate objects, and so have examples. The rules of `check` need files,
 * and the limits rule has no `check` function.
 */
export async function loadObjectPacks(): Promise<Pack[]> {
  return (await loadSetup(undefined)).packs
    .filter(({ name }) => name !== 'check')
    .map((pack) => ({ ...pack, rules: pack.rules.filter(({ reportsLimits }) => !reportsLimits) }));
}
