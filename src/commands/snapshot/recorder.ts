import { isDeepStrictEqual } from 'node:util';
import { toCacheItem, type Resource } from '../../core/cluster.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { WITHHELD } from '../../core/secrets.ts';
import { parseLastApplied } from '../../kinds/last-applied.ts';
import { findNeededKey, SavedAnnotations } from './annotations.ts';
import { redactObject, sanitizeValue } from './redact.ts';
import { APPLIED_FIELDS, computeItemDigest, NOT_SAVED, SAME_ITEMS, type SavedResource } from './format.ts';
import { getWildcardFieldPath, getChildFieldPath, getItemsFieldPath, traceFieldReads } from './trace.ts';

/** Collects the objects of one API resource, and retains only the fields that its definitions read. */
export class ResourceRecorder {
  /** Whether a definition needs a value that is withheld. */
  needsWithheld = false;
  /** The keys that were looked up in any object, by the field path of their map. */
  readonly #lookedUpKeys = new Map<string, Set<string>>();
  readonly #enumeratedPaths = new Set<string>();
  readonly #objects: { key: string; object: JsonObject; sameItems: string[]; applied?: JsonObject }[] = [];
  readonly #definitions: readonly Resource[];
  readonly #isMergeTarget: boolean;
  readonly #annotations: SavedAnnotations;

  /** @param isMergeTarget Whether `plan` applies files to these objects. */
  constructor(definitions: readonly Resource[], isMergeTarget = false, annotations = new SavedAnnotations()) {
    this.#annotations = annotations;
    this.#definitions = definitions;
    this.#isMergeTarget = isMergeTarget;
  }

  add(stored: JsonObject): void {
    this.#annotations.addReferencedKeys(stored);
    const sanitized = sanitizeValue(stored) as JsonObject;
    const object = this.#annotations.withholdUnreadValues(redactObject(sanitized), this.#definitions);
    const readKeys = new Map<JsonObject, Set<string>>();
    const sameItems = new Set<string>();
    for (const resource of this.#definitions) {
      const withheldReads: [JsonObject, string][] = [];
      traceFieldReads(resource, object, {
        onKeyLookup: (_map, at, key) => addToSetMap(this.#lookedUpKeys, at, key),
        onKeyEnumeration: (at) => this.#enumeratedPaths.add(at),
        onValueRead: (map, key) => {
          addToSetMap(readKeys, map, key);
          if (map[key] === WITHHELD) withheldReads.push([map, key]);
        },
      });
      if (findNeededKey(resource, object, withheldReads) === undefined) continue;
      if (isDeepStrictEqual(toCacheItem(resource, object), toCacheItem(resource, sanitized)))
        sameItems.add(computeItemDigest(resource, object));
      else this.needsWithheld = true;
    }
    const { namespace, name } = metaOf(object);
    const saved = maskUnreadValues(object, readKeys) as JsonObject;
    const applied = this.#isMergeTarget ? parseLastApplied(stored) : undefined;
    this.#objects.push({
      key: [namespace, name, object.kind].join('\0'),
      object: saved,
      applied: isObject(applied) ? intersectKeys(saved, applied) : undefined,
      sameItems: [...sameItems].sort(),
    });
  }

  getResult(): Pick<SavedResource, 'fields' | 'objects'> {
    const lookedUpFields = [...this.#lookedUpKeys].flatMap(([at, keys]) =>
      this.#enumeratedPaths.has(at) ? [] : [...keys].map((key) => getChildFieldPath(at, key)),
    );
    return {
      fields: [...lookedUpFields, ...[...this.#enumeratedPaths].map(getWildcardFieldPath)].sort(),
      objects: this.#objects
        .sort((a, b) => (a.key < b.key ? -1 : 1))
        .map(({ object, sameItems, applied }) => ({
          ...(this.#keepLookedUpKeys(object, '') as JsonObject),
          [APPLIED_FIELDS]: this.#keepLookedUpKeys(applied, ''),
          ...(sameItems.length > 0 && { [SAME_ITEMS]: sameItems }),
        })),
    };
  }

  /**
   * Returns `value` with only the keys that were looked up in any object. A reader can then rely on a missing key being
   * absent from the original object.
   */
  #keepLookedUpKeys(value: unknown, at: string): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#keepLookedUpKeys(item, getItemsFieldPath(at)));
    if (!isObject(value)) return value;
    const keys = Object.keys(value).filter(
      (key) => this.#enumeratedPaths.has(at) || this.#lookedUpKeys.get(at)?.has(key),
    );
    return Object.fromEntries(keys.map((key) => [key, this.#keepLookedUpKeys(value[key], getChildFieldPath(at, key))]));
  }
}

function maskUnreadValues(value: unknown, readKeys: ReadonlyMap<JsonObject, ReadonlySet<string>>): unknown {
  if (Array.isArray(value)) return value.map((item) => maskUnreadValues(item, readKeys));
  if (!isObject(value)) return value;
  const keys = readKeys.get(value);
  return Object.fromEntries(
    Object.keys(value).map((key) => [key, keys?.has(key) ? maskUnreadValues(value[key], readKeys) : NOT_SAVED]),
  );
}

function intersectKeys(saved: JsonObject, applied: JsonObject): JsonObject {
  const shared = Object.entries(saved).filter(([key]) => Object.hasOwn(applied, key));
  return Object.fromEntries(
    shared.map(([key, value]) => {
      const other = applied[key];
      return [key, isObject(value) && isObject(other) ? intersectKeys(value, other) : true];
    }),
  );
}

function addToSetMap<K>(sets: Map<K, Set<string>>, key: K, member: string): void {
  sets.getOrInsertComputed(key, () => new Set<string>()).add(member);
}
