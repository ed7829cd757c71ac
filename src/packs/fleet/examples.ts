import type { JsonObject } from '../../core/json.ts';
import { getApiVersion } from '../../core/kind.ts';
import type { Labels } from '../../core/object.ts';
import { CLUSTER_MANAGEMENT_ADD_ON } from '../../kinds/addon.ts';
import { BINDING, CLUSTER, PLACEMENT, SET, SET_LABEL } from '../../kinds/ocm.ts';
import { CONFIGURATION_POLICY, POLICY } from '../../kinds/policy.ts';
import { createExampleObject } from '../shared/examples.ts';

export function createExampleCluster(name: string, labels: Labels): JsonObject {
  return createExampleObject(CLUSTER, { name, labels: { name, [SET_LABEL]: 'stores', ...labels } }, {});
}

export function createExamplePlacement(matchLabels: Labels, spec: JsonObject = {}): JsonObject {
  const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels } } }];
  return createExampleObject(PLACEMENT, { name: 'prod', namespace: 'shop' }, { predicates, ...spec });
}

/** Two clusters, and an add-on that the Placement shop/prod installs. */
export const EXAMPLE_HUB: readonly JsonObject[] = [
  createExampleObject(SET, { name: 'stores' }, {}),
  createExampleObject(BINDING, { name: 'stores', namespace: 'shop' }, { clusterSet: 'stores' }),
  createExampleCluster('east', { env: 'prod', region: 'eu' }),
  createExampleCluster('west', { env: 'prod', region: 'us' }),
  createExampleObject(
    CLUSTER_MANAGEMENT_ADD_ON,
    { name: 'observability' },
    { installStrategy: { type: 'Placements', placements: [{ namespace: 'shop', name: 'prod' }] } },
  ),
];

export function createExamplePolicy(...namespaces: readonly string[]): JsonObject {
  const objects = namespaces.map((name) => ({
    complianceType: 'musthave',
    objectDefinition: { apiVersion: 'v1', kind: 'Namespace', metadata: { name } },
  }));
  const objectDefinition = {
    apiVersion: getApiVersion(CONFIGURATION_POLICY),
    kind: CONFIGURATION_POLICY.kind,
    metadata: { name: 'namespaces' },
    spec: { pruneObjectBehavior: 'DeleteAll', 'object-templates': objects },
  };
  const spec = { disabled: false, remediationAction: 'enforce', 'policy-templates': [{ objectDefinition }] };
  return createExampleObject(POLICY, { name: 'namespaces', namespace: 'shop' }, spec);
}
