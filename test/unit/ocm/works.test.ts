import { describe, expect, test } from 'vitest';
import type { Scenario } from '../../../src/core/rule.ts';
import {
  createExampleManagedCluster,
  createExampleManifest,
  createExamplePlacement,
  createExampleManifestWork,
} from '../../../src/packs/ocm/examples.ts';
import { ocmPack } from '../../../src/packs/ocm/index.ts';
import { createPackTester } from '../../support/pack-tester.ts';
import { isAllowed } from './fixtures.ts';

const state = [createExampleManagedCluster(), createExamplePlacement({})];
const runPack = createPackTester(ocmPack.create(), { state });
const runPackWithLimit = (manifestLimit: number, scenario: Scenario) =>
  createPackTester(ocmPack.create({ manifestLimit }), { state })(scenario);
const [a, b] = [createExampleManifest('a'), createExampleManifest('b')];
const createManifestWithData = (text: string) => ({ ...a, data: { text } });
const createWork = (manifests: any) => createExampleManifestWork(manifests);
const createReplicaSet = (manifests: any) => ({
  apiVersion: 'work.open-cluster-management.io/v1alpha1',
  kind: 'ManifestWorkReplicaSet',
  metadata: { name: 'web', namespace: 'shop' },
  spec: { placementRefs: [{ name: 'web' }], manifestWorkTemplate: createWork(manifests).spec },
});

describe.each([
  ['spec.workload.manifests', createWork],
  ['spec.manifestWorkTemplate.workload.manifests', createReplicaSet],
])('%s', (at, createObject) => {
  test.each([
    ['distinct objects', [a, b, { ...a, kind: 'Secret' }, { ...a, metadata: { name: 'a' } }], []],
    ['one kind in two groups', [a, { ...a, apiVersion: 'example.com/v1' }], []],
    ['none', undefined, [`deny work-not-empty ${at}`]],
    ['no list', 'a', [`deny valid-fields ${at}`]],
    ['no name', [{ ...a, metadata: {} }], [`deny manifest-identity ${at}[0].metadata.name`]],
    ['no kind', [{ ...a, kind: '' }], [`deny manifest-identity ${at}[0].kind`]],
    [
      'a name and a generateName',
      [{ ...a, metadata: { name: 'a', generateName: 'a-' } }],
      [`deny manifest-identity ${at}[0].metadata.generateName`],
    ],
    ['one object twice', [a, b, createManifestWithData('x')], [`deny unique-manifests ${at}[2]`]],
    [
      'one object in two versions, one of them twice',
      [a, { ...a, apiVersion: 'v2' }, { ...a, apiVersion: 'v2' }],
      [`warn unique-manifests ${at}[1]`, `deny unique-manifests ${at}[2]`],
    ],
    ['manifests above the size limit', [createManifestWithData('x'.repeat(512_000))], [`deny work-size ${at}`]],
  ])('with %s', async (_, manifests, expected) =>
    expect((await runPack({ object: createObject(manifests) })).summaries).toEqual(expected),
  );
});

test('counts bytes as OCM does', async () => {
  // 100 bytes of JSON around the text, and a tag and a length of 1 byte each.
  const validateWithLimit = (text: string, manifestLimit: number) =>
    runPackWithLimit(manifestLimit, { object: createWork([createManifestWithData(text)]) });
  expect(isAllowed(await validateWithLimit('', 102))).toBe(true);
  expect((await validateWithLimit('', 101)).messages).toContain('take 102 bytes');
  expect((await validateWithLimit('é', 1)).messages).toContain('take 104 bytes');
  expect((await validateWithLimit('<&>', 1)).messages).toContain('take 120 bytes');
  expect((await validateWithLimit('x'.repeat(28), 1)).messages).toContain('take 131 bytes');
});

test('allows an oversized stored work to shrink or keep its size, but not to grow', async () => {
  const [small, stored, large] = [200, 300, 400].map((length) =>
    createWork([createManifestWithData('x'.repeat(length))]),
  );
  const isUpdateAllowed = async (object: any) => isAllowed(await runPackWithLimit(100, { object, oldObject: stored }));
  expect([await isUpdateAllowed(small), await isUpdateAllowed({ ...stored }), await isUpdateAllowed(large)]).toEqual([
    true,
    true,
    false,
  ]);
});

test('ratchets a stored duplicate whose index changes, but not an additional duplicate', async () => {
  const oldObject = createWork([a, a]);
  expect(isAllowed(await runPack({ object: createWork([b, a, a]), oldObject }))).toBe(true);
  expect(isAllowed(await runPack({ object: createWork([a, a, a]), oldObject }))).toBe(false);
});

test('omits manifest content from messages', async () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'hunter2' }, stringData: { key: 'hunter2' } };
  const object = createWork([secret, secret, 'hunter2', { ...secret, metadata: 'hunter2' }]);
  const { summaries, messages } = await runPackWithLimit(1, { object });
  expect(summaries).toHaveLength(4);
  expect(messages).not.toContain('hunter2');
});

test('requires a service account in an executor, and only warns about an update strategy that may be newer', async () => {
  const object = createExampleManifestWork([a], {
    executor: { subject: { type: 'ServiceAccount' } },
    manifestConfigs: [
      {
        resourceIdentifier: { resource: 'configmaps', namespace: 'shop', name: 'a' },
        updateStrategy: { type: 'Merge' },
      },
    ],
  });
  expect((await runPack({ object })).summaries).toEqual([
    'deny valid-fields spec.executor.subject.serviceAccount',
    'warn valid-fields spec.manifestConfigs[0].updateStrategy.type',
  ]);
});

