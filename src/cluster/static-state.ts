import { toCacheItem, Unknown, type Resource } from '../core/cluster.ts';
import type { JsonObject } from '../core/json.ts';
import { hasCopyLabel, isOfKind } from '../core/kind.ts';
import { Store, type ClusterState } from '../core/state.ts';

export const NO_STATE = new Unknown('no-state', 'no cluster state; give --kubeconfig or --state');

/** Immutable cluster state. Of two objects with the same name, the later takes precedence. */
export class StaticState implements ClusterState {
  readonly #stores = new Map<Resource, Store<object>>();
  readonly #objects: readonly JsonObject[];
  readonly #incomplete: Unknown | undefined;

  /** @param incomplete The reason why objects other than `objects` may exist, if any. */
  constructor(objects: readonly JsonObject[], incomplete?: Unknown) {
    this.#objects = objects;
    this.#incomplete = incomplete;
  }

  getStore<T extends object>(resource: Resource<T>): Store<T> {
    const store = this.#stores.getOrInsertComputed(resource, () => {
      const matchingObjects = this.#objects.filter(
        (object) => isOfKind(resource, object) && !hasCopyLabel(resource, object),
      );
      return new Store(
        matchingObjects.map((object) => toCacheItem(resource, object)),
        this.#incomplete,
      );
    });
    return store as Store<T>;
  }
}
