// The desired contents of a cluster that receives one hub object, such as a Policy or a ManifestWork.
import type { Templating } from '../../core/templating.ts';
import type { Budget } from '../../core/budget.ts';
import type { Pruning } from '../delivery-resources.ts';
import type { Named } from '../hub.ts';
import type { Requirements } from '../requirements.ts';
import { NO_NAMESPACE, type NamespaceScope } from './scope.ts';

/** One object, or all the objects that a selector or a template yields. */
export interface DesiredObject {
  /** The identity that its controller compares, without the namespace. */
  readonly key: string;
  /** '' if a template decides it. */
  readonly kind: string;
  /** '' for a selector, and for objects that cannot be listed. It may contain a template. */
  readonly name: string;
  readonly namespaces: NamespaceScope;
  /** The requirements of an `objectSelector`. */
  readonly labels?: Requirements | undefined;
  /**
   * `apply` creates the object and owns it. `orphan` does not own it, so it is never pruned. `match` only tracks objects
   * that exist. `delete` is `mustnothave`.
   */
  readonly action: 'apply' | 'orphan' | 'match' | 'delete';
  /**
   * The source text, which is not evaluated, that decides whether the object is included and what it is named. Two
   * equal conditions have equal results. Undefined for an object that is always included.
   */
  readonly condition?: string | undefined;
  /** Set if an update may delete and recreate the object. It differs when the definition does. */
  readonly recreationKey?: string | undefined;
  /** The index in `object-templates`. */
  readonly index?: number | undefined;
}

export interface Dependency {
  /** `Policy NAMESPACE/NAME`, `PolicySet NAMESPACE/NAME`, or `KIND /NAME` for a template. */
  readonly key: string;
  readonly compliance: string;
}

/** The objects that one controller object tracks and prunes together: a policy template's, or a ManifestWork's. */
export interface ObjectSet {
  readonly kind: string;
  /** Unique within its `Contents`. */
  readonly name: string;
  /** Whether the controller may write to the cluster. */
  readonly isEnforced: boolean;
  readonly pruning: Pruning;
  /** False if `isEnforced` or `pruning` is the worst case of a value that is not known. */
  readonly isCertain: boolean;
  /** The cause to report for an object that leaves the set. Default: by `pruning`. */
  readonly removalCause?: 'removed' | 'destroyed' | undefined;
  /** Set if the controller rejects this version, and so keeps the objects of an earlier one. */
  readonly isStalled?: boolean;
  /** While one is unmet, the set is removed from the cluster. */
  readonly dependencies: readonly Dependency[];
  /** False if no object has the action `delete`. */
  readonly mayDelete: boolean;
  /** False if no object has a `recreationKey`. */
  readonly mayRecreate?: boolean;
  /** The input of `listObjects`. Sets with equal sources have equal objects. */
  readonly source: unknown;
  /** Lazy, because it may parse raw text. */
  readonly listObjects: () => readonly DesiredObject[];
}

export interface Contents {
  readonly sets: readonly ObjectSet[];
  /** Set if the controller ignores this version, and so keeps the sets of an earlier one. */
  readonly isStalled?: boolean;
  /** Set if it was derived from a summary, which does not list objects. */
  readonly isSummary?: boolean;
}

/** An object that a change deletes from a cluster. */
export interface Deletion extends Named {
  /** For objects that cannot be listed, `kind` and `name` are those of their set, and `isUnlisted` is set. */
  readonly kind: string;
  readonly isUnlisted: boolean;
  readonly cause: 'pruned' | 'pruned-if-created' | 'mustnothave' | 'recreated' | 'removed' | 'destroyed';
  readonly isCertain: boolean;
  /** The unknown that the deletion depends on, if that is not the object's own template or selector. */
  readonly dependsOn?: 'dependency' | 'hub-template' | 'snapshot' | undefined;
  readonly set: ObjectSet;
  readonly object: DesiredObject;
}

export interface ReadOptions {
  readonly budget: Budget;
  /** A rule passes that of its context, so that it shares the engine's parse of raw text. */
  readonly templating?: Templating;
  /** Whether a binding enforces the Policy. */
  readonly isOverridden?: boolean;
  /** Set for a file's version of an object whose stored version is unknown. It lacks what controllers write. */
  readonly isFromFile?: boolean | undefined;
}

export const NO_CONTENTS: Contents = { sets: [] };
/** The condition of objects whose source is not available, and the key of a dependency that may be on anything. */
export const UNKNOWN_SOURCE = '*';

/** Returns an entry that stands for any objects that `condition` yields. */
export function createUnlistedObject(
  action: DesiredObject['action'],
  condition = UNKNOWN_SOURCE,
  namespaces = NO_NAMESPACE,
): DesiredObject {
  return { key: '', kind: '', name: '', namespaces, action, condition: condition + (namespaces.condition ?? '') };
}

/** Returns a set whose controller deletes every owned object that leaves it. */
export function createOwnedSet(kind: string, name: string, objects: readonly DesiredObject[]): ObjectSet {
  return {
    kind,
    name,
    isEnforced: true,
    pruning: 'all',
    isCertain: true,
    removalCause: 'removed',
    dependencies: [],
    mayDelete: false,
    source: objects,
    listObjects: () => objects,
  };
}
