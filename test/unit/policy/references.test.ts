import { describe, expect, test } from 'vitest';
import type { JsonObject } from '../../../src/core/json.ts';
import { PLACEMENT } from '../../../src/kinds/ocm.ts';
import { ROOT_POLICY_LABEL } from '../../../src/kinds/policy-copies.ts';
import { CONFIGURATION_POLICY, PLACEMENT_RULE, POLICY_SET } from '../../../src/kinds/policy.ts';
import { createExampleManagedCluster } from '../../../src/packs/ocm/examples.ts';
import {
  createGovernanceExample,
  createExamplePlacementBinding,
  createExampleConfigurationPolicy,
  createExampleDependency,
  createExamplePolicy,
  createExamplePolicySet,
} from '../../../src/packs/policy/examples.ts';
import { runPacks } from './support.ts';

const createNamedPolicy = (name: string, namespace = 'policies', labels = {}) => ({
  ...createExamplePolicy([createExampleConfigurationPolicy({}, `${name}-settings`)]),
  metadata: { name, namespace, labels },
});
const STATE = [
  createNamedPolicy('base'),
  createNamedPolicy('far', 'other'),
  createNamedPolicy('copy', 'policies', { [ROOT_POLICY_LABEL]: 'a.copy' }),
  createExamplePolicySet('base'),
  createGovernanceExample(PLACEMENT, 'stores', { spec: {} }),
];
const createDependentPolicy = (...dependencies: object[]) => createExamplePolicy(undefined, { dependencies });
const createDependency = createExampleDependency;
const FIRST = 'spec.dependencies[0]';
const ruleRef = { apiGroup: PLACEMENT_RULE.group, kind: PLACEMENT_RULE.kind, name: 'stores' };

test.each<[string, JsonObject, string[], string?]>([
  [
    'dependencies that exist',
    createDependentPolicy(
      createDependency('base'),
      createDependency('other.far'),
      { ...createDependency('far'), namespace: 'other' },
      createDependency('baseline', POLICY_SET),
      createDependency('far-settings', CONFIGURATION_POLICY),
    ),
    [],
  ],
  [
    'a mistyped Policy',
    createDependentPolicy(createDependency('bsae')),
    [`warn dependencies-exist ${FIRST}.name`],
    'did you mean "base"',
  ],
  [
    'a Policy of another namespace',
    createDependentPolicy(createDependency('far')),
    [`warn dependencies-exist ${FIRST}.name`],
  ],
  [
    'a copy is not in the state',
    createDependentPolicy(createDependency('copy')),
    [`warn dependencies-exist ${FIRST}.name`],
  ],
  [
    'a mistyped template',
    createDependentPolicy(createDependency('base-setings', CONFIGURATION_POLICY)),
    [`warn dependencies-exist ${FIRST}.name`],
    'did you mean "base-settings"',
  ],
  ["another project's Policy", createDependentPolicy({ ...createDependency('x'), apiVersion: 'kyverno.io/v1' }), []],
  [
    'a wrong version',
    createDependentPolicy({ ...createDependency('baseline'), kind: 'PolicySet' }),
    [`deny dependencies ${FIRST}.apiVersion`],
  ],
  [
    'a wrong group',
    createDependentPolicy({ ...createDependency('base'), apiVersion: 'apps.open-cluster-management.io/v1' }),
    [`deny dependencies ${FIRST}.apiVersion`],
  ],
  [
    "a template's namespace",
    createDependentPolicy({ ...createDependency('base-settings', CONFIGURATION_POLICY), namespace: 'a' }),
    [`deny dependencies ${FIRST}.namespace`],
  ],
  [
    'its own template',
    createDependentPolicy(createDependency('web-settings', CONFIGURATION_POLICY)),
    [`deny dependencies ${FIRST}.name`],
  ],
  [
    'a PlacementRule with the name of a Placement',
    { ...createExamplePlacementBinding('base'), placementRef: ruleRef },
    ['warn binding-placement placementRef.name'],
  ],
  [
    'a set with the name of a Policy',
    createExamplePlacementBinding('base', POLICY_SET),
    ['warn binding-subjects subjects[0].name'],
  ],
  [
    'an exclusion of a non-member',
    {
      ...createExamplePolicySet(),
      spec: { policies: ['base'], exclusions: [{ policyName: 'bass', clusterNames: ['a'] }] },
    },
    ['warn set-policies spec.exclusions[0].policyName', 'warn set-is-bound metadata.name'],
  ],
])('%s', async (_, object, expected, expectedMessage = '') => {
  const { summaries, messages } = await runPacks({ object, state: STATE });
  expect(summaries).toEqual(expected);
  expect(messages).toContain(expectedMessage);
});

