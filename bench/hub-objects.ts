// The objects of a typical ACM hub: clusters with claims and conditions, and a Placement and a binding for each Policy.
import type { JsonObject } from '../src/core/json.ts';
import { createManagedCluster, generateList } from './objects.ts';

export const POLICY_NAMESPACE = 'policies';
const CLUSTER_GROUP = 'cluster.open-cluster-management.io';
const POLICY_GROUP = 'policy.open-cluster-management.io';
const TRANSITION_TIME = '2026-01-01T00:00:00Z';
const REGION_COUNT = 35;

export const getClusterName = (index: number): string => `site-${index}`;

export function createHubCluster(index: number, region = index % REGION_COUNT): JsonObject {
  const name = getClusterName(index);
  const addOns = ['application-manager', 'config-policy-controller', 'governance-policy-framework', 'work-manager'];
  return createManagedCluster(name, {
    name,
    region: `region-${region}`,
    environment: index % 10 === 0 ? 'staging' : 'production',
    openshiftVersion: `4.${17 + (index % 3)}.${index % 20}`,
    clusterID: `3f2c8d1e-5a67-4b90-8c12-${String(index).padStart(12, '0')}`,
    [`${CLUSTER_GROUP}/clusterset`]: 'default',
    ...Object.fromEntries(addOns.map((addOn) => [`feature.open-cluster-management.io/addon-${addOn}`, 'available'])),
  });
}

/**
 * Returns a cluster's status.
 * @param sequenceNumber Varies `allocatable.cpu`, as an agent's status updates do.
 */
export function createClusterStatus(index: number, sequenceNumber = 0): JsonObject {
  const types = ['HubAcceptedManagedCluster', 'ManagedClusterJoined', 'ManagedClusterConditionAvailable'];
  return {
    allocatable: { cpu: `${24_000 - (sequenceNumber % 1000)}m`, memory: '96Gi', pods: '750' },
    capacity: { cpu: '24', memory: '96Gi', pods: '750' },
    clusterClaims: generateList(12, (claim) => ({
      name: `claim-${claim}.openshift.io`,
      value: `value-${claim}-${index}`,
    })),
    conditions: types.map((type) => ({
      type,
      status: 'True',
      reason: type,
      message: type,
      lastTransitionTime: TRANSITION_TIME,
    })),
    version: { kubernetes: 'v1.32.5' },
  };
}

const createMetadata = (index: number): JsonObject => ({ name: `policy-${index}`, namespace: POLICY_NAMESPACE });

export const SET_BINDING = {
  apiVersion: `${CLUSTER_GROUP}/v1beta2`,
  kind: 'ManagedClusterSetBinding',
  metadata: { name: 'default', namespace: POLICY_NAMESPACE },
  spec: { clusterSet: 'default' },
};

/** Returns a Placement that selects the clusters of `region`: 100 on a hub of 3,500. */
export function createPlacement(index: number, region = index % REGION_COUNT): JsonObject {
  const labelSelector = { matchLabels: { vendor: 'OpenShift', region: `region-${region}` } };
  return {
    apiVersion: `${CLUSTER_GROUP}/v1beta1`,
    kind: 'Placement',
    metadata: createMetadata(index),
    spec: {
      predicates: [{ requiredClusterSelector: { labelSelector } }],
      tolerations: ['unreachable', 'unavailable'].map((key) => ({
        key: `${CLUSTER_GROUP}/${key}`,
        operator: 'Exists',
      })),
    },
  };
}

export function createPlacementBinding(index: number): JsonObject {
  const name = `policy-${index}`;
  return {
    apiVersion: `${POLICY_GROUP}/v1`,
    kind: 'PlacementBinding',
    metadata: createMetadata(index),
    placementRef: { apiGroup: CLUSTER_GROUP, kind: 'Placement', name },
    subjects: [{ apiGroup: POLICY_GROUP, kind: 'Policy', name }],
  };
}

/** Returns a Policy with three object templates, one hub template and two managed cluster templates. */
export function createPolicy(index: number): JsonObject {
  const createObjectTemplate = (kind: string, fields: JsonObject, apiVersion = 'v1'): JsonObject => ({
    complianceType: 'musthave',
    objectDefinition: { apiVersion, kind, metadata: { name: `app-${index}`, namespace: 'shop' }, ...fields },
  });
  const objects = [
    createObjectTemplate('ConfigMap', {
      data: {
        site: `{{hub fromConfigMap "" "sites-${index}" (printf "%s-name" .ManagedClusterName) hub}}`,
        domain: '{{ (lookup "config.openshift.io/v1" "Ingress" "" "cluster").spec.domain }}',
      },
    }),
    createObjectTemplate('Secret', { data: { token: `{{ fromSecret "vault" "app-${index}" "token" }}` } }),
    createObjectTemplate('Service', {
      spec: { selector: { app: 'web' }, ports: [{ name: 'https', port: 443, targetPort: 8443 }] },
    }),
  ];
  const objectDefinition = {
    apiVersion: `${POLICY_GROUP}/v1`,
    kind: 'ConfigurationPolicy',
    metadata: { name: `config-${index}` },
    spec: { remediationAction: 'enforce', severity: 'medium', 'object-templates': objects },
  };
  return {
    apiVersion: `${POLICY_GROUP}/v1`,
    kind: 'Policy',
    metadata: createMetadata(index),
    spec: { disabled: false, remediationAction: 'enforce', 'policy-templates': [{ objectDefinition }] },
  };
}

/** Returns a replicated Policy without its templates: no rule reads them, and the API server would need gigabytes. */
export function createReplicatedPolicy(index: number, clusterIndex: number): JsonObject {
  const name = `${POLICY_NAMESPACE}.policy-${index}`;
  const namespace = getClusterName(clusterIndex);
  const labels = { [`${POLICY_GROUP}/root-policy`]: name, [`${POLICY_GROUP}/cluster-namespace`]: namespace };
  return {
    apiVersion: `${POLICY_GROUP}/v1`,
    kind: 'Policy',
    metadata: { name, namespace, labels },
    spec: { disabled: false, 'policy-templates': [] },
  };
}
