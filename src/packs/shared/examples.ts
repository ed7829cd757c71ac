import type { JsonObject } from '../../core/json.ts';
import { getApiVersion, type Kind } from '../../core/kind.ts';
import { multiClusterHubs } from '../../kinds/acm-release.ts';

/** A hub's MultiClusterHub, for the `state` of a rule's examples. */
export function createExampleHub(currentVersion: string): JsonObject {
  return {
    apiVersion: getApiVersion(multiClusterHubs),
    kind: multiClusterHubs.kind,
    metadata: { name: 'multiclusterhub', namespace: 'open-cluster-management' },
    status: { currentVersion },
  };
}

/** Returns an object of `kind` for a rule's examples. */
export function createExampleObject(kind: Kind, metadata: JsonObject, spec: JsonObject): JsonObject {
  return { apiVersion: getApiVersion(kind), kind: kind.kind, metadata, spec };
}
