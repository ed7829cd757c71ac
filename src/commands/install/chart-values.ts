import { createHash } from 'node:crypto';
import manifest from '../../../package.json' with { type: 'json' };
import { GENERATED_HEADER, generateManifests, toYaml } from './manifests.ts';
import { toSortedUnique } from './objects.ts';
import type { RuleSet } from './webhook-options.ts';

/** A placeholder that the chart replaces with the namespace of its release. */
const RELEASE_NAMESPACE = 'RELEASE_NAMESPACE';

export interface ChartInput extends RuleSet {
  readonly config: object;
  /** The content of each module of the config, keyed by its path in the config. */
  readonly modules: ReadonlyMap<string, Buffer>;
}

/**
 * Returns YAML for the chart's `generated` value: a validated config, its manifests, and the data by which the chart
 * detects that they are out of sync. It contains only strings and lists, because Helm merges a map with that of the
 * previous release and would keep a key that the user has removed.
 */
export function generateChartValues(input: ChartInput, defaults: RuleSet): string {
  const packs = [...defaults.packs, ...input.packs];
  const generated = {
    version: `${manifest.version}+${computeFingerprint(defaults)}`,
    config: toYaml([input.config]),
    modules: [...input.modules].map(([path, content]) => ({ path, sha256: computeSha256(content) })),
    closedPacks: input.packs.filter(({ failurePolicy }) => failurePolicy === 'Fail').map(({ name }) => name),
    packNames: toSortedUnique(packs.map(({ name }) => name)),
    ruleIds: listRuleIds({ packs }),
    ...generateManifests(input, RELEASE_NAMESPACE),
  };
  return GENERATED_HEADER + toYaml([{ generated }]);
}

/** Returns a hash that distinguishes two builds with the same version number and different rules. */
function computeFingerprint(defaults: RuleSet): string {
  return computeSha256(JSON.stringify([listRuleIds(defaults), generateManifests(defaults, RELEASE_NAMESPACE)])).slice(
    0,
    8,
  );
}

function listRuleIds({ packs }: Pick<RuleSet, 'packs'>): string[] {
  return toSortedUnique(packs.flatMap(({ rules }) => rules.map(({ id }) => id)));
}

function computeSha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
