import type { Access, Resource } from '../core/cluster.ts';
import type { Query } from '../core/state.ts';

/** The cluster queries that rules made. Queries for one resource are merged, so that one read serves them all. */
export class QuerySet {
  readonly queries = new Map<Resource, Query>();
  /** Keyed by the JSON of the access. */
  readonly accesses = new Map<string, Access>();

  addQuery(query: Query): void {
    this.queries.set(query.resource, mergeQueries(this.queries.get(query.resource), query));
  }

  addAccess(access: Access): void {
    this.accesses.set(JSON.stringify(access), access);
  }

  addAll({ queries, accesses }: QuerySet): void {
    for (const query of queries.values()) this.addQuery(query);
    for (const access of accesses.values()) this.addAccess(access);
  }
}

/** Returns whether the result of `outer` contains the result of `inner`. Both must be for the same resource. */
export function includesQuery(outer: Query, inner: Query): boolean {
  return (
    (outer.namespace === undefined || outer.namespace === inner.namespace) &&
    (outer.name === undefined || outer.name === inner.name)
  );
}

/** Returns the narrowest query that includes both `previous` and `query`. */
export function mergeQueries(previous: Query | undefined, query: Query): Query {
  if (!previous) return query;
  const { resource, namespace, name } = query;
  return {
    resource,
    namespace: previous.namespace === namespace ? namespace : undefined,
    name: previous.name === name ? name : undefined,
  };
}
