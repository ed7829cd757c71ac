import { deepFreeze, type JsonObject } from './json.ts';
import type { Kind } from './kind.ts';
import { metaOf } from './object.ts';

/** A kind that rules read from the cluster. Caching and RBAC are derived from the declared resources. */
export interface Resource<T extends object = object> extends Kind {
  /** The only namespace in which a live cluster is read. */
  readonly onlyIn?: string;
  /** Returns the fields of `object` to cache. `object` is not validated against any schema. */
  readonly keep: (object: JsonObject) => T;
}

export type Item<T extends object> = T & {
  readonly name: string;
  readonly namespace: string;
  readonly deleting: boolean;
};

export function defineResource<T extends object>(resource: Resource<T>): Resource<T> {
  return resource;
}

export function toCacheItem<T extends object>(resource: Resource<T>, object: JsonObject): Item<T> {
  const { name, namespace, deleting } = metaOf(object);
  // Frozen, since every review shares it.
  return deepFreeze({
    name,
    namespace: resource.namespaced === false ? '' : namespace,
    deleting,
    ...resource.keep(object),
  });
}

export interface User {
  readonly username?: string;
  readonly uid?: string;
  readonly groups?: readonly string[];
  readonly extra?: Readonly<Record<string, readonly string[]>>;
}

/** The resource attributes of a SubjectAccessReview. */
export interface Access {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

/**
 * The cluster state that a rule reads. A method throws `Unknown` if its result is not known. The engine then reads from
 * the API server and runs the rule again, or skips the rule. So a rule should query only when its result depends on it.
 */
export interface ClusterView {
  get<T extends object>(resource: Resource<T>, name: string, namespace?: string): Item<T> | undefined;
  /** Returns the first item that satisfies `predicate`. Unlike `list`, it can succeed on incomplete state. */
  find<T extends object>(
    resource: Resource<T>,
    predicate: (item: Item<T>) => boolean,
    namespace?: string,
  ): Item<T> | undefined;
  /** Returns all items in `namespace`, or in the cluster if `namespace` is undefined. */
  list<T extends object>(resource: Resource<T>, namespace?: string): readonly Item<T>[];
  /** Returns the items that are known to exist. The list may be incomplete; that does not skip the rule. */
  known<T extends object>(resource: Resource<T>, namespace?: string): readonly Item<T>[];
  /** Returns whether the requesting user is authorized for `access`. The rule must declare `asksPermission`. */
  allows(access: Access): boolean;
  /** Set in `check` with no cluster state. The functions of `reference.ts` query it instead of the cluster. */
  readonly repository?: Repository | undefined;
}

/**
 * Resolves references against the files of a repository, which contain only a subset of a cluster's objects. An object
 * is missing only if the files contain others of its kind in `namespace`, and none that could resolve to it. If
 * `namespace` is undefined, all namespaces are searched.
 */
export interface Repository {
  isNameMissing(resource: Resource, name: string, namespace?: string): boolean;
  isMatchMissing<T extends object>(
    resource: Resource<T>,
    predicate: (item: Item<T>) => boolean,
    namespace?: string,
  ): boolean;
  /** Returns the names of the objects of `resource` in `namespace`, as candidates for a suggestion. */
  listNames(resource: Resource, namespace?: string): Iterable<string>;
}

/** The namespace, in a query to a `Repository`, of an object whose files specify none. It may appear in messages. */
export const UNKNOWN_NAMESPACE_NAME = '<namespace>';

export type UnknownCause =
  'budget' | 'no-state' | 'no-namespace' | 'no-authorizer' | 'out-of-scope' | 'other-cluster' | 'schema' | 'unreadable';

/** Thrown when a rule requires state that is not known. The rule is then run again or skipped. */
export class Unknown extends Error {
  override readonly cause: UnknownCause;

  constructor(cause: UnknownCause, message: string) {
    super(message);
    this.cause = cause;
  }
}

/** Marks a resource that is not watched because no review has required it yet. A query for it causes a live read. */
export const NOT_WATCHED = new Unknown('unreadable', 'the resource is not watched yet');
