import type { Query } from '../core/state.ts';
import { getApiPath } from './api-path.ts';
import { hasStatus } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { getCachedQueryWithoutCopies, getQueryWithoutCopies } from './copies.ts';
import { Stores, type ResourceDefinitions } from './stores.ts';

export interface Listing {
  readonly stores: Stores;
  readonly path: string;
  resourceVersion: string;
}

interface ListOptions extends Omit<Query, 'resource'> {
  readonly signal?: AbortSignal;
  /** Whether the result must reflect every completed write. */
  readonly consistent?: boolean;
}

/** Lists `resources` at the first of `versions` that is served. Returns undefined if the resource is not installed. */
export async function listResource(
  client: KubeClient,
  resources: ResourceDefinitions,
  versions: readonly string[],
  { name, namespace = resources[0].onlyIn, signal, consistent }: ListOptions = {},
): Promise<Listing | undefined> {
  const [resource] = resources;
  // Unlike a GET, a list by name needs no additional RBAC verb, and distinguishes a missing object from a missing API.
  const nameSelector =
    name === undefined ? undefined : { fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` };
  const query = { ...(consistent ? getQueryWithoutCopies : getCachedQueryWithoutCopies)(resource), ...nameSelector };
  for (const version of versions) {
    const path = getApiPath(resource, { version, namespace: resource.namespaced === false ? undefined : namespace });
    const stores = new Stores(resources);
    let resourceVersion = '';
    try {
      for await (const page of client.listPages(path, { query, signal })) {
        for (const object of page.items) stores.put(object);
        resourceVersion = page.resourceVersion;
      }
      return { stores, path, resourceVersion };
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }
  return undefined;
}
