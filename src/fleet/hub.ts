import type { ClusterView, Item, Resource } from '../core/cluster.ts';

/** The objects of a hub. A list stays the same array until one of its objects changes, so it can be the key of a cache. */
export type Hub = Pick<ClusterView, 'get' | 'list'>;

export interface Named {
  readonly namespace: string;
  readonly name: string;
}

/**
 * Returns a view of `hub` in which `item` replaces the object named `target`. An undefined `item` removes that object.
 */
export function replaceObject(hub: Hub, changed: Resource, target: Named, item: Item<object> | undefined): Hub {
  const isTarget = ({ namespace, name }: Named): boolean => name === target.name && namespace === target.namespace;
  const lists = new Map<string | undefined, readonly Item<object>[]>();
  return {
    get: <T extends object>(resource: Resource<T>, name: string, namespace?: string) =>
      resource === changed && isTarget({ name, namespace: namespace ?? '' })
        ? (item as Item<T> | undefined)
        : hub.get(resource, name, namespace),
    list: <T extends object>(resource: Resource<T>, namespace?: string) => {
      if (resource !== changed || (namespace ?? target.namespace) !== target.namespace)
        return hub.list(resource, namespace);
      return lists.getOrInsertComputed(namespace, () => [
        ...hub.list(resource, namespace).filter((stored) => !isTarget(stored)),
        ...(item ? [item] : []),
      ]) as readonly Item<T>[];
    },
  };
}

/** Returns a view of `hub` without the objects in the namespace `omitted`. */
export function omitNamespace(hub: Hub, omitted: string): Hub {
  return {
    get: (resource, name, namespace) => (namespace === omitted ? undefined : hub.get(resource, name, namespace)),
    list: (resource, namespace) => {
      if (namespace === omitted) return [];
      const items = hub.list(resource, namespace);
      return namespace === undefined && resource.namespaced
        ? items.filter((item) => item.namespace !== omitted)
        : items;
    },
  };
}

/** Returns a hub of only the objects that `view` knows, so that reading it never skips a rule. */
export function createKnownHub(view: ClusterView): Hub {
  return {
    get: (resource, name, namespace) => view.known(resource, namespace).find((stored) => stored.name === name),
    list: (resource, namespace) => view.known(resource, namespace),
  };
}
