import type { JsonObject } from '../../core/json.ts';
import { getApiVersion, type Kind } from '../../core/kind.ts';
import type { Scenario } from '../../core/rule.ts';
import { CONTROL_PLANE_SET, HEALTH_CHECK, MACHINE, MACHINE_SET } from '../../kinds/machine-api.ts';
import type { Platform } from './platform.ts';
import { CLUSTER_ID_LABEL, CONTROL_PLANE_TEMPLATE, ROLE_LABEL, TYPE_LABEL } from './template.ts';

function createExampleObject(kind: Kind, metadata: JsonObject, spec: JsonObject): JsonObject {
  return {
    apiVersion: getApiVersion(kind),
    kind: kind.kind,
    metadata: { ...metadata, namespace: 'openshift-machine-api' },
    spec,
  };
}

export function createExampleMachine(spec: JsonObject, metadata: JsonObject = {}): JsonObject {
  return createExampleObject(MACHINE, { name: 'worker-a', ...metadata }, spec);
}

export function createExampleMachineSet(
  spec: JsonObject,
  {
    name = 'worker-a',
    labels = { pool: 'a' },
    matchLabels = labels,
    replicas,
  }: { name?: string; replicas?: number; labels?: JsonObject; matchLabels?: JsonObject } = {},
): JsonObject {
  return createExampleObject(
    MACHINE_SET,
    { name },
    {
      ...(replicas !== undefined && { replicas }),
      selector: { matchLabels },
      template: { metadata: { labels }, spec },
    },
  );
}

export function createExampleControlPlaneSet(spec: JsonObject, failureDomains?: JsonObject): JsonObject {
  const labels = { [CLUSTER_ID_LABEL]: 'demo-x7k2p', [ROLE_LABEL]: 'master', [TYPE_LABEL]: 'master' };
  const template = { metadata: { labels }, ...(failureDomains && { failureDomains }), spec };
  return createExampleObject(
    CONTROL_PLANE_SET,
    { name: 'cluster' },
    {
      selector: { matchLabels: { [ROLE_LABEL]: 'master' } },
      template: { machineType: CONTROL_PLANE_TEMPLATE, [CONTROL_PLANE_TEMPLATE]: template },
    },
  );
}

export function createExampleHealthCheck(spec: JsonObject): JsonObject {
  return createExampleObject(
    HEALTH_CHECK,
    { name: 'workers' },
    { selector: { matchLabels: { [ROLE_LABEL]: 'worker' } }, ...spec },
  );
}

/**
 * Returns a machine spec with the example providerSpec of `platform`, plus `overrides`. An `undefined` override removes
 * the field.
 */
export function createExampleMachineSpec(platform: Platform, overrides: JsonObject = {}): JsonObject {
  const fields = Object.entries({ ...platform.example, ...overrides }).filter(([, value]) => value !== undefined);
  return { providerSpec: { value: Object.fromEntries(fields) } };
}

/** Returns a failing and a passing scenario: two Machines with the `failing` and `passing` providerSpec overrides. */
export function createProviderExamples(
  platform: Platform,
  failing: JsonObject,
  passing: JsonObject = {},
  state?: readonly JsonObject[],
): { failing: Scenario; passing: Scenario } {
  const createScenario = (overrides: JsonObject): Scenario => ({
    object: createExampleMachine(createExampleMachineSpec(platform, overrides)),
    ...(state && { state }),
  });
  return { failing: createScenario(failing), passing: createScenario(passing) };
}

export function createExampleClusterConfig(kind: string, body: JsonObject): JsonObject {
  return { apiVersion: 'config.openshift.io/v1', kind, metadata: { name: 'cluster' }, ...body };
}

export function createExampleInfrastructure(platformStatus: JsonObject): JsonObject {
  return createExampleClusterConfig('Infrastructure', { status: { infrastructureName: 'demo-x7k2p', platformStatus } });
}
