import type { Resource } from '../core/cluster.ts';
import type { JsonObject } from '../core/json.ts';
import { Store, type ClusterState } from '../core/state.ts';
import { StaticState } from './static-state.ts';

/**
 * Returns the state that results from applying `objects` to `base`, which must not change afterwards. An incomplete
 * store stays incomplete.
 */
export function overlayState(base: ClusterState, objects: readonly JsonObject[]): ClusterState {
  const overlayObjects = new StaticState(objects);
  const mergedStores = new Map<Resource, Map<string | undefined, Store<object>>>();
  return {
    getStore<T extends object>(resource: Resource<T>, namespace?: string): Store<T> {
      const baseStore = base.getStore(resource, namespace);
      // A resource that is read in only one namespace has two stores, which `incomplete.cause` distinguishes.
      const byCause = mergedStores.getOrInsertComputed(resource, () => new Map<string | undefined, Store<object>>());
      const store = byCause.getOrInsertComputed(
        baseStore.incomplete?.cause,
        () => new Store([...baseStore.list(), ...overlayObjects.getStore(resource).list()], baseStore.incomplete),
      );
      return store as Store<T>;
    },
  };
}
