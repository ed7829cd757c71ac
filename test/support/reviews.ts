import type { JsonObject } from '../../src/core/json.ts';
import { metaOf, getGroupVersionKind } from '../../src/core/object.ts';

/**
 * Returns the AdmissionReview for a CREATE or, with `oldObject`, an UPDATE. `overrides` replaces fields of its request.
 */
export function createAdmissionReview(object: JsonObject, oldObject?: JsonObject, overrides: object = {}): JsonObject {
  const { name, namespace } = metaOf(object);
  const request = {
    uid: 'test',
    kind: getGroupVersionKind(object),
    name,
    namespace,
    operation: oldObject ? 'UPDATE' : 'CREATE',
    userInfo: { username: 'alice', groups: ['system:authenticated'] },
    object,
    oldObject: oldObject ?? null,
    ...overrides,
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

/** Returns a Machine that is valid except for any violations in `preDrain`. */
export function createMachineWithHooks(preDrain: unknown): JsonObject {
  return {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'Machine',
    metadata: { name: 'worker', namespace: 'openshift-machine-api' },
    spec: { lifecycleHooks: { preDrain }, providerSpec: { value: { kind: 'OvirtMachineProviderSpec' } } },
  };
}

export function createNamedHooks(...names: string[]): JsonObject[] {
  return names.map((name) => ({ name, owner: 'tester' }));
}
