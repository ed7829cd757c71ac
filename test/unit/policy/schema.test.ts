import { expect, test } from 'vitest';
import { createExampleHub } from '../../../src/packs/shared/examples.ts';
import type { JsonObject } from '../../../src/core/json.ts';
import { DISABLE_TEMPLATES } from '../../../src/kinds/policy-template-values.ts';
import { CERTIFICATE_POLICY, PLACEMENT_RULE } from '../../../src/kinds/policy.ts';
import {
  createExampleManagedCluster,
  createExamplePlacement,
  createExampleManifestWork,
} from '../../../src/packs/ocm/examples.ts';
import {
  createGovernanceExample,
  EXAMPLE_OBJECT,
  createExamplePlacementBinding,
  createExampleConfigurationPolicy,
  createExampleOperatorPolicy,
  createExamplePolicy,
} from '../../../src/packs/policy/examples.ts';
import { runPacks } from './support.ts';

const createPolicyWithSpec = (spec: JsonObject) => createExamplePolicy([createExampleConfigurationPolicy(spec)]);
const createObjectTemplates = (overrides: object) => ({
  'object-templates': [{ complianceType: 'musthave', objectDefinition: EXAMPLE_OBJECT, ...overrides }],
});
const withoutNamespace = createObjectTemplates({ objectDefinition: { ...EXAMPLE_OBJECT, metadata: { name: 'web' } } });
const createOperatorPolicy = (overrides: object, spec = {}) =>
  createExamplePolicy([createExampleOperatorPolicy({ subscription: { name: 'quay', ...overrides }, ...spec })]);
const createCertificatePolicy = (spec: object) =>
  createExamplePolicy([createGovernanceExample(CERTIFICATE_POLICY, 'expiry', { spec })]);
const createPlacementRule = (spec: object) => createGovernanceExample(PLACEMENT_RULE, 'stores', { spec });
const valueForValues = { matchExpressions: [{ key: 'env', operator: 'In', value: ['a'] }] };
const badOperator = { matchExpressions: [{ key: 'env', operator: 'in', values: ['a'] }] };
const disableTemplates = (object: JsonObject) => ({
  ...object,
  metadata: { name: 'a', annotations: { [DISABLE_TEMPLATES]: 'true' } },
});

