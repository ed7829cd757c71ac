import type { Logger } from 'pino';
import type { Resource } from '../core/cluster.ts';
import { getRuleResources, listRequiredResources, type Pack } from '../core/pack.ts';
import { Store, type ClusterState, type Query } from '../core/state.ts';
import { listRuleTargets } from '../core/targets.ts';
import { authorizeUser } from './access.ts';
import type { KubeClient } from './client.ts';
import { createDiscoveryCache } from './discovery.ts';
import { listResource } from './list.ts';
import { getOutOfScopeStore } from './scope.ts';
import { SharedReads } from './shared-reads.ts';
import { groupByApiResource } from './stores.ts';
import { Watcher } from './watcher.ts';

/** Cluster state that watches keep in memory, with live reads for when the cache may be stale or incomplete. */
export class LiveState implements ClusterState {
  readonly live: NonNullable<ClusterState['live']>;
  readonly watchers: readonly Watcher[];
  readonly #watchedResources = new Map<Resource, { watcher: Watcher; reads: SharedReads<Store<object>> }>();
  readonly #client: KubeClient;

  constructor(client: KubeClient, packs: readonly Pack[], log: Logger) {
    this.#client = client;
    const getDiscovery = createDiscoveryCache(client);
    const targets = [
      ...listRuleTargets(packs, 'admission', 'mutate'),
      ...listRuleTargets(packs, 'admission', 'validate'),
    ];
    this.watchers = groupByApiResource(listRequiredResources(packs)).map((definitions) => {
      const readingTargets = targets.filter(({ rule }) =>
        getRuleResources(rule).some((read) => definitions.includes(read)),
      );
      // A group without a dot is built in, so its kinds do not show that a platform is installed. The resource does.
      const triggerKinds = readingTargets.map(({ kind }) => (kind.group.includes('.') ? kind : definitions[0]));
      const watcher = new Watcher(definitions, [...new Set(triggerKinds)], client, getDiscovery, log);
      for (const resource of definitions) this.#watchedResources.set(resource, { watcher, reads: new SharedReads() });
      void watcher.run();
      return watcher;
    });
    this.live = {
      read: (query, signal) => this.#read(query, signal),
      authorize: (user, access, signal) => authorizeUser(client, user, access, signal),
    };
  }

  getStore<T extends object>(resource: Resource<T>, namespace?: string): Store<T> {
    const { watcher } = this.#getWatchedResource(resource);
    if (watcher.isIdle) {
      // A platform may have been installed since startup. This review uses a live read, and the other idle watchers
      // repeat discovery.
      watcher.markNeeded();
      for (const other of this.watchers) if (other.isIdle) other.interruptSleep();
    }
    return getOutOfScopeStore(resource, namespace) ?? watcher.stores.get(resource);
  }

  async #read<T extends object>(query: Query<T>, signal: AbortSignal): Promise<Store<T>> {
    const { resource, namespace, name } = query;
    const { watcher, reads } = this.#getWatchedResource(resource);
    const readStore = async (readSignal: AbortSignal): Promise<Store<T>> => {
      // The CRD may have been installed since the last discovery, so the other versions are tried too.
      const versions = [...new Set([...watcher.servedVersions, ...resource.versions])];
      const listing = await listResource(this.#client, [resource], versions, {
        namespace,
        name,
        signal: readSignal,
        consistent: true,
      });
      if (listing) watcher.interruptSleep();
      return listing?.stores.get(resource) ?? new Store();
    };
    return (
      getOutOfScopeStore(resource, namespace) ??
      ((await reads.readFresh(JSON.stringify([namespace, name]), readStore, signal)) as Store<T>)
    );
  }

  #getWatchedResource(resource: Resource): { watcher: Watcher; reads: SharedReads<Store<object>> } {
    const entry = this.#watchedResources.get(resource);
    if (!entry) throw new Error(`${resource.plural} are not watched`);
    return entry;
  }
}
