// Extracts the manifests that the agent applies for a ManifestWork.
import { isObject, getListAt, stringAt, type JsonObject } from '../../core/json.ts';
import type { Embedding } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import type { EmbeddedObject } from './node.ts';

/**
 * Under ReadOnly the agent only reads the object. Under ServerSideApply it sets only the given fields, and under
 * CreateOnly it does not modify an existing object, so with either a manifest may be partial.
 */
const LENIENT_STRATEGIES = ['ReadOnly', 'ServerSideApply', 'CreateOnly'];
const NO_STRATEGIES: ReadonlySet<string> = new Set();

/** Yields the manifests of `work` that the agent applies. */
export function* extractWorkManifests(
  work: JsonObject,
  { path, configsPath }: Extract<Embedding, { format: 'manifests' }>,
): Generator<EmbeddedObject> {
  const at = Path.of(...path);
  const getStrategies = createStrategyLookup(getListAt(work, ...configsPath));
  for (const [index, manifest] of getListAt(work, ...path).entries()) {
    // A manifest without apiVersion or kind cannot be validated. ocm/manifest-identity denies it.
    if (!isObject(manifest) || !manifest.kind || !manifest.apiVersion) continue;
    const strategies = getStrategies(manifest);
    if (!strategies.has('ReadOnly')) yield { object: manifest, at: at.child(index), partial: strategies.size > 0 };
  }
}

/**
 * Returns a function that lists the lenient update strategies that may apply to a manifest. A config identifies a
 * resource by its plural, which only the managed cluster can map to a kind, and may have `*` in its name and namespace.
 * So `configs` are matched by group and, if it has no `*`, by name: a false match can hide a violation, but never
 * causes a denial.
 */
function createStrategyLookup(configs: readonly unknown[]): (manifest: JsonObject) => ReadonlySet<string> {
  if (configs.length === 0) return () => NO_STRATEGIES;
  const getConfigKey = (config: unknown): string => {
    const name = stringAt(config, 'resourceIdentifier', 'name');
    return `${stringAt(config, 'resourceIdentifier', 'group')}/${name.includes('*') ? '*' : name}`;
  };
  const types = new Map(
    [...Map.groupBy(configs, getConfigKey)].map(([key, group]) => [key, findLenientStrategies(group)]),
  );
  return (manifest) => {
    const { group } = getGroupVersionKind(manifest);
    const names = [stringAt(manifest, 'metadata', 'name'), '*'];
    return new Set(names.flatMap((name) => types.get(`${group}/${name}`) ?? []));
  };
}

function findLenientStrategies(configs: readonly unknown[]): string[] {
  return LENIENT_STRATEGIES.filter((type) =>
    configs.some((config) => stringAt(config, 'updateStrategy', 'type') === type),
  );
}