test('a template may depend on a sibling, but may not contradict its Policy', async () => {
  const templates = [
    { objectDefinition: createExampleConfigurationPolicy({}, 'a') },
    {
      objectDefinition: createExampleConfigurationPolicy({}, 'b'),
      extraDependencies: [
        createDependency('a', CONFIGURATION_POLICY),
        { ...createDependency('base'), compliance: 'NonCompliant' },
      ],
    },
  ];
  const { summaries } = await runPacks({
    object: createExamplePolicy([], { dependencies: [createDependency('base')], 'policy-templates': templates }),
    state: STATE,
  });
  expect(summaries).toEqual(['deny dependencies spec.policy-templates[1].extraDependencies[1].compliance']);
});

describe('a template name in two Policies', () => {
  const otherPolicy = createExamplePolicy(undefined, {}, 'db');
  const moveToOtherNamespace = (object: JsonObject) => ({
    ...object,
    metadata: { ...(object.metadata as object), namespace: 'other' },
  });
  const createPlacementRule = (name: string, matchLabels: object) =>
    createGovernanceExample(PLACEMENT_RULE, name, { spec: { clusterSelector: { matchLabels } } });
  const createRuleBinding = (name: string, rule: string) => ({
    ...createExamplePlacementBinding(name),
    placementRef: { ...ruleRef, name: rule },
  });
  const fleet = [
    createExampleManagedCluster({}, { env: 'prod', tier: 'store' }, 'east'),
    createExampleManagedCluster({}, { env: 'test' }, 'west'),
    createPlacementRule('prod', { env: 'prod' }),
    createRuleBinding('web', 'prod'),
  ];

  test.each<[string, boolean, JsonObject[]]>([
    [
      'through a set',
      true,
      [
        otherPolicy,
        createExamplePolicySet('db'),
        createExamplePlacementBinding('baseline', POLICY_SET),
        createExamplePlacementBinding('web'),
      ],
    ],
    ['when the other is not bound', false, [otherPolicy, createExamplePlacementBinding('web')]],
    [
      'when the other is disabled',
      false,
      [
        createExamplePolicy(undefined, { disabled: true }, 'db'),
        createExamplePlacementBinding('db'),
        createExamplePlacementBinding('web'),
      ],
    ],
    [
      'when its binding only overrides',
      false,
      [
        otherPolicy,
        { ...createExamplePlacementBinding('db'), subFilter: 'restricted' },
        createExamplePlacementBinding('web'),
      ],
    ],
    [
      'from another namespace',
      true,
      [
        ...fleet,
        ...[otherPolicy, createPlacementRule('stores', { tier: 'store' }), createRuleBinding('db', 'stores')].map(
          moveToOtherNamespace,
        ),
      ],
    ],
    [
      'on other clusters',
      false,
      [...fleet, otherPolicy, createPlacementRule('test', { env: 'test' }), createRuleBinding('db', 'test')],
    ],
  ])('%s: %s', async (_, warns, state) => {
    const { summaries } = await runPacks({ object: createExamplePolicy(), state });
    expect(summaries).toEqual(warns ? ['warn shared-template-names T0.metadata.name'] : []);
  });
});
