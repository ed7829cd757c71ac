import type { JsonObject } from '../../core/json.ts';
import { getApiVersion, type Kind } from '../../core/kind.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { CONFIGURATION_POLICY, OPERATOR_POLICY, PLACEMENT_BINDING, POLICY, POLICY_SET } from '../../kinds/policy.ts';

export function createGovernanceExample(kind: Kind, name: string, body: JsonObject): JsonObject {
  return { apiVersion: getApiVersion(kind), kind: kind.kind, metadata: { name, namespace: 'policies' }, ...body };
}

export const EXAMPLE_OBJECT = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'web', namespace: 'shop' } };

/**
 * Returns an example ConfigurationPolicy.
 * @param spec Replaces the default `object-templates` if it has that key or `object-templates-raw`.
 */
export function createExampleConfigurationPolicy(spec: JsonObject = {}, name = 'web-settings'): JsonObject {
  const templates = [{ complianceType: 'musthave', objectDefinition: EXAMPLE_OBJECT }];
  return createGovernanceExample(CONFIGURATION_POLICY, name, {
    spec: { ...(!('object-templates-raw' in spec) && { 'object-templates': templates }), ...spec },
  });
}

export function createExampleOperatorPolicy(spec: JsonObject = {}): JsonObject {
  return createGovernanceExample(OPERATOR_POLICY, 'quay', {
    spec: { complianceType: 'musthave', upgradeApproval: 'None', subscription: { name: 'quay-operator' }, ...spec },
  });
}

export function createExamplePolicy(
  templates = [createExampleConfigurationPolicy()],
  spec: JsonObject = {},
  name = 'web',
): JsonObject {
  const items = templates.map((objectDefinition) => ({ objectDefinition }));
  return createGovernanceExample(POLICY, name, {
    spec: { disabled: false, remediationAction: 'enforce', 'policy-templates': items, ...spec },
  });
}

/** Returns a ConfigurationPolicy whose only object template is `objectDefinition`. */
export function wrapInConfigurationPolicy(objectDefinition: JsonObject, complianceType = 'musthave'): JsonObject {
  return createExampleConfigurationPolicy({ 'object-templates': [{ complianceType, objectDefinition }] });
}

export function wrapInPolicy(objectDefinition: JsonObject, complianceType?: string): JsonObject {
  return createExamplePolicy([wrapInConfigurationPolicy(objectDefinition, complianceType)]);
}

export function createExampleDependency(name: string, kind: Kind = POLICY): JsonObject {
  return { apiVersion: getApiVersion(kind), kind: kind.kind, name, compliance: 'Compliant' };
}

export function createExamplePolicySet(...policies: readonly string[]): JsonObject {
  return createGovernanceExample(POLICY_SET, 'baseline', { spec: { policies } });
}

export function createExamplePlacementBinding(
  name: string,
  { group, kind }: Kind = POLICY,
  placement = 'stores',
): JsonObject {
  return createGovernanceExample(PLACEMENT_BINDING, name, {
    placementRef: { apiGroup: PLACEMENT.group, kind: PLACEMENT.kind, name: placement },
    subjects: [{ apiGroup: group, kind, name }],
  });
}
