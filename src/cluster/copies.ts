import type { Resource } from '../core/cluster.ts';
import type { Kind } from '../core/kind.ts';

const NAMESPACES: Kind = { group: '', versions: ['v1'], kind: 'Namespace', plural: 'namespaces', namespaced: false };

/** Returns the query parameters of a list or watch that excludes the kind's copies. */
export function getQueryWithoutCopies({ copyLabel }: Kind): Record<string, string> {
  return copyLabel === undefined ? {} : { labelSelector: `!${copyLabel}` };
}

/**
 * Like `getQueryWithoutCopies`, for a list that may be slightly stale, which the API server serves from its cache.
 * Otherwise it may read every copy from etcd only to filter it out, which takes seconds on a large hub.
 */
export function getCachedQueryWithoutCopies(kind: Kind): Record<string, string> {
  return kind.copyLabel === undefined ? {} : { ...getQueryWithoutCopies(kind), resourceVersion: '0' };
}

/** Returns the resources whose names distinguish the namespaces that contain copies of the kind from the others. */
export function getCopyNamespaceResources({ copyNamespace }: Kind): [namespaces: Resource, owners: Resource] | [] {
  if (!copyNamespace) return [];
  const keepNoFields = (): object => ({});
  return [
    { ...NAMESPACES, keep: keepNoFields },
    { ...copyNamespace.owner, keep: keepNoFields },
  ];
}
