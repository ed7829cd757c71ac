import { BUDGET_EXCEEDED, type Budget } from '../core/budget.ts';
import {
  Unknown,
  type Access,
  type ClusterView,
  type Item,
  type Repository,
  type Resource,
  type User,
} from '../core/cluster.ts';
import type { ClusterState, Query, Store } from '../core/state.ts';
import type { LiveQueryResults } from './live-query-results.ts';
import { QuerySet } from './query-set.ts';
import type { ActiveRule } from './rule-index.ts';

const NO_AUTHORIZER = new Unknown('no-authorizer', 'only a live admission request can tell who may do what');
const PERMISSION_CHECK_PENDING = new Unknown('unreadable', 'the permission check was not made in time');

/** The cluster state of one review: the cache, overlaid with the results of this review's live reads. */
export class ReviewClusterView implements ClusterView {
  /** The running rule's queries that the cache served. If the rule denies, they are repeated against the API server. */
  unconfirmedQueries: QuerySet | undefined;
  readonly #budget: Budget;
  #activeRule: ActiveRule | undefined;
  readonly #state: ClusterState;
  readonly #user: User | undefined;
  readonly #liveResults: LiveQueryResults | undefined;

  constructor(state: ClusterState, user: User | undefined, budget: Budget, liveResults?: LiveQueryResults) {
    this.#budget = budget;
    this.#state = state;
    this.#user = user;
    this.#liveResults = liveResults;
  }

  get repository(): Repository | undefined {
    return this.#state.repository;
  }

  /** Attributes subsequent queries to `activeRule`. */
  startRule(activeRule: ActiveRule): void {
    this.#activeRule = activeRule;
    this.unconfirmedQueries = undefined;
  }

  /** Attributes `subjectQueries` to the running rule, since a subject is located only once for all rules. */
  addSubjectQueries(subjectQueries: QuerySet): void {
    for (const resource of subjectQueries.queries.keys()) this.#requireDeclared(resource);
    (this.unconfirmedQueries ??= new QuerySet()).addAll(subjectQueries);
  }

  get<T extends object>(resource: Resource<T>, name: string, namespace?: string): Item<T> | undefined {
    const store = this.#resolveStore({ resource, name, namespace });
    const item = store.get(name, namespace);
    if (!item) requireComplete(store, namespace, name);
    return item;
  }

  find<T extends object>(
    resource: Resource<T>,
    predicate: (item: Item<T>) => boolean,
    namespace?: string,
  ): Item<T> | undefined {
    const store = this.#resolveStore({ resource, namespace });
    const item = store.listRetained(namespace).find(predicate);
    if (!item) requireComplete(store, namespace);
    return item;
  }

  list<T extends object>(resource: Resource<T>, namespace?: string): readonly Item<T>[] {
    const store = this.#resolveStore({ resource, namespace });
    requireComplete(store, namespace);
    return store.listRetained(namespace);
  }

  known<T extends object>(resource: Resource<T>, namespace?: string): readonly Item<T>[] {
    const store = this.#resolveStore({ resource, namespace });
    if (store.hasOmitted(namespace)) this.#budget.markExceeded();
    return store.listRetained(namespace);
  }

  allows(access: Access): boolean {
    if (!this.#activeRule?.rule.asksPermission)
      throw new Error('it checks permissions, but does not set "asksPermission"');
    if (!this.#state.live || !this.#user) throw NO_AUTHORIZER;
    const liveResult = this.#liveResults?.getPermission(access);
    if (typeof liveResult === 'boolean') return liveResult;
    if (liveResult) throw liveResult;
    (this.unconfirmedQueries ??= new QuerySet()).addAccess(access);
    throw PERMISSION_CHECK_PENDING;
  }

  #resolveStore<T extends object>(query: Query<T>): Store<T> {
    const { resource, namespace } = query;
    this.#requireDeclared(resource);
    const cached = this.#state.getStore(resource, namespace);
    if (cached.incomplete?.cause === 'out-of-scope') return cached;
    const liveResult = this.#liveResults?.getStore(query);
    if (liveResult) return liveResult;
    // With no cache, the rule stops at its first lookup. Reading the whole namespace also serves its later lookups.
    (this.unconfirmedQueries ??= new QuerySet()).addQuery(
      cached.incomplete && namespace ? { resource, namespace } : query,
    );
    return cached;
  }

  /** Watchers and RBAC come from `reads`, so an undeclared read must fail everywhere, and first in the rule's test. */
  #requireDeclared(resource: Resource): void {
    if (!this.#activeRule?.reads.has(resource))
      throw new Error(`it reads ${resource.plural}, which its "reads" does not list`);
  }
}

function requireComplete(store: Store<object>, namespace: string | undefined, name?: string): void {
  if (store.incomplete) throw store.incomplete;
  if (store.hasOmitted(namespace, name)) throw BUDGET_EXCEEDED;
}
