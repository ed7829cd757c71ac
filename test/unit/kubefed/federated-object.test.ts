import { describe, expect, test } from 'vitest';
import {
  createExampleKubeFedCluster,
  createExampleFederatedObject,
  createExampleSchedule,
  createExampleTypeConfig,
  NAMESPACE_FEDERATION_STATE,
} from '../../../src/packs/kubefed/examples.ts';
import { mergeMetadata, moveToNamespace, runPack, toLegacyApiGroup } from './fixtures.ts';

const state = [
  ...NAMESPACE_FEDERATION_STATE,
  createExampleTypeConfig('Secret'),
  createExampleFederatedObject('Namespace', {}, 'shop'),
  createExampleKubeFedCluster(),
  ...moveToNamespace('lab', mergeMetadata(createExampleKubeFedCluster(), { name: 'west' })),
];
const createScenario = (spec: Record<string, unknown>) => ({
  object: createExampleFederatedObject('Secret', spec),
  state,
});
const createOverrideScenario = (...clusterOverrides: object[]) =>
  createScenario({ overrides: [{ clusterName: 'east', clusterOverrides }] });

describe('override paths', () => {
  const DENIED = ['deny override-paths spec.overrides[0].clusterOverrides[0].path'];

  test.each(['', '/apiVersion', '/metadata/labels', '/metadata/labels/a.io~1b', '/data/a~0b', '/a/-', '/spec/kind'])(
    '%j is admitted',
    async (path) => expect((await runPack(createOverrideScenario({ path }))).summaries).toEqual([]),
  );

  test.each([
    ['/kind', 'Forbidden'],
    ['/metadata/name', 'Forbidden'],
    ['/metadata/generateName', 'Forbidden'],
    ['/metadata/namespace', 'Forbidden'],
    ['spec.containers[0].image', '"/spec/containers/0/image"'],
    ['$.spec.replicas', '"/spec/replicas"'],
    ['data/tls.crt', '"/data/tls.crt"'],
    ['/data/a~b', '"~0"'],
    ['/metadata/annotations/example.com/team', '"/metadata/annotations/example.com~1team"'],
  ])('%j is denied with a message that contains %s', async (path, text) => {
    expect((await runPack(createOverrideScenario({ path }))).summaries).toEqual(DENIED);
    expect((await runPack(createOverrideScenario({ path }))).messages).toContain(text);
  });

  test('the whole object cannot be removed', async () => {
    expect((await runPack(createOverrideScenario({ op: 'remove', path: '' }))).summaries).toEqual(DENIED);
  });

  test('are validated in kubefed.k8s.io, and ratcheted in a stored object', async () => {
    const { object } = createOverrideScenario({ path: 'data' });
    expect((await runPack({ object: toLegacyApiGroup(object), state: state.map(toLegacyApiGroup) })).summaries).toEqual(
      DENIED,
    );
    const relabeled = mergeMetadata(object, { labels: { a: 'b' } });
    expect((await runPack({ oldObject: object, object: relabeled, state })).summaries).toEqual([
      DENIED[0]!.replace('deny', 'warn'),
    ]);
  });
});

test.each([
  [[{ path: '/a' }, { op: 'remove', path: '/a' }], 'deny unique-overrides', '[1].path'],
  [[{ op: 'move', path: '/a' }], 'deny federated-shape', '[0].op'],
  [[{ value: 1 }], 'deny federated-shape', '[0].path'],
])('clusterOverrides %j', async (list, severityAndRule, field) => {
  expect((await runPack(createOverrideScenario(...list))).summaries).toEqual([
    `${severityAndRule} spec.overrides[0].clusterOverrides${field}`,
  ]);
});

const east = { clusterName: 'east', clusterOverrides: [{ path: '/a' }] };
const invalidSelector = { matchExpressions: [{ key: 'zone', operator: 'In' }] };
const VALUES = 'spec.placement.clusterSelector.matchExpressions[0].values';
const SHADOWED = 'warn shadowed-selector spec.placement.clusterSelector';

