import type { JsonObject } from '../../core/json.ts';
import type { Rule } from '../../core/rule.ts';
import { DEFAULT_KUBEFED_NAMESPACE } from '../../kinds/kubefed.ts';

function createCoreObject(kind: string, name: string, spec: JsonObject): JsonObject {
  return {
    apiVersion: 'core.kubefed.io/v1beta1',
    kind,
    metadata: { name, namespace: DEFAULT_KUBEFED_NAMESPACE },
    spec,
  };
}

export function createExampleConfig(spec: JsonObject = {}, name = 'kubefed'): JsonObject {
  return createCoreObject('KubeFedConfig', name, { scope: 'Cluster', ...spec });
}

/** Returns the FederatedTypeConfig for `kind`, a kind of the core API group. */
export function createExampleTypeConfig(
  kind: string,
  spec: JsonObject = {},
  name = `${kind.toLowerCase()}s`,
): JsonObject {
  const pluralName = `${kind.toLowerCase()}s`;
  return createCoreObject('FederatedTypeConfig', name, {
    propagation: 'Enabled',
    targetType: { version: 'v1', kind, pluralName, scope: kind === 'Namespace' ? 'Cluster' : 'Namespaced' },
    federatedType: {
      group: 'types.kubefed.io',
      version: 'v1beta1',
      kind: `Federated${kind}`,
      pluralName: `federated${pluralName}`,
      scope: 'Namespaced',
    },
    ...spec,
  });
}

export function createExampleFederatedObject(kind: string, spec: JsonObject = {}, name = 'web'): JsonObject {
  return {
    apiVersion: 'types.kubefed.io/v1beta1',
    kind: `Federated${kind}`,
    metadata: { name, namespace: 'shop' },
    spec: { placement: { clusters: [{ name: 'east' }] }, ...spec },
  };
}

export function createExampleKubeFedCluster(spec: JsonObject = {}): JsonObject {
  const base = { apiEndpoint: 'https://api.east.example.com:6443', secretRef: { name: 'east-token' } };
  return createCoreObject('KubeFedCluster', 'east', { ...base, ...spec });
}

export function createExampleSecret(): JsonObject {
  const metadata = { name: 'east-token', namespace: DEFAULT_KUBEFED_NAMESPACE };
  return { apiVersion: 'v1', kind: 'Secret', metadata, stringData: { token: 'example' } };
}

export function createExampleSchedule(spec: JsonObject): JsonObject {
  return {
    apiVersion: 'scheduling.kubefed.io/v1alpha1',
    kind: 'ReplicaSchedulingPreference',
    metadata: { name: 'web', namespace: 'shop' },
    spec: { targetKind: 'FederatedDeployment', totalReplicas: 6, ...spec },
  };
}

/** The minimal cluster state in which a namespaced federated object is admitted. */
export const NAMESPACE_FEDERATION_STATE = [createExampleConfig(), createExampleTypeConfig('Namespace')];

type Examples = NonNullable<Rule['examples']>;

/** Returns a rule's examples: FederatedDeployments with the specs `failing` and `passing`. */
export function createDeploymentExamples(failing: JsonObject, passing: JsonObject): Examples {
  const state = [...NAMESPACE_FEDERATION_STATE, createExampleKubeFedCluster()];
  return {
    failing: { object: createExampleFederatedObject('Deployment', failing), state },
    passing: { object: createExampleFederatedObject('Deployment', passing), state },
  };
}
