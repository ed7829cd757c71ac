import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { NOT_WATCHED, Unknown, type Resource } from '../core/cluster.ts';
import { getErrorMessage } from '../core/errors.ts';
import { stringAt } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { hasStatus } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { getQueryWithoutCopies } from './copies.ts';
import type { Discovery } from './discovery.ts';
import { listResource, type Listing } from './list.ts';
import { Stores, type ResourceDefinitions } from './stores.ts';

/** The server ends each watch after this time, so a watch that lasts longer has an unresponsive connection. */
const WATCH_TIMEOUT_SECONDS = 10;
const CLIENT_TIMEOUT_MS = (WATCH_TIMEOUT_SECONDS + 3) * 1000;
const NOT_INSTALLED_POLL_MS = 2000;
const FORBIDDEN_POLL_MS = 10_000;
const INITIAL_BACKOFF_MS = 200;
const MAX_BACKOFF_MS = 3000;

/** Caches one resource in memory. While the watch is failing, the stores are empty and report the error. */
export class Watcher {
  readonly resource: Resource;
  stores: Stores;
  /** Whether the API server has responded at least once: with objects, with 404 or with 403. */
  isInitialized = false;
  /** The time at which the stores were last known to be current, in epoch milliseconds. */
  confirmedAt = 0;
  /** The served version; empty until discovery has found it. */
  servedVersions: readonly string[] = [];
  /** Whether the watcher is suspended, with no request or timer, because none of `triggerKinds` is installed. */
  isIdle = false;
  #isNeeded = false;
  #lastError: string | undefined;
  #sleepController = new AbortController();
  readonly #definitions: ResourceDefinitions;
  readonly #triggerKinds: readonly Kind[];
  readonly #client: KubeClient;
  readonly #getDiscovery: () => Promise<Discovery>;
  readonly #log: Logger;

  /** @param triggerKinds The resource is watched while one of these kinds is installed. */
  constructor(
    definitions: ResourceDefinitions,
    triggerKinds: readonly Kind[],
    client: KubeClient,
    getDiscovery: () => Promise<Discovery>,
    log: Logger,
  ) {
    this.#definitions = definitions;
    this.#triggerKinds = triggerKinds;
    this.#client = client;
    this.#getDiscovery = getDiscovery;
    this.#log = log;
    this.resource = definitions[0];
    this.stores = this.#createUnreadableStores('not read yet');
  }

  async run(): Promise<never> {
    let backoffMs = INITIAL_BACKOFF_MS;
    for (;;) {
      let delayMs;
      try {
        await this.#waitUntilNeeded();
        const [kind] = await (await this.#getDiscovery()).findKinds(this.resource);
        this.servedVersions = kind?.versions ?? [];
        const listing = await listResource(this.#client, this.#definitions, this.servedVersions);
        this.#publishStores(listing?.stores ?? new Stores(this.#definitions));
        while (listing) {
          await this.#applyWatchEvents(listing);
          backoffMs = INITIAL_BACKOFF_MS;
        }
        this.#isNeeded = false;
        // Aligned to the wall clock, so that all watchers that wait for a CRD share one discovery request.
        delayMs = NOT_INSTALLED_POLL_MS - (Date.now() % NOT_INSTALLED_POLL_MS);
      } catch (error) {
        const isForbidden = hasStatus(error, 403);
        // These errors are not logged: a new list recovers from an expired resource version or a removed CRD, and the
        // Role for a single namespace is optional.
        const isExpected = hasStatus(error, 404, 410) || (isForbidden && this.resource.onlyIn !== undefined);
        this.#markUnreadable(getErrorMessage(error), isExpected);
        this.isInitialized ||= isForbidden;
        // A restarting API server responds with 403 to every request until it has loaded its roles.
        delayMs = isForbidden && backoffMs === MAX_BACKOFF_MS ? FORBIDDEN_POLL_MS : backoffMs * (1 + Math.random() / 4);
        backoffMs = Math.min(backoffMs * 2, MAX_BACKOFF_MS);
      }
      await this.#sleep(delayMs);
    }
  }

  /** Ends the current sleep, for example after a live read has shown that the resource is readable. */
  interruptSleep(): void {
    this.#sleepController.abort();
  }

  /** Starts watching the resource, if it is installed. Called when a review queries it. */
  markNeeded(): void {
    this.#isNeeded = true;
    this.interruptSleep();
  }

  async #waitUntilNeeded(): Promise<void> {
    while (!this.#isNeeded) {
      const discovery = await this.#getDiscovery();
      const installedKinds = await Promise.all(this.#triggerKinds.map((kind) => discovery.findKinds(kind)));
      this.#isNeeded ||= installedKinds.flat().length > 0;
      if (this.#isNeeded) return;
      this.isInitialized = this.isIdle = true;
      this.stores = new Stores(this.#definitions, NOT_WATCHED);
      this.#sleepController = new AbortController();
      await once(this.#sleepController.signal, 'abort');
      this.isIdle = false;
    }
  }

  /** Applies the events of one watch request to `listing.stores`, and advances `listing.resourceVersion`. */
  async #applyWatchEvents(listing: Listing): Promise<void> {
    const query = {
      ...getQueryWithoutCopies(this.resource),
      resourceVersion: listing.resourceVersion,
      allowWatchBookmarks: 'true',
      timeoutSeconds: String(WATCH_TIMEOUT_SECONDS),
    };
    const startedAt = performance.now();
    for await (const { type, object } of this.#client.watch(
      listing.path,
      query,
      AbortSignal.timeout(CLIENT_TIMEOUT_MS),
    )) {
      listing.resourceVersion = stringAt(object, 'metadata', 'resourceVersion');
      if (type === 'DELETED') listing.stores.remove(object);
      else if (type !== 'BOOKMARK') listing.stores.put(object);
      this.confirmedAt = Date.now();
    }
    this.confirmedAt = Date.now();
    // A server that is shutting down ends every watch immediately.
    if (performance.now() - startedAt < INITIAL_BACKOFF_MS) await this.#sleep(INITIAL_BACKOFF_MS);
  }

  async #sleep(milliseconds: number): Promise<void> {
    this.#sleepController = new AbortController();
    await sleep(milliseconds, undefined, { signal: this.#sleepController.signal }).catch(() => undefined);
  }

  #publishStores(stores: Stores): void {
    if (this.#lastError !== undefined)
      this.#log.info({ resource: this.resource.plural, group: this.resource.group }, 'cluster state is readable again');
    this.#lastError = undefined;
    this.stores = stores;
    this.isInitialized = true;
    this.confirmedAt = Date.now();
  }

  #markUnreadable(message: string, isExpected: boolean): void {
    this.stores = this.#createUnreadableStores(message);
    if (isExpected || message === this.#lastError) return;
    this.#lastError = message;
    this.#log.warn(
      { resource: this.resource.plural, group: this.resource.group },
      `cannot read cluster state: ${message}`,
    );
  }

  #createUnreadableStores(message: string): Stores {
    return new Stores(this.#definitions, new Unknown('unreadable', `cannot read ${this.resource.plural}: ${message}`));
  }
}
