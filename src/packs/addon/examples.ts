import type { JsonObject } from '../../core/json.ts';
import { CLUSTER_MANAGEMENT_ADD_ON, KLUSTERLET_ADDON_CONFIG, MANAGED_CLUSTER_ADD_ON } from '../../kinds/addon.ts';
import { createExampleObject } from '../shared/examples.ts';

export function createExampleAddOn(spec: JsonObject = {}, name = 'search'): JsonObject {
  return createExampleObject(MANAGED_CLUSTER_ADD_ON, { name, namespace: 'east' }, spec);
}

export function createExampleAddOnDefinition(spec: JsonObject = {}): JsonObject {
  return createExampleObject(CLUSTER_MANAGEMENT_ADD_ON, { name: 'search' }, spec);
}

export function createExampleKlusterletConfig(spec: JsonObject = {}, name = 'east'): JsonObject {
  const enabledAgent = { enabled: true };
  const agents = {
    applicationManager: enabledAgent,
    certPolicyController: enabledAgent,
    policyController: enabledAgent,
    searchCollector: enabledAgent,
  };
  return createExampleObject(KLUSTERLET_ADDON_CONFIG, { name, namespace: 'east' }, { ...agents, ...spec });
}
