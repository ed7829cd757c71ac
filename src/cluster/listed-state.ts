import { Unknown, type Resource } from '../core/cluster.ts';
import { getErrorMessage } from '../core/errors.ts';
import { getResourceName, type Kind } from '../core/kind.ts';
import type { ClusterState, Store } from '../core/state.ts';
import type { KubeClient } from './client.ts';
import { Discovery } from './discovery.ts';
import { listResource } from './list.ts';
import { getOutOfScopeStore } from './scope.ts';
import { groupByApiResource, Stores, type ResourceDefinitions } from './stores.ts';

/**
 * Lists each of `resources` once. An unreadable resource gets an incomplete store, which affects only the rules that
 * query it. Throws if the cluster is unreachable.
 */
export async function listState(
  client: KubeClient,
  resources: readonly Resource[],
  existingDiscovery?: Discovery,
): Promise<ClusterState> {
  const discovery = existingDiscovery ?? (await Discovery.create(client));
  const storesByResource = new Map<Resource, Stores>();
  await Promise.all(
    groupByApiResource(resources).map(async (definitions) => {
      const stores = await loadStores(client, discovery, definitions);
      for (const resource of definitions) storesByResource.set(resource, stores);
    }),
  );
  return {
    getStore<T extends object>(resource: Resource<T>, namespace?: string): Store<T> {
      const stores = storesByResource.get(resource);
      if (!stores) throw new Error(`${resource.plural} were not listed`);
      return getOutOfScopeStore(resource, namespace) ?? stores.get(resource);
    },
  };
}

async function loadStores(client: KubeClient, discovery: Discovery, definitions: ResourceDefinitions): Promise<Stores> {
  const [resource] = definitions;
  try {
    const [servedKind] = await discovery.findKinds(resource);
    return (await listResource(client, definitions, servedKind?.versions ?? []))?.stores ?? new Stores(definitions);
  } catch (error) {
    return new Stores(definitions, new Unknown('unreadable', formatListError(resource, error)));
  }
}

export function formatListError(kind: Kind, error: unknown): string {
  return `cannot list ${getResourceName(kind)}: ${getErrorMessage(error)}`;
}
