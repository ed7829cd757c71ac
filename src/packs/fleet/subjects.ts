import { toCacheItem, type Item, type Resource } from '../../core/cluster.ts';
import { jsonEqual, type JsonObject } from '../../core/json.ts';
import { findKind, isOfKind, type Kind } from '../../core/kind.ts';
import { mergeClusterItem } from '../../core/merge.ts';
import { metaOf, hasSameContent } from '../../core/object.ts';
import { Path } from '../../core/path.ts';
import type { Context, Subject } from '../../core/rule.ts';
import {
  addOns,
  gitOpsClusters,
  policies,
  policyBindings,
  policySets,
  replicaSets,
} from '../../fleet/delivery-resources.ts';
import type { Write } from '../../fleet/write-comparison.ts';
import { CLUSTER } from '../../kinds/ocm.ts';

/** The resources that a Placement can deliver, and those that bind them to it. */
export const DELIVERY_RESOURCES: readonly Resource[] = [
  policies,
  policySets,
  policyBindings,
  replicaSets,
  gitOpsClusters,
  addOns,
];

/** Returns a subject for the raw object. The model reads it, and the pack of its kind validates its schema. */
export function createHubObjectSubject(name: string, kinds: readonly Kind[]): Subject<JsonObject> {
  // An embedded object is delivered to another cluster, so it causes no loss on this hub's clusters.
  return { name, kinds, locate: ({ object, embedded }) => (embedded ? undefined : { value: object, at: Path.root }) };
}

/** Returns whether an update leaves `spec` unchanged. Several rules ask, so the result is memoized. */
export function hasSameSpec({ object, oldObject, budget }: Context): boolean {
  return oldObject !== undefined && budget.memoize(hasSameSpec, object, () => jsonEqual(oldObject.spec, object.spec));
}

/** Returns undefined for an object that is not of one of `resources`, is unchanged, or is already being deleted. */
export function readWrite<T extends object>(resources: readonly Resource<T>[], context: Context): Write<T> | undefined {
  const { operation, group, kind, object, oldObject, meta } = context;
  const resource = findKind(resources, group, kind);
  if (!resource || object === oldObject || meta.deleting) return undefined;
  if (operation === 'UPDATE' && oldObject && isUnchanged(object, oldObject)) return undefined;
  const { namespace } = context;
  const readItem = (version: JsonObject): Item<T> => ({ ...toCacheItem(resource, version), namespace });
  // A file has no status, and applying it leaves the stored one.
  let oldItem = oldObject && readItem({ ...oldObject, status: object.status });
  let newItem: Item<T> | undefined = readItem(object);
  if (operation === 'DELETE') [oldItem, newItem] = [newItem, undefined];
  else if (oldItem && !context.user && isOfKind(CLUSTER, object) && !jsonEqual(oldItem, newItem)) {
    const stored = context.cluster.get(resource, meta.name);
    [oldItem, newItem] = [mergeClusterItem(stored, newItem, oldItem), mergeClusterItem(stored, oldItem, newItem)];
  }
  return {
    resource,
    name: meta.name,
    namespace,
    oldItem,
    newItem,
  };
}

function isUnchanged(object: JsonObject, oldObject: JsonObject): boolean {
  return hasSameContent(object, oldObject) && jsonEqual(metaOf(object).annotations, metaOf(oldObject).annotations);
}
