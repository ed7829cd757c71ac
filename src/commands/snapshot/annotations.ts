// Selects the ManagedCluster annotations to save. Any annotation may contain a credential, so a value is saved only if
// something reads it by key.
import { toCacheItem, type Resource } from '../../core/cluster.ts';
import { isObject, valueAt, type JsonObject } from '../../core/json.ts';
import { matchesKind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { WITHHELD } from '../../core/secrets.ts';
import { CLUSTER, PLACEMENT } from '../../kinds/ocm.ts';
import { POLICY } from '../../kinds/policy.ts';
import { traceFieldReads } from './trace.ts';

const ANNOTATIONS_FIELD = '/metadata/annotations';

/**
 * `annotations.key` and `annotations["key"]` in CEL; `.annotations.key`, `index ….annotations "key"` and
 * `dig … "annotations" "key"` in a template. A key that is computed is not found, and so is not saved.
 */
const KEY_REFERENCE =
  /\bannotations\\?["'`]?[\])]?(?:\.\??(\w+)|\s{0,80}(?:\[\??\s{0,80})?\\?["'`]([\w./-]+)\\?["'`])/g;
/** A template can reach a cluster's annotations only by a lookup of this kind. */
const CLUSTER_LOOKUP = /["`]ManagedCluster\\?["`]/;

export class SavedAnnotations {
  readonly #keys: Set<string>;
  readonly #prefixes: readonly string[];

  /** @param configuredKeys The config's `snapshot.annotations`. A trailing `*` matches any suffix. */
  constructor(configuredKeys: readonly string[] = []) {
    this.#keys = new Set(configuredKeys);
    this.#prefixes = configuredKeys.filter((key) => key.endsWith('*')).map((key) => key.slice(0, -1));
  }

  /** Adds the keys that a Placement's CEL selectors or a Policy's templates read. Ignores other kinds. */
  addReferencedKeys(object: JsonObject): void {
    const { group, kind } = getGroupVersionKind(object);
    const isPolicy = matchesKind(POLICY, group, kind);
    if (!isPolicy && !matchesKind(PLACEMENT, group, kind)) return;
    for (const text of findStrings(object.spec)) {
      if (isPolicy && !CLUSTER_LOOKUP.test(text)) continue;
      for (const [, field, literal] of text.matchAll(KEY_REFERENCE)) this.#keys.add(field ?? literal ?? '');
    }
  }

  /**
   * Returns `object` with `WITHHELD` as the value of each cluster annotation that is not saved. The key stays, so that
   * a reader treats the annotation as unknown, not absent.
   * @param definitions The resources whose `keep` functions read the object.
   */
  withholdUnreadValues(object: JsonObject, definitions: readonly Resource[]): JsonObject {
    const { metadata } = object;
    const { group, kind } = getGroupVersionKind(object);
    if (!matchesKind(CLUSTER, group, kind) || !isObject(metadata) || !isObject(metadata.annotations)) return object;
    const readKeys = new Set(definitions.flatMap((resource) => findKeysReadByName(resource, object)));
    const isSaved = (key: string): boolean =>
      readKeys.has(key) || this.#keys.has(key) || this.#prefixes.some((prefix) => key.startsWith(prefix));
    const entries = Object.entries(metadata.annotations).map(([key, value]): [string, unknown] => [
      key,
      isSaved(key) ? value : WITHHELD,
    ]);
    return { ...object, metadata: { ...metadata, annotations: Object.fromEntries(entries) } };
  }
}

/**
 * Returns the key of a withheld value that the resource's item needs, if there is one. An annotation that the item
 * stores as CEL's unknown value, a symbol, is not needed: only a selector that reads it has an unknown result.
 * @param withheldReads The withheld values that `keep` read, each as its map and its key.
 */
export function findNeededKey(
  resource: Resource,
  object: JsonObject,
  withheldReads: readonly (readonly [JsonObject, string])[],
): string | undefined {
  if (withheldReads.length === 0) return undefined;
  const annotations = valueAt(object, 'metadata', 'annotations');
  const item = toCacheItem(resource, object);
  return withheldReads.find(
    ([map, key]) => map !== annotations || typeof valueAt(item, 'annotations', key) !== 'symbol',
  )?.[1];
}

/**
 * Returns the annotation keys that `resource` looks up in `object`. Lookups after an enumeration of the keys do not
 * count, since they visit every annotation.
 */
function findKeysReadByName(resource: Resource, object: JsonObject): string[] {
  const keys: string[] = [];
  let isEnumerated = false;
  traceFieldReads(resource, object, {
    onKeyLookup(_map, at, key) {
      if (at === ANNOTATIONS_FIELD && !isEnumerated) keys.push(key);
    },
    onKeyEnumeration(at) {
      isEnumerated ||= at === ANNOTATIONS_FIELD;
    },
    onValueRead: () => undefined,
  });
  return keys;
}

function* findStrings(value: unknown): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (typeof value === 'object' && value !== null)
    for (const child of Object.values(value)) yield* findStrings(child);
}
