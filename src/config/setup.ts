import { dirname } from 'node:path';
import { UserError } from '../core/errors.ts';
import type { BuiltInPack, Pack } from '../core/pack.ts';
import { didYouMean, quote } from '../core/text.ts';
import type { Enforcement } from '../engine/enforcement.ts';
import * as builtInPacks from '../packs/index.ts';
import type { Config } from '../schema/generated/config.ts';
import { applyCatalogKinds } from './catalog.ts';
import { createCustomPacks } from './custom-rules.ts';
import { createEnforcement } from './enforcement.ts';
import { getPackSettings, readConfig } from './file.ts';
import { importPacks } from './modules.ts';

/** Everything that is derived from `--config`. */
export interface Setup {
  readonly config: Config;
  /** The enabled packs, built-in packs first. */
  readonly packs: readonly Pack[];
  readonly enforcement: Enforcement;
}

export const BUILT_IN_PACKS: readonly BuiltInPack[] = Object.values(builtInPacks).sort((a, b) =>
  a.name < b.name ? -1 : 1,
);

const RULE_ID = /^[a-z0-9]+(?:-[a-z0-9]+)*\/[a-z0-9]+(?:-[a-z0-9]+)*$/;

export async function loadSetup(file: string | undefined): Promise<Setup> {
  try {
    const config = file === undefined ? {} : readConfig(file);
    const acmVersion = config.packs?.policy?.acmVersion;
    const builtIn = BUILT_IN_PACKS.map((pack) =>
      pack.create({ ...getPackSettings(config, pack.name), acmVersion } as never),
    );
    const imported = await importPacks(config.modules ?? [], dirname(file ?? ''));
    const custom = [...imported, ...createCustomPacks(config.customRules ?? [], [...builtIn, ...imported])];
    const allPacks = [...builtIn, ...applyCatalogKinds(custom)];
    validatePackAndRuleNames(allPacks);
    return { config, packs: getEnabledPacks(allPacks, config), enforcement: createEnforcement(allPacks, config) };
  } catch (error) {
    throw error instanceof UserError ? new UserError(`config ${file ?? ''}: ${error.message}`) : error;
  }
}

function validatePackAndRuleNames(packs: readonly Pack[]): void {
  const ids = new Set<string>();
  for (const pack of packs) {
    if (packs.find(({ name }) => name === pack.name) !== pack) {
      throw new UserError(
        `there is already a pack named ${quote(pack.name)}; give yours, and its rule ids, another name`,
      );
    }
    for (const { id } of pack.rules) {
      if (!RULE_ID.test(id) || !id.startsWith(`${pack.name}/`)) {
        throw new UserError(
          `rule id ${quote(id)} must have the form pack/rule, in lower case, such as "acme/instance-types"`,
        );
      }
      if (ids.has(id)) throw new UserError(`two rules have the id ${quote(id)}`);
      ids.add(id);
    }
  }
}

function getEnabledPacks(packs: readonly Pack[], config: Config): Pack[] {
  const names = packs.map(({ name }) => name);
  for (const name of Object.keys(config.packs ?? {})) {
    if (!names.includes(name)) throw new UserError(`packs: unknown pack ${quote(name)}${didYouMean(name, names)}`);
  }
  return packs.flatMap((pack) => {
    const {
      enabled = true,
      failurePolicy = pack.failurePolicy ?? 'Ignore',
      controllers = [],
    } = getPackSettings(config, pack.name);
    // Disabling a pack does not lift the limits, which protect the other packs.
    const rules = enabled ? pack.rules : pack.rules.filter(({ reportsLimits }) => reportsLimits);
    return enabled || rules.length > 0
      ? [
          {
            ...pack,
            rules: rules.filter(
              ({ requiredPack }) => !requiredPack || getPackSettings(config, requiredPack).enabled !== false,
            ),
            failurePolicy,
            defaultControllers: pack.controllers,
            controllers: [...(pack.controllers ?? []), ...controllers],
          },
        ]
      : [];
  });
}
