// Defines the resources that a plan evaluates, and builds a `Hub` from their objects.
import { defineResource, toCacheItem, type Item, type Resource } from '../../core/cluster.ts';
import { getListAt, stringAt, type JsonObject } from '../../core/json.ts';
import { findKind } from '../../core/kind.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { Store } from '../../core/state.ts';
import {
  addOns,
  gitOpsClusters,
  installedAddOns,
  policies,
  policyBindings,
  policySets,
  replicaSets,
} from '../../fleet/delivery-resources.ts';
import { FEDERATIONS } from '../../fleet/federation.ts';
import type { Hub } from '../../fleet/hub.ts';
import { clusters, placementRules, placements, scores, setBindings, sets } from '../../fleet/resources.ts';
import { NAMESPACE } from '../../kinds/kubernetes.ts';
import { isPropagatedCopy } from '../../kinds/policy-copies.ts';
import { PLACEMENT_DECISION, PLACEMENT_LABEL } from '../../kinds/scheduling.ts';

export const decisions = defineResource({
  ...PLACEMENT_DECISION,
  keep: (object) => ({
    placement: stringAt(object, 'metadata', 'labels', PLACEMENT_LABEL),
    clusters: getListAt(object, 'status', 'decisions').map((decision) => stringAt(decision, 'clusterName')),
  }),
});

/** Keeps no fields, since a plan evaluates only the deletion of a Namespace. */
export const namespaces = defineResource({ ...NAMESPACE, keep: () => ({}) });

export const HUB_RESOURCES: readonly Resource[] = [
  ...[clusters, sets, setBindings, placements, placementRules, decisions, scores],
  ...[policies, policySets, policyBindings, replicaSets, gitOpsClusters, addOns, installedAddOns],
  ...FEDERATIONS.flatMap(({ configs, members, namespaces: federated, objects }) => [
    configs,
    members,
    federated,
    objects,
  ]),
];

export interface HubObject {
  readonly resource: Resource;
  readonly object: JsonObject;
  /** Set for an object of a snapshot, which has only the saved fields. */
  readonly isPartial?: boolean;
  /** Set for an object of the planned files. */
  readonly file?: string;
}

/** Keyed by `getHubObjectKey`. */
export type HubObjects = ReadonlyMap<string, HubObject>;

export function findHubResource(object: JsonObject): Resource | undefined {
  const { group, kind } = getGroupVersionKind(object);
  return findKind(HUB_RESOURCES, group, kind) ?? findKind([namespaces], group, kind);
}

export function formatObjectKey(group: string, kind: string, namespace: string, name: string): string {
  return `${group}/${kind} ${namespace}/${name}`;
}

/** Returns the key of `object`, which may be of any kind. */
export function getObjectKey(object: JsonObject): string {
  const [{ group, kind }, { namespace, name }] = [getGroupVersionKind(object), metaOf(object)];
  return formatObjectKey(group, kind, namespace, name);
}

export function getHubObjectKey({ resource, object }: HubObject): string {
  const { namespace, name } = metaOf(object);
  return formatObjectKey(
    resource.group,
    stringAt(object, 'kind'),
    resource.namespaced === false ? '' : namespace,
    name,
  );
}

export function indexHubObjects(objects: readonly JsonObject[], isPartial = false): HubObjects {
  const objectsByKey = new Map<string, HubObject>();
  for (const object of objects) {
    const resource = findHubResource(object);
    if (resource && !isPropagatedCopy(object))
      objectsByKey.set(getHubObjectKey({ resource, object }), { resource, object, isPartial });
  }
  return objectsByKey;
}

const itemCache = new WeakMap<HubObject, Item<object>>();

/** Returns the memoized cache item of `hubObject`, so that two hubs share the selectors compiled from it. */
export function getCacheItem(hubObject: HubObject): Item<object> {
  return itemCache.getOrInsertComputed(hubObject, () => toCacheItem(hubObject.resource, hubObject.object));
}

export function createHub(objects: HubObjects): Hub {
  const stores = new Map<Resource, Store<object>>();
  const getStore = <T extends object>(resource: Resource<T>): Store<T> =>
    stores.getOrInsertComputed(resource, () => new Store()) as Store<T>;
  for (const hubObject of objects.values()) getStore(hubObject.resource).put(getCacheItem(hubObject));
  return {
    get: (resource, name, namespace) => getStore(resource).get(name, namespace),
    list: (resource, namespace) => getStore(resource).list(namespace),
  };
}
