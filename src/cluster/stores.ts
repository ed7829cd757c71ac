import { isDeepStrictEqual } from 'node:util';
import { toCacheItem, Unknown, type Resource } from '../core/cluster.ts';
import { getErrorMessage } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { metaOf } from '../core/object.ts';
import { Store } from '../core/state.ts';

/** Definitions of one API resource. Each keeps different fields of the objects, and they share one list or watch. */
export type ResourceDefinitions = readonly [Resource, ...Resource[]];

export function groupByApiResource(resources: readonly Resource[]): ResourceDefinitions[] {
  return [...Map.groupBy(resources, ({ group, plural, onlyIn = '' }) => `${group}/${plural}/${onlyIn}`).values()];
}

/** A store for each definition of one API resource. */
export class Stores {
  readonly #stores: Map<Resource, Store<object>>;
  readonly incomplete: Unknown | undefined;

  /** @param incomplete The reason why objects may exist that are not in the stores. */
  constructor(resources: readonly Resource[], incomplete?: Unknown) {
    this.incomplete = incomplete;
    this.#stores = new Map(resources.map((resource) => [resource, new Store([], incomplete)]));
  }

  get<T extends object>(resource: Resource<T>): Store<T> {
    return this.#stores.get(resource) as Store<T>;
  }

  put(object: JsonObject): void {
    for (const [resource, store] of this.#stores) {
      try {
        if (store.incomplete) continue;
        const item = toCacheItem(resource, object);
        // Most events change no kept field. Skipping the write then preserves the indexes that rules have built on the
        // store.
        if (!isDeepStrictEqual(item, store.get(item.name, item.namespace))) store.put(item);
      } catch (error) {
        // An exception in a custom `keep` function must not invalidate the stores of the built-in rules.
        const message = `cannot read ${resource.plural}: its keep function failed: ${getErrorMessage(error)}`;
        this.#stores.set(resource, new Store([], new Unknown('unreadable', message)));
      }
    }
  }

  remove(object: JsonObject): void {
    const { name, namespace } = metaOf(object);
    for (const store of this.#stores.values()) store.remove(name, namespace);
  }
}
