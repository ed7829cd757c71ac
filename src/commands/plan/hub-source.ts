// The stored state that a plan starts from.
import type { Item, Resource } from '../../core/cluster.ts';
import type { JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import type { ClusterState } from '../../core/state.ts';
import type { Named } from '../../fleet/hub.ts';
import { getObjectKey, indexHubObjects, findHubResource, type HubObjects } from './objects.ts';

export interface HubSource {
  /** The objects of `HUB_RESOURCES`. */
  readonly objects: HubObjects;
  /** The objects of other kinds that are available without a request. */
  readonly otherObjects: readonly JsonObject[];
  readonly isSnapshot: boolean;
  /** Returns a snapshot's summary of a Policy, if it has that. */
  getSummary<T extends object>(resource: Resource<T>, policy: Named): Item<T> | undefined;
  /** Returns the stored version of an object of another kind: undefined if there is none. */
  getObject(object: JsonObject): Promise<JsonObject | undefined | 'unknown'>;
  /** Returns the objects of other kinds in `namespace`, at least those that affect clusters. */
  listNamespace(namespace: string): Promise<readonly JsonObject[] | 'unknown'>;
}

/**
 * @param wholeObjects The objects of the `--state` files that are not part of a snapshot.
 * @param snapshot Its objects have only the fields that were saved.
 */
export function createFileHubSource(
  wholeObjects: readonly JsonObject[],
  snapshot?: { readonly objects: readonly JsonObject[]; readonly state: ClusterState },
): HubSource {
  const otherObjects = wholeObjects.filter((object) => !findHubResource(object));
  const byKey = new Map(otherObjects.map((object) => [getObjectKey(object), object]));
  return {
    objects: new Map([...indexHubObjects(snapshot?.objects ?? [], true), ...indexHubObjects(wholeObjects)]),
    otherObjects,
    isSnapshot: snapshot !== undefined,
    getSummary: (resource, { name, namespace }) => snapshot?.state.getStore(resource).get(name, namespace),
    getObject: (object) => Promise.resolve(byKey.get(getObjectKey(object)) ?? (snapshot && 'unknown')),
    listNamespace: (namespace) =>
      Promise.resolve(snapshot ? 'unknown' : otherObjects.filter((object) => metaOf(object).namespace === namespace)),
  };
}
