// Determines which fields a `keep` function reads, by running it on a proxy of the object.
import type { Resource } from '../../core/cluster.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import { metaOf, ONLY_STRINGS } from '../../core/object.ts';

/**
 * Receives each read of a map. `at` is the map's field path, such as `/spec/taints/[]`. A list counts as read in full,
 * but the maps in it do not.
 */
export interface ReadObserver {
  /** Called when `key` is looked up, whether or not it exists. */
  onKeyLookup(map: JsonObject, at: string, key: string): void;
  onKeyEnumeration(at: string): void;
  /** Called when the value of an existing `key` is read. */
  onValueRead(map: JsonObject, key: string): void;
}

export function getChildFieldPath(at: string, key: string): string {
  return `${at}/${key.replace(/[%/*[]/g, (character) => `%${character.charCodeAt(0).toString(16)}`)}`;
}

/** Returns the field path that represents all keys of the map at `at`. */
export function getWildcardFieldPath(at: string): string {
  return `${at}/*`;
}

export function getItemsFieldPath(at: string): string {
  return `${at}/[]`;
}

/** Reports to `observer` every read of `object` that building the resource's item requires. */
export function traceFieldReads({ keep }: Resource, object: JsonObject, observer: ReadObserver): void {
  const proxy = createObservedProxy(object, '', observer) as JsonObject;
  const { name, namespace, deleting } = metaOf(proxy);
  readRecursively({ name, namespace, deleting, ...keep(proxy) }, new Set());
}

function createObservedProxy(value: unknown, at: string, observer: ReadObserver): unknown {
  if (Array.isArray(value)) return value.map((item) => createObservedProxy(item, getItemsFieldPath(at), observer));
  if (!isObject(value)) return value;
  const children = new Map<string, unknown>();
  const lookUpKey = (key: string | symbol): key is string => {
    if (typeof key === 'string') observer.onKeyLookup(value, at, key);
    return typeof key === 'string' && Object.hasOwn(value, key);
  };
  // The target is a copy, since a proxy cannot substitute the property values of a frozen object.
  return new Proxy(
    { ...value },
    {
      get(copy, key) {
        if (!lookUpKey(key)) return Reflect.get(copy, key) as unknown;
        observer.onValueRead(value, key);
        if (!children.has(key))
          children.set(key, createObservedProxy(value[key], getChildFieldPath(at, key), observer));
        return children.get(key);
      },
      has: (copy, key) =>
        key === ONLY_STRINGS
          ? Object.values(value).every((fieldValue) => typeof fieldValue === 'string')
          : lookUpKey(key) || key in copy,
      getOwnPropertyDescriptor: (copy, key) =>
        lookUpKey(key) ? Reflect.getOwnPropertyDescriptor(copy, key) : undefined,
      ownKeys(copy) {
        observer.onKeyEnumeration(at);
        return Reflect.ownKeys(copy);
      },
    },
  );
}

/** Reads `value` recursively, since rules later read whatever `keep` returns unmodified. */
function readRecursively(value: unknown, seen: Set<unknown>): void {
  if (typeof value !== 'object' || value === null || seen.size === seen.add(value).size) return;
  const children: Iterable<unknown> =
    value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
  for (const child of children) readRecursively(child, seen);
}
