import { getApiPath } from '../../cluster/api-path.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { getCachedQueryWithoutCopies, getCopyNamespaceResources } from '../../cluster/copies.ts';
import type { Resource } from '../../core/cluster.ts';
import type { JsonObject } from '../../core/json.ts';
import { isCopy, type Kind } from '../../core/kind.ts';
import type { ClusterState } from '../../core/state.ts';
import { listUniquePages } from './pages.ts';

const MAX_CONCURRENT_LISTS = 8;

/**
 * Lists the objects of a collection except for a controller's copies. A label selector cannot tell a copy from an
 * original that has the copy label, so labeled objects are listed separately, in the namespaces that receive no copies.
 */
export class OriginalsLister {
  /** The resources that the `state` passed to `listPages` must contain. */
  readonly reads: ReturnType<typeof getCopyNamespaceResources>;
  readonly #kind: Kind;
  readonly #namespace: string | undefined;

  /** @param namespace Undefined for all namespaces. */
  constructor(kind: Kind, namespace: string | undefined) {
    this.#kind = kind;
    this.#namespace = namespace;
    this.reads = namespace === undefined ? getCopyNamespaceResources(kind) : [];
  }

  async *listPages(client: KubeClient, state: ClusterState): AsyncGenerator<JsonObject[]> {
    const kind = this.#kind;
    const query = getCachedQueryWithoutCopies(kind);
    yield* listUniquePages(client, getApiPath(kind, { namespace: this.#namespace }), query);
    if (kind.copyLabel === undefined) return;

    const labeledQuery = { ...query, labelSelector: kind.copyLabel };
    const listLabeledOriginals = async (namespace: string | undefined): Promise<JsonObject[]> => {
      const originals = [];
      for await (const page of listUniquePages(client, getApiPath(kind, { namespace }), labeledQuery))
        originals.push(...page.filter((object) => !isCopy(kind, object)));
      return originals;
    };
    const namespaces = findNamespacesWithoutCopies(state, ...this.reads) ?? [this.#namespace];
    for (let index = 0; index < namespaces.length; index += MAX_CONCURRENT_LISTS)
      yield* await Promise.all(namespaces.slice(index, index + MAX_CONCURRENT_LISTS).map(listLabeledOriginals));
  }
}

/** Returns undefined if no namespace is known to contain copies, or if the namespaces could not be listed. */
function findNamespacesWithoutCopies(state: ClusterState, ...resources: readonly Resource[]): string[] | undefined {
  const [namespaces, owners] = resources.map((resource) => state.getStore(resource));
  if (!namespaces || !owners || namespaces.incomplete || owners.list().length === 0) return undefined;
  return namespaces.list().flatMap(({ name }) => (owners.get(name) ? [] : [name]));
}