test.each([
  [{ overrides: [east, east] }, ['deny unique-overrides spec.overrides[1].clusterName']],
  [{ overrides: [{}] }, ['warn unique-overrides spec.overrides[0].clusterName']],
  [
    { overrides: [{}, { clusterName: '' }] },
    ['warn unique-overrides spec.overrides[0].clusterName', 'deny unique-overrides spec.overrides[1].clusterName'],
  ],
  [{ overrides: [east, { ...east, clusterName: 'west' }] }, ['warn joined-clusters spec.overrides[1].clusterName']],
  [{ overrides: ['east'] }, ['deny federated-shape spec.overrides[0]']],
  [{ placement: { clusters: [{ name: 'west' }] } }, ['warn joined-clusters spec.placement.clusters[0].name']],
  [{ placement: { clusters: null, clusterSelector: {} } }, []],
  [{ placement: { clusters: [], clusterSelector: {} } }, [SHADOWED]],
  [{ placement: { clusterSelector: invalidSelector } }, [`deny cluster-selector ${VALUES}`]],
  [{ placement: { clusters: [], clusterSelector: invalidSelector } }, [`warn cluster-selector ${VALUES}`, SHADOWED]],
  [{ placement: { clusterNames: ['east'] } }, ['warn unknown-fields spec.placement.clusterNames']],
  [{ template: { metadata: { annotations: {}, finalizers: [], labels: { a: 'b' } } } }, []],
  [
    { template: { metadata: { finalizers: ['a.io/b'] } } },
    ['warn template-metadata spec.template.metadata.finalizers'],
  ],
  [{ template: { spec: { template: { metadata: { annotations: { a: 'b' } } } } } }, []],
])('spec %j', async (spec, expected) => {
  expect((await runPack(createScenario(spec))).summaries).toEqual(expected);
});

test('suggests the closest name for a misspelled cluster', async () => {
  expect((await runPack(createScenario({ placement: { clusters: [{ name: 'eats' }] } }))).messages).toContain(
    'did you mean "east"?',
  );
});

test.each([
  { template: 'hunter2' },
  { template: { metadata: { annotations: { password: 'hunter2' } } } },
  { overrides: [{ clusterName: 'east', clusterOverrides: [{ path: 'data', value: 'hunter2' }] }] },
  { overrides: [{ clusterName: 'east', clusterOverrides: ['hunter2'] }] },
])('omits the values of %j from messages', async (spec) => {
  const text = (await runPack(createScenario(spec))).messages;
  expect(text).not.toBe('');
  expect(text).not.toContain('hunter2');
});

test.each([
  [{ totalReplicas: 0, targetKind: 'FederatedReplicaSet' }, []],
  [{ totalReplicas: -1 }, ['deny schedule-shape spec.totalReplicas']],
  [{ targetKind: 'FederatedReplicaset' }, ['deny schedule-shape spec.targetKind']],
  [{ clusters: { east: { weight: -1 } } }, ['deny schedule-shape spec.clusters.east.weight']],
  [{ clusters: { east: { weight: 1, minReplicas: -1 } } }, ['deny schedule-shape spec.clusters.east.minReplicas']],
  [{ clusters: { east: { weight: 1, maxReplicas: -1 } } }, ['deny schedule-shape spec.clusters.east.maxReplicas']],
  [{ clusters: { east: { minReplicas: 1, maxReplicas: 0 } } }, ['deny schedule-bounds spec.clusters.east.minReplicas']],
  [{ clusters: { east: { minReplicas: 2, maxReplicas: 2 } } }, []],
  [{ clusters: { east: { weight: 0 } } }, []],
  [{ clusters: { east: { minReplicas: 2 } } }, ['warn schedule-weights spec.clusters.east.weight']],
  [{ clusters: { east: { weight: 1 }, '*': { minReplicas: 1 } } }, []],
  [{ clusters: { '*': { maxReplicas: 4 } } }, ['warn schedule-weights spec.clusters[*].weight']],
  [{ clusters: { west: { weight: 1 } } }, ['warn joined-clusters spec.clusters.west']],
])('ReplicaSchedulingPreference %j', async (spec, expected) => {
  expect((await runPack({ object: createExampleSchedule(spec), state })).summaries).toEqual(expected);
});
