import { setMaxListeners } from 'node:events';
import { matchesKind, type Kind } from '../core/kind.ts';
import type { KubeClient } from './client.ts';

interface ApiGroup {
  readonly name: string;
  /** The preferred version is first. */
  readonly versions: readonly { readonly version: string }[];
}

interface ApiResource {
  readonly name: string;
  readonly kind: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
}

/**
 * Caches which kinds a cluster serves. A user without permissions gets 403 for a list even if the kind is not
 * installed, so only discovery, which every user may read, distinguishes the two cases.
 */
export class Discovery {
  readonly #kindsByPath = new Map<string, Promise<Kind[]>>();
  readonly #client: KubeClient;
  readonly #groups: readonly ApiGroup[];
  readonly #signal: AbortSignal | undefined;

  private constructor(client: KubeClient, groups: readonly ApiGroup[], signal: AbortSignal | undefined) {
    this.#client = client;
    this.#groups = groups;
    this.#signal = signal;
  }

  static async create(client: KubeClient, signal?: AbortSignal): Promise<Discovery> {
    // The requests for all groups share `signal`, and Node prints a warning above ten listeners.
    if (signal) setMaxListeners(0, signal);
    const { groups = [] } = (await client.call('GET', '/apis', { signal })) as { groups?: ApiGroup[] };
    return new Discovery(client, [{ name: '', versions: [{ version: 'v1' }] }, ...groups], signal);
  }

  get groupNames(): string[] {
    return this.#groups.map(({ name }) => name);
  }

  /** Returns each kind of `group`, once for each version that serves it. */
  async listKindsInGroup(group: string): Promise<Kind[]> {
    const versions = this.#groups.find(({ name }) => name === group)?.versions ?? [];
    return (await Promise.all(versions.map(({ version }) => this.#listServedKinds(group, version)))).flat();
  }

  /**
   * Returns the installed kinds that match `pattern`, each at one version: the first of `pattern.versions` that is
   * served, otherwise any.
   */
  async findKinds(pattern: Kind): Promise<Kind[]> {
    const servedVersions =
      this.#groups.find(({ name }) => name === pattern.group)?.versions.map(({ version }) => version) ?? [];
    const versions = new Set([
      ...pattern.versions.filter((version) => servedVersions.includes(version)),
      ...servedVersions,
    ]);
    const kindsByName = new Map<string, Kind>();
    for (const version of versions) {
      for (const servedKind of await this.#listServedKinds(pattern.group, version)) {
        if (matchesKind(pattern, servedKind.group, servedKind.kind) && !kindsByName.has(servedKind.kind))
          kindsByName.set(servedKind.kind, {
            ...servedKind,
            copyLabel: pattern.copyLabel,
            copyNamespace: pattern.copyNamespace,
          });
      }
      if (kindsByName.has(pattern.kind)) break;
    }
    return [...kindsByName.values()].sort((a, b) => (a.kind < b.kind ? -1 : 1));
  }

  #listServedKinds(group: string, version: string): Promise<Kind[]> {
    const path = group === '' ? `/api/${version}` : `/apis/${group}/${version}`;
    const servedKinds =
      this.#kindsByPath.get(path) ??
      this.#client.get(path, { signal: this.#signal }).then((list) =>
        ((list?.resources ?? []) as ApiResource[])
          .filter(({ name, verbs }) => !name.includes('/') && verbs.includes('list'))
          .map(({ name, kind, namespaced }): Kind => ({
            group,
            versions: [version],
            kind,
            plural: name,
            namespaced,
          })),
      );
    this.#kindsByPath.set(path, servedKinds);
    return servedKinds;
  }
}

/**
 * Returns a function that caches a `Discovery` for one second, so that all watchers that wait for a missing CRD share
 * one request.
 */
export function createDiscoveryCache(client: KubeClient): () => Promise<Discovery> {
  let latest: { createdAt: number; discovery: Promise<Discovery> } | undefined;
  return () => {
    if (!latest || performance.now() - latest.createdAt > 1000) {
      latest = { createdAt: performance.now(), discovery: Discovery.create(client, AbortSignal.timeout(5000)) };
    }
    return latest.discovery;
  };
}
