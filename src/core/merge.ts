// How applying a file changes a stored object. `plan` and `check --state` share it.
import { isObject, valueAt, type JsonObject } from './json.ts';

/**
 * A three-way merge: the fields of `newValue`, plus those of `stored` that `oldValue` did not have. A list is one value,
 * and null removes a field.
 */
export function mergeFields(stored: unknown, oldValue: unknown, newValue: JsonObject): JsonObject {
  const merged = new Map(Object.entries(isObject(stored) ? stored : {}));
  for (const key of Object.keys(isObject(oldValue) ? oldValue : {}))
    if (!Object.hasOwn(newValue, key)) merged.delete(key);
  for (const [key, value] of Object.entries(newValue)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isObject(value) ? mergeFields(merged.get(key), valueAt(oldValue, key), value) : value);
  }
  return Object.fromEntries(merged);
}

/** The keys of a ManagedCluster's item that controllers also write, so that a file has only a part of them. */
const CONTROLLER_KEYS = ['labels', 'annotations', 'taints', 'status'];

/** `mergeFields` for the items of a ManagedCluster, in which an absent field is undefined or an empty list. */
export function mergeClusterItem<T extends object>(stored: T | undefined, oldItem: T | undefined, newItem: T): T {
  const pickPresent = (item: T | undefined): JsonObject =>
    Object.fromEntries(
      CONTROLLER_KEYS.map((key) => [key, valueAt(item, key)] as const).filter(([, value]) =>
        Array.isArray(value) ? value.length > 0 : isObject(value),
      ),
    );
  return { ...newItem, ...mergeFields(pickPresent(stored), pickPresent(oldItem), pickPresent(newItem)) };
}
