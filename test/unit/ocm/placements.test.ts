import { expect, test } from 'vitest';
import { createExampleSetBinding, createExamplePlacement } from '../../../src/packs/ocm/examples.ts';
import { unknownFields } from '../../../src/packs/ocm/unknown-fields.ts';
import { testRule } from '../../../src/testing.ts';
import { runPack } from './fixtures.ts';

const validateSpec = (spec: any, state = [createExampleSetBinding('prod')]) =>
  runPack({ object: createExamplePlacement(spec), state });
const createTolerationSpec = (toleration: object) => ({ tolerations: [toleration] });
const createPrioritizerSpec = (configuration: object) => ({ prioritizerPolicy: { configurations: [configuration] } });
const createGroupStrategySpec = (groupStrategy: object) => ({ decisionStrategy: { groupStrategy } });
const createSelectorSpec = (requiredClusterSelector: object) => ({ predicates: [{ requiredClusterSelector }] });
const noValues = { matchExpressions: [{ key: 'env', operator: 'In' }] };
const SCORE = 'spec.prioritizerPolicy.configurations[0].scoreCoordinate';
const GROUPS = 'spec.decisionStrategy.groupStrategy';
const SELECTOR = 'spec.predicates[0].requiredClusterSelector';

test.each([
  {},
  { numberOfClusters: 0, clusterSets: ['prod'] },
  createTolerationSpec({ operator: 'Exists' }),
  createTolerationSpec({ key: 'gpu' }),
  createPrioritizerSpec({ scoreCoordinate: { builtIn: 'Steady' }, weight: -3 }),
  createPrioritizerSpec({ scoreCoordinate: { builtIn: 'steady' }, weight: 0 }),
  createGroupStrategySpec({ clustersPerDecisionGroup: '25%' }),
  // An empty spec as a Go client serializes it.
  { prioritizerPolicy: { mode: '' }, spreadPolicy: {}, ...createGroupStrategySpec({ clustersPerDecisionGroup: 0 }) },
  createSelectorSpec({ labelSelector: {}, claimSelector: {}, celSelector: {} }),
])('admits %j', async (spec) => expect((await validateSpec(spec)).summaries).toEqual([]));

test.each([
  [createTolerationSpec({}), 'deny placement-tolerations spec.tolerations[0].key'],
  [createTolerationSpec({ operator: 'Exists', value: 'x' }), 'deny placement-tolerations spec.tolerations[0].value'],
  [createTolerationSpec({ key: 'gpu', operator: 'Equals' }), 'deny valid-fields spec.tolerations[0].operator'],
  [{ numberOfClusters: -1 }, 'deny valid-fields spec.numberOfClusters'],
  [{ prioritizerPolicy: { mode: 'exact' } }, 'deny valid-fields spec.prioritizerPolicy.mode'],
  [{ sortBy: 'Age' }, 'warn valid-fields spec.sortBy'],
  [createPrioritizerSpec({ weight: 1 }), `deny placement-prioritizers ${SCORE}`],
  [createPrioritizerSpec({ scoreCoordinate: { type: 'AddOn' } }), `deny placement-prioritizers ${SCORE}.addOn`],
  [createPrioritizerSpec({ scoreCoordinate: { builtIn: 'steady' } }), `deny placement-prioritizers ${SCORE}.builtIn`],
  [createPrioritizerSpec({ scoreCoordinate: { builtIn: 'Cheapest' } }), `warn placement-prioritizers ${SCORE}.builtIn`],
  [createGroupStrategySpec({ clustersPerDecisionGroup: '5' }), `deny valid-fields ${GROUPS}.clustersPerDecisionGroup`],
  [
    createGroupStrategySpec({
      decisionGroups: [{ groupName: 'canary', groupClusterSelector: { labelSelector: noValues } }],
    }),
    `deny placement-selectors ${GROUPS}.decisionGroups[0].groupClusterSelector.labelSelector.matchExpressions[0].values`,
  ],
  [
    createSelectorSpec({ claimSelector: noValues }),
    `deny placement-selectors ${SELECTOR}.claimSelector.matchExpressions[0].values`,
  ],
  [
    createSelectorSpec({ claimSelector: { matchLabels: { env: 'prod' } } }),
    `warn unknown-fields ${SELECTOR}.claimSelector.matchLabels`,
  ],
  [{ clusterSets: ['prod', 'staging'] }, 'warn placement-bindings spec.clusterSets[1]'],
])('reports %j', async (spec, expected) => expect((await validateSpec(spec)).summaries).toEqual([expected]));

test('does not count a binding in another namespace', async () => {
  const otherNamespaceBinding = { ...createExampleSetBinding('prod'), metadata: { name: 'prod', namespace: 'lab' } };
  expect((await validateSpec({}, [otherNamespaceBinding])).summaries).toEqual([
    'warn placement-bindings metadata.namespace',
  ]);
});

test('suggests the correct path for an under-indented selector', async () => {
  const object = createExamplePlacement({ predicates: [{ labelSelector: { matchLabels: { env: 'prod' } } }] });
  const { findings } = await testRule(unknownFields, { object });
  expect(findings).toMatchObject([
    { message: 'unknown key; move it to spec.predicates[0].requiredClusterSelector.labelSelector' },
  ]);
});
