import type { JsonObject } from '../../core/json.ts';
import type { Labels } from '../../core/object.ts';
import { BINDING, CLUSTER, PLACEMENT, REPLICA_SET, SET, WORK } from '../../kinds/ocm.ts';
import { createExampleObject } from '../shared/examples.ts';

export function createExampleManagedCluster(spec: JsonObject = {}, labels: Labels = {}, name = 'east'): JsonObject {
  return createExampleObject(CLUSTER, { name, labels: { name, ...labels } }, spec);
}

export function createExampleClusterSet(name: string, spec: JsonObject = {}): JsonObject {
  return createExampleObject(SET, { name }, spec);
}

export function createExampleSetBinding(name: string, clusterSet = name): JsonObject {
  return createExampleObject(BINDING, { name, namespace: 'shop' }, { clusterSet });
}

export function createExamplePlacement(spec: JsonObject): JsonObject {
  return createExampleObject(PLACEMENT, { name: 'web', namespace: 'shop' }, spec);
}

export function createExampleManifestWork(manifests: readonly JsonObject[], spec: JsonObject = {}): JsonObject {
  return createExampleObject(WORK, { name: 'web', namespace: 'east' }, { workload: { manifests }, ...spec });
}

export function createExampleManifest(name: string): JsonObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'shop' } };
}

export function createExampleWorkReplicaSet(name: string, placement = 'web'): JsonObject {
  const manifestWorkTemplate = { workload: { manifests: [createExampleManifest('settings')] } };
  return createExampleObject(
    REPLICA_SET,
    { name, namespace: 'shop' },
    { placementRefs: [{ name: placement }], manifestWorkTemplate },
  );
}
