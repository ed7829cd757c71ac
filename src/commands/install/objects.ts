import type { JsonObject } from '../../core/json.ts';

/**
 * The name of the Service, the ServiceAccount and both webhook configurations. Mutating webhooks run in name order, so
 * this one runs before `machine-api`.
 */
export const INSTALLATION_NAME = 'fleetgate';
const RBAC_GROUP = 'rbac.authorization.k8s.io';

export interface PolicyRule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

export function createComponentMetadata(name: string, component: string, namespace?: string): JsonObject {
  const labels = { 'app.kubernetes.io/name': INSTALLATION_NAME, 'app.kubernetes.io/component': component };
  return { name, ...(namespace !== undefined && { namespace }), labels };
}

export function createServiceAccountSubject(name: string, namespace: string): JsonObject {
  return { kind: 'ServiceAccount', name, namespace };
}

/** Returns a Role and its RoleBinding, or the cluster-scoped kinds if `metadata` has no namespace. */
export function createRoleWithBinding(
  metadata: JsonObject,
  rules: readonly PolicyRule[],
  subjects: readonly JsonObject[],
): JsonObject[] {
  const apiVersion = `${RBAC_GROUP}/v1`;
  const kind = metadata.namespace === undefined ? 'ClusterRole' : 'Role';
  const roleRef = { apiGroup: RBAC_GROUP, kind, name: metadata.name };
  return [
    { apiVersion, kind, metadata, rules },
    { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects },
  ];
}

/** Returns `values` deduplicated and sorted, so that the order of a pack's rules does not affect the manifests. */
export function toSortedUnique<T extends string>(values: readonly T[]): T[] {
  return [...new Set(values)].sort();
}