const createManifest = (apiVersion: string, kind: string, name: string, namespace?: string) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
});
const job = createManifest('batch/v1', 'Job', 'seed', 'shop');

describe('an identifier', () => {
  const manifests = [
    a,
    createManifest('networking.k8s.io/v1', 'Ingress', 'web', 'shop'),
    createManifest('networking.k8s.io/v1', 'NetworkPolicy', 'web', 'shop'),
    createManifest('v1', 'Endpoints', 'web', 'shop'),
    createManifest('v1', 'Namespace', 'shop', 'stray'),
    createManifest('k8s.cni.cncf.io/v1', 'NetworkAttachmentDefinition', 'vlan', 'shop'),
  ];

  test.each([
    ['', 'configmaps', 'shop', 'a', undefined],
    ['networking.k8s.io', 'ingresses', 'shop', 'web', undefined],
    ['networking.k8s.io', 'networkpolicies', 'shop', 'web', undefined],
    ['', 'endpoints', 'shop', 'web', undefined],
    ['', 'namespaces', '', 'shop', undefined],
    ['k8s.cni.cncf.io', 'network-attachment-definitions', 'shop', 'vlan', undefined],
    ['k8s.cni.cncf.io', 'networkattachmentdefinition', 'shop', 'vlan', 'resource'],
    ['networking.k8s.io', 'ingress', 'shop', 'web', 'resource'],
    ['', 'ConfigMap', 'shop', 'a', 'resource'],
    ['', 'secrets', 'shop', 'a', 'resource'],
    ['', 'configmaps', '', 'a', 'namespace'],
    ['', 'namespaces', 'stray', 'shop', 'namespace'],
    ['', 'configmaps', 'shop', 'b', 'name'],
    ['v1', 'configmaps', 'shop', 'a', 'group'],
  ])('%j %s %s/%s has the mismatched field: %s', async (group, resource, namespace, name, field) => {
    const identifier = { group, resource, namespace, name };
    const deleteOption = {
      propagationPolicy: 'SelectivelyOrphan',
      selectivelyOrphans: { orphaningRules: [identifier] },
    };
    const { summaries } = await runPack({
      object: createExampleManifestWork(manifests, {
        manifestConfigs: [{ resourceIdentifier: identifier }],
        deleteOption,
      }),
    });
    expect(summaries).toEqual(
      field
        ? [
            `warn manifest-configs spec.manifestConfigs[0].resourceIdentifier.${field}`,
            `warn orphaning-rules spec.deleteOption.selectivelyOrphans.orphaningRules[0].${field}`,
          ]
        : [],
    );
  });

  test('may have a wildcard in a config, but not in an orphaning rule', async () => {
    const identifier = { resource: 'configmaps', namespace: 'sh*', name: '*' };
    const deleteOption = {
      propagationPolicy: 'SelectivelyOrphan',
      selectivelyOrphans: { orphaningRules: [identifier] },
    };
    const { summaries } = await runPack({
      object: createExampleManifestWork([a], { manifestConfigs: [{ resourceIdentifier: identifier }], deleteOption }),
    });
    expect(summaries).toEqual([
      'warn orphaning-rules spec.deleteOption.selectivelyOrphans.orphaningRules[0].namespace',
    ]);
  });

  test('orphans nothing under the default policy', async () => {
    const orphaningRules = [{ resource: 'configmaps', namespace: 'shop', name: 'a' }];
    const { summaries } = await runPack({
      object: createExampleManifestWork([a], { deleteOption: { selectivelyOrphans: { orphaningRules } } }),
    });
    expect(summaries).toEqual(['warn orphaning-rules spec.deleteOption.selectivelyOrphans.orphaningRules']);
  });
});

describe('a Job', () => {
  const createConfiguredWork = (config: object) =>
    createExampleManifestWork([job], {
      manifestConfigs: [
        { resourceIdentifier: { group: 'batch', resource: 'jobs', namespace: 'shop', name: '*' }, ...config },
      ],
    });
  const addOnMetadata = {
    name: 'hook',
    namespace: 'east',
    labels: { 'open-cluster-management.io/addon-name': 'search' },
  };

  test.each([
    ['in a replica set', createReplicaSet([job]), ['warn job-update spec.manifestWorkTemplate.workload.manifests[0]']],
    [
      'under Update',
      createConfiguredWork({ updateStrategy: { type: 'Update' } }),
      ['warn job-update spec.workload.manifests[0]'],
    ],
    ['under ServerSideApply', createConfiguredWork({ updateStrategy: { type: 'ServerSideApply' } }), []],
    [
      'that completes',
      createConfiguredWork({ conditionRules: [{ type: 'WellKnownConditions', condition: 'Complete' }] }),
      [],
    ],
    ['with its own selector', createWork([{ ...job, spec: { manualSelector: true } }]), []],
    ["that an add-on's manager wrote", { ...createWork([job]), metadata: addOnMetadata }, []],
  ])('%s', async (_, object, expected) => expect((await runPack({ object })).summaries).toEqual(expected));
});

test.each([
  [58, true],
  [59, false],
])('a replica set in "shop" with a name of %i characters is allowed: %s', async (length, expected) => {
  const metadata = { name: 'w'.repeat(length), namespace: 'shop' };
  expect(isAllowed(await runPack({ object: { ...createReplicaSet([a]), metadata } }))).toBe(expected);
});