test.each<[string, JsonObject, string[], string?]>([
  ['a severity', createPolicyWithSpec({ severity: 'med' }), ['deny fields T0.spec.severity']],
  [
    'a string for a list',
    createPolicyWithSpec({ namespaceSelector: { include: 'a' } }),
    ['deny fields T0.spec.namespaceSelector.include'],
  ],
  [
    'an interval',
    createPolicyWithSpec({ evaluationInterval: { compliant: '1d' } }),
    ['deny fields T0.spec.evaluationInterval.compliant'],
  ],
  ['a hub template', createPolicyWithSpec({ severity: '{{hub .ManagedClusterName hub}}' }), []],
  [
    'a template for a list',
    createPolicyWithSpec({ namespaceSelector: { include: '{{hub list "a" | toLiteral hub}}' }, ...withoutNamespace }),
    [],
  ],
  [
    'a template that is off',
    createExamplePolicy([disableTemplates(createExampleConfigurationPolicy({ severity: '{{ "low" }}' }))]),
    ['deny fields T0.spec.severity'],
  ],
  ['InformOnly', createPolicyWithSpec({ remediationAction: 'InformOnly' }), []],
  [
    'InformOnly outside a Policy',
    createExampleConfigurationPolicy({ remediationAction: 'InformOnly' }),
    ['deny fields spec.remediationAction'],
  ],
  ['an action that the Policy replaces', createPolicyWithSpec({ remediationAction: 'audit' }), []],
  [
    'a typo',
    createPolicyWithSpec({ severty: 'low' }),
    ['deny template-fields T0.spec.severty'],
    'did you mean "severity"',
  ],
  [
    'a field too deep',
    createPolicyWithSpec(createObjectTemplates({ severity: 'low' })),
    ['deny template-fields T0.spec.object-templates[0].severity'],
    'has it in spec',
  ],
  [
    "a Policy's field",
    createPolicyWithSpec({ disabled: false }),
    ['deny template-fields T0.spec.disabled'],
    'a Policy has it in spec',
  ],
  [
    'a field that may be newer',
    createPolicyWithSpec({ rolloutWindow: 1 }),
    ['warn template-fields T0.spec.rolloutWindow'],
  ],
  [
    'a typo outside a Policy',
    createExampleConfigurationPolicy({ severty: 'low' }),
    ['warn unknown-fields spec.severty'],
  ],
  [
    'a typo in a ManifestWork',
    createExampleManifestWork([createExampleConfigurationPolicy({ severty: 'low' })]),
    ['warn unknown-fields spec.workload.manifests[0].spec.severty'],
  ],
  [
    'no object templates',
    createPolicyWithSpec({ 'object-templates': null }),
    ['deny one-template-source T0.spec.object-templates'],
  ],
  [
    'a selector in use',
    createPolicyWithSpec({ namespaceSelector: badOperator, ...withoutNamespace }),
    ['deny selectors T0.spec.namespaceSelector.matchExpressions[0].operator'],
  ],
  [
    'a selector not in use',
    createPolicyWithSpec({ namespaceSelector: badOperator }),
    ['warn selectors T0.spec.namespaceSelector.matchExpressions[0].operator'],
  ],
  [
    'patterns',
    createPolicyWithSpec({ namespaceSelector: { include: ['a,b', 'a[b', 'x-*', 'a[0-9]'] }, ...withoutNamespace }),
    ['warn selectors T0.spec.namespaceSelector.include[0]', 'deny selectors T0.spec.namespaceSelector.include[1]'],
  ],
  ['no upgradeApproval', createOperatorPolicy({}, { upgradeApproval: null }), ['deny fields T0.spec.upgradeApproval']],
  [
    'installPlanApproval',
    createOperatorPolicy({ installPlanApproval: 'Manual' }),
    ['deny fields T0.spec.subscription.installPlanApproval'],
  ],
  ['a number for a channel', createOperatorPolicy({ channel: 4.14 }), ['deny fields T0.spec.subscription.channel']],
  ['a key that Go reads in any case', createOperatorPolicy({ sourcenamespace: 'a' }), []],
  [
    'a nested subscription',
    createOperatorPolicy({ spec: {} }),
    ['deny operator-subscription T0.spec.subscription.spec'],
  ],
  [
    'two namespaces',
    createOperatorPolicy({ namespace: 'a' }, { operatorGroup: { name: 'a', namespace: 'b' } }),
    ['deny operator-subscription T0.spec.operatorGroup.namespace'],
  ],
  [
    'a templated namespace',
    createOperatorPolicy({ namespace: '{{ "b" }}' }, { operatorGroup: { name: 'a', namespace: 'b' } }),
    [],
  ],
  [
    'a wildcard for a pattern',
    createCertificatePolicy({ allowedSANPattern: '*.example.com' }),
    ['deny certificate-limits T0.spec.allowedSANPattern'],
  ],
  [
    'value for values',
    createPlacementRule({ clusterSelector: valueForValues }),
    [
      'warn unknown-fields spec.clusterSelector.matchExpressions[0].value',
      'deny cluster-selector spec.clusterSelector.matchExpressions[0].values',
    ],
  ],
  [
    'an ignored selector',
    createPlacementRule({ clusters: [{ name: 'a' }], clusterSelector: badOperator }),
    ['warn cluster-selector spec.clusterSelector'],
  ],
  [
    'a selector one level off',
    createPlacementRule({ matchLabels: { a: 'b' } }),
    ['warn unknown-fields spec.matchLabels'],
    'in spec.clusterSelector',
  ],
])('%s', async (_, object, expected, expectedMessage = '') => {
  const { summaries, messages } = await runPacks({
    object,
    state: [createExampleManagedCluster(), createExampleHub('2.15.0')],
  });
  expect(summaries).toEqual(expected);
  expect(messages).toContain(expectedMessage);
});

test("a binding's group must be that of its kind", async () => {
  const placementRef = { apiGroup: PLACEMENT_RULE.group, kind: 'Placement', name: 'stores' };
  expect((await runPacks({ object: { ...createExamplePlacementBinding('web'), placementRef } })).summaries).toContain(
    'deny fields placementRef.apiGroup',
  );
});

test.each<[JsonObject, string]>([
  [{ clusterSelector: { matchLabels: { a: 'b' } } }, 'deny ocm/placement-rule-body spec.clusterSelector'],
  [{ clusterReplicas: 1 }, 'deny ocm/placement-rule-body spec.clusterReplicas'],
  [{ clusterSelector: { matchExpressions: [] } }, 'warn ocm/placement-rule-body spec.clusterSelector'],
  [{ clusterConditions: [{ type: 'a' }] }, 'warn ocm/placement-rule-body spec.clusterConditions'],
  [{ predicates: [{ labelSelector: {} }] }, 'warn ocm/unknown-fields spec.predicates[0].labelSelector'],
])('a Placement with %j is not told to remove it', async (spec, expected) => {
  const { summaries, messages } = await runPacks({ object: createExamplePlacement(spec) });
  expect(summaries.filter((summary) => summary.includes(' spec.cluster') || summary.includes(' spec.pred'))).toEqual([
    expected,
  ]);
  expect(messages).not.toContain('remove');
});
