import { Unknown, type Access, type Resource, type User } from '../core/cluster.ts';
import { getErrorMessage } from '../core/errors.ts';
import { Store, type ClusterState, type Query } from '../core/state.ts';
import { includesQuery, mergeQueries, type QuerySet } from './query-set.ts';

type LiveClient = NonNullable<ClusterState['live']>;

/** The API server's query results during one review. A failed read is also recorded, so that it is not repeated. */
export class LiveQueryResults {
  readonly #stores = new Map<Resource, { query: Query; getStore: Store<object> }>();
  readonly #permissions = new Map<string, boolean | Unknown>();
  readonly #live: LiveClient;
  readonly #user: User | undefined;
  readonly #signal: AbortSignal;

  constructor(live: LiveClient, user: User | undefined, signal: AbortSignal) {
    this.#live = live;
    this.#user = user;
    this.#signal = signal;
  }

  getStore<T extends object>(query: Query<T>): Store<T> | undefined {
    const result = this.#stores.get(query.resource);
    return result && includesQuery(result.query, query) ? (result.getStore as Store<T>) : undefined;
  }

  getPermission(access: Access): boolean | Unknown | undefined {
    return this.#permissions.get(JSON.stringify(access));
  }

  async runQueries({ queries, accesses }: QuerySet): Promise<void> {
    await Promise.all([
      ...[...queries.values()].map((query) => this.#read(mergeQueries(this.#stores.get(query.resource)?.query, query))),
      ...[...accesses].map(([key, access]) => this.#authorize(key, access)),
    ]);
  }

  async #read(query: Query): Promise<void> {
    const { resource } = query;
    try {
      this.#stores.set(resource, { query, getStore: await this.#live.read(query, this.#signal) });
    } catch (error) {
      // One failed read marks the whole resource as unreadable for this review, since another read would fail too.
      this.#stores.set(resource, {
        query: { resource },
        getStore: new Store([], createUnreadableError(`read ${resource.plural}`, error)),
      });
    }
  }

  async #authorize(key: string, access: Access): Promise<void> {
    const result = this.#live.authorize(this.#user ?? {}, access, this.#signal);
    this.#permissions.set(
      key,
      await result.catch((error: unknown) => createUnreadableError('check permissions', error)),
    );
  }
}

function createUnreadableError(action: string, error: unknown): Unknown {
  return new Unknown('unreadable', `cannot ${action}: ${getErrorMessage(error)}`);
}
