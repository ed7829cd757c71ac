import { BUDGET_EXCEEDED, MAX_LARGE_ITEM_BYTES } from './budget.ts';
import type { Access, Item, Repository, Resource, Unknown, User } from './cluster.ts';
import { estimateHeapBytes } from './json.ts';

/** Selects one object, all objects in a namespace, or all objects of `resource`. */
export interface Query<T extends object = object> {
  readonly resource: Resource<T>;
  readonly name?: string;
  readonly namespace?: string;
}

/** The engine's source of cluster state. */
export interface ClusterState {
  /** Returns the cached objects of `resource`. */
  getStore<T extends object>(resource: Resource<T>, namespace?: string): Store<T>;
  readonly repository?: Repository;
  /** Set if the cache may be stale and the API server can be queried. */
  readonly live?: {
    read<T extends object>(query: Query<T>, signal: AbortSignal): Promise<Store<T>>;
    authorize(user: User, access: Access, signal: AbortSignal): Promise<boolean>;
  };
}

const NONE: readonly never[] = [];

/** An item above this size counts toward the store's `maxLargeItemBytes`. */
const LARGE_ITEM_BYTES = 2 ** 20;

interface LargeItem {
  readonly namespace: string;
  /** Undefined if the item is omitted. */
  readonly bytes: number | undefined;
}

/**
 * The objects of one resource, by namespace and name. An item can take fifty times the memory of its JSON, so large
 * items share a limit. One that exceeds it is omitted until it is put again.
 */
export class Store<T extends object> {
  readonly #namespaces = new Map<string, Map<string, Item<T>>>();
  readonly #lists = new Map<string | undefined, readonly Item<T>[]>();
  /** By `NAMESPACE/NAME`. */
  readonly #largeItems = new Map<string, LargeItem>();
  #availableBytes: number;
  readonly incomplete: Unknown | undefined;

  /** @param incomplete The reason that an object that is absent from the store may still exist. */
  constructor(items: Iterable<Item<T>> = NONE, incomplete?: Unknown, maxLargeItemBytes = MAX_LARGE_ITEM_BYTES) {
    this.#availableBytes = maxLargeItemBytes;
    this.incomplete = incomplete;
    for (const item of items) this.put(item);
  }

  get(name: string, namespace = ''): Item<T> | undefined {
    return this.#namespaces.get(namespace)?.get(name);
  }

  /** Returns whether an item is omitted for its size: one in `namespace`, or with `name` that very item. */
  hasOmitted(namespace?: string, name?: string): boolean {
    if (this.#largeItems.size === 0) return false;
    const isOmitted = (item: LargeItem | undefined): boolean => item !== undefined && item.bytes === undefined;
    if (name !== undefined) return isOmitted(this.#largeItems.get(`${namespace ?? ''}/${name}`));
    return this.#largeItems
      .values()
      .some((item) => isOmitted(item) && item.namespace === (namespace ?? item.namespace));
  }

  /** Throws `BUDGET_EXCEEDED` if an item that belongs in the list is omitted. */
  list(namespace?: string): readonly Item<T>[] {
    if (this.hasOmitted(namespace)) throw BUDGET_EXCEEDED;
    return this.listRetained(namespace);
  }

  listRetained(namespace?: string): readonly Item<T>[] {
    if (namespace !== undefined && !this.#namespaces.has(namespace)) return NONE;
    let list = this.#lists.get(namespace);
    if (!list) {
      const scopes = namespace === undefined ? [...this.#namespaces.values()] : [this.#namespaces.get(namespace)];
      // Frozen, since every review shares it.
      list = Object.freeze(scopes.flatMap((itemsByName) => [...(itemsByName?.values() ?? NONE)]));
      this.#lists.set(namespace, list);
    }
    return list;
  }

  put(item: Item<T>): void {
    const { name, namespace } = item;
    this.#releaseBytes(name, namespace);
    const bytes = estimateHeapBytes(item);
    if (bytes > LARGE_ITEM_BYTES) {
      const fits = bytes <= this.#availableBytes;
      if (fits) this.#availableBytes -= bytes;
      else this.remove(name, namespace);
      this.#largeItems.set(`${namespace}/${name}`, { namespace, bytes: fits ? bytes : undefined });
      if (!fits) return;
    }
    const itemsByName = this.#namespaces.get(item.namespace) ?? new Map<string, Item<T>>();
    this.#namespaces.set(item.namespace, itemsByName.set(item.name, item));
    this.#invalidateLists(item.namespace);
  }

  remove(name: string, namespace: string): void {
    this.#releaseBytes(name, namespace);
    const itemsByName = this.#namespaces.get(namespace);
    if (itemsByName?.delete(name) && itemsByName.size === 0) this.#namespaces.delete(namespace);
    this.#invalidateLists(namespace);
  }

  #releaseBytes(name: string, namespace: string): void {
    if (this.#largeItems.size === 0) return;
    const key = `${namespace}/${name}`;
    this.#availableBytes += this.#largeItems.get(key)?.bytes ?? 0;
    this.#largeItems.delete(key);
  }

  #invalidateLists(namespace: string): void {
    this.#lists.delete(namespace);
    this.#lists.delete(undefined);
  }
}
