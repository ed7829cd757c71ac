import { describe, expect, test } from 'vitest';
import { NO_STATE, StaticState } from '../../../src/cluster/static-state.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import {
  createExampleConfig,
  createExampleFederatedObject,
  createExampleTypeConfig,
} from '../../../src/packs/kubefed/examples.ts';
import { markDeleting, mergeMetadata, moveToNamespace, pack, runPack, toLegacyApiGroup } from './fixtures.ts';

const object = createExampleFederatedObject('Secret', { placement: { clusterSelector: {} } });
const clusterWide = createExampleConfig();
const namespaced = createExampleConfig({ scope: 'Namespaced' });
const enabledType = createExampleTypeConfig('Namespace');
const disabledType = createExampleTypeConfig('Namespace', { propagation: 'Disabled' });
const secrets = createExampleTypeConfig('Secret');
const shop = createExampleFederatedObject('Namespace', {}, 'shop');

const DENIED = ['deny namespace-federation spec'];
const WARNED = ['warn namespace-federation spec'];

describe('finding the control plane', () => {
  const cases: [string, object[], string[]][] = [
    ['enabled', [clusterWide, secrets, enabledType], []],
    ['absent', [clusterWide, secrets], DENIED],
    ['disabled', [clusterWide, secrets, disabledType], DENIED],
    ['being deleted', [clusterWide, secrets, markDeleting(enabledType)], DENIED],
    ['enabled only in another namespace', [clusterWide, secrets, ...moveToNamespace('lab', enabledType)], DENIED],
    [
      'the control plane in the object namespace takes precedence',
      [clusterWide, enabledType, ...moveToNamespace('shop', namespaced, secrets)],
      DENIED,
    ],
    [
      'the control plane in the object namespace suffices',
      [clusterWide, disabledType, ...moveToNamespace('shop', namespaced, secrets, enabledType)],
      [],
    ],
    [
      'disabled in the control plane of the object namespace',
      moveToNamespace('shop', namespaced, secrets, disabledType),
      WARNED,
    ],
    [
      'being deleted in the control plane of the object namespace',
      moveToNamespace('shop', namespaced, secrets, markDeleting(disabledType)),
      DENIED,
    ],
    [
      'a Namespaced control plane only in another namespace',
      moveToNamespace('lab', namespaced, secrets, enabledType),
      DENIED,
    ],
    ['no config, enabled somewhere', [disabledType, secrets, ...moveToNamespace('lab', enabledType)], []],
    ['no config, enabled nowhere', [disabledType, secrets], DENIED],
    ['a stored empty scope', [createExampleConfig({ scope: '' }), secrets, enabledType], []],
    [
      'a config with a name that the controller ignores',
      [clusterWide, secrets, enabledType, ...moveToNamespace('shop', mergeMetadata(namespaced, { name: 'x' }))],
      [],
    ],
    [
      'two Cluster control planes',
      [clusterWide, disabledType, ...moveToNamespace('lab', clusterWide, secrets, enabledType)],
      [],
    ],
  ];

  test.each(cases)('%s', async (_name, objects, expected) => {
    const state: any[] = [...objects, shop];
    expect((await runPack({ object, state })).summaries).toEqual(expected);
    expect((await runPack({ object: toLegacyApiGroup(object), state: state.map(toLegacyApiGroup) })).summaries).toEqual(
      expected,
    );
  });

  test('one family of API groups does not serve another', async () => {
    expect((await runPack({ object, state: [secrets, toLegacyApiGroup(enabledType)] })).summaries).toEqual(DENIED);
  });

  test("federation v2's type configs use the boolean propagationEnabled", async () => {
    const createTypeConfig = (name: string, kind: string, propagationEnabled: boolean) => ({
      apiVersion: 'core.federation.k8s.io/v1alpha1',
      kind: 'FederatedTypeConfig',
      metadata: { name, namespace: 'federation-system' },
      spec: {
        propagationEnabled,
        namespaced: name !== 'namespaces',
        federatedType: { group: 'types.federation.k8s.io', kind },
      },
    });
    const spec = { overrides: [{ clusterName: 'east', clusterOverrides: [{ path: 'data' }] }] };
    const createScenario = (enabled: boolean) => ({
      object: { ...object, apiVersion: 'types.federation.k8s.io/v1alpha1', spec },
      state: [
        createTypeConfig('secrets', 'FederatedSecret', true),
        createTypeConfig('namespaces', 'FederatedNamespace', enabled),
      ],
    });
    expect((await runPack(createScenario(true))).summaries).toEqual([]);
    expect((await runPack(createScenario(false))).summaries).toEqual(DENIED);
    expect((await runPack(createScenario(false))).messages).toContain(`'{"spec":{"propagationEnabled":true}}'`);
  });

  test('a group from federatedGroups belongs to the kubefed.io control plane', async () => {
    const scenario = { object: { ...object, apiVersion: 'types.example.com/v1' }, state: [clusterWide, secrets, shop] };
    expect((await runPack(scenario)).summaries).toEqual([...DENIED, 'warn type-enabled kind']);
    expect((await runPack(scenario)).messages).toContain(
      'kubefedctl enable Secret --federated-group types.example.com',
    );
  });
});

describe('while namespace federation is disabled', () => {
  const state = [clusterWide, secrets, disabledType, shop];

  test('a spec change is denied, and any other update causes a warning', async () => {
    const changed = createExampleFederatedObject('Secret', { placement: {} });
    expect((await runPack({ oldObject: object, object: changed, state })).summaries).toEqual(DENIED);
    expect(
      (await runPack({ oldObject: object, object: mergeMetadata(object, { labels: { a: 'b' } }), state })).summaries,
    ).toEqual(WARNED);
    expect((await runPack({ oldObject: object, state })).summaries).toEqual([]);
  });

  test('a FederatedNamespace is denied too', async () => {
    expect((await runPack({ object: { ...shop, spec: {} }, state })).summaries).toEqual(DENIED);
  });

  test.each([[''], ['shop']])('a cluster-scoped object with namespace %j is admitted', async (namespace) => {
    const type = createExampleTypeConfig('PersistentVolume', { targetType: { scope: 'Cluster' } });
    const volume = mergeMetadata({ ...object, kind: 'FederatedPersistentVolume' }, { namespace });
    expect((await runPack({ object: volume, state: [...state, type] })).summaries).toEqual([]);
  });

  test('the denial includes the command that enables it', async () => {
    expect((await runPack({ object, state: [clusterWide, secrets] })).messages).toContain(
      'run: kubefedctl enable namespaces --kubefed-namespace kube-federation-system',
    );
  });
});

describe('warnings', () => {
  test.each([
    [
      'no FederatedNamespace',
      [clusterWide, enabledType, secrets],
      ['warn federated-namespace-exists metadata.namespace'],
    ],
    [
      'a misnamed one',
      [clusterWide, enabledType, secrets, mergeMetadata(shop, { name: 'web' })],
      ['warn federated-namespace-exists metadata.namespace'],
    ],
    ['none under a Namespaced control plane', moveToNamespace('shop', namespaced, enabledType, secrets), []],
    ['own type absent', [clusterWide, enabledType, shop], ['warn type-enabled kind']],
    [
      'own type disabled',
      [clusterWide, enabledType, shop, createExampleTypeConfig('Secret', { propagation: 'Disabled' })],
      ['warn type-enabled kind'],
    ],
    ['own type being deleted', [clusterWide, enabledType, shop, markDeleting(secrets)], ['warn type-enabled kind']],
  ])('%s', async (_name, state, expected) => {
    expect((await runPack({ object, state })).summaries).toEqual(expected);
  });

  test('a cluster-scoped object with no Cluster control plane', async () => {
    const role = mergeMetadata({ ...object, kind: 'FederatedClusterRole' }, { namespace: '' });
    expect((await runPack({ object: role, state: [namespaced, enabledType] })).summaries).toEqual([
      'warn type-enabled kind',
    ]);
  });
});

describe('files, which prove presence but never absence', () => {
  test.each([
    [[clusterWide, disabledType], 'deny'],
    [[clusterWide, enabledType], 'allowed'],
    [[clusterWide], 'skipped'],
    [[disabledType], 'skipped'],
    [moveToNamespace('lab', namespaced, disabledType), 'skipped'],
    [[], 'skipped'],
  ])('case %#', async (files, expected) => {
    const review = {
      ...getGroupVersionKind(object),
      source: 'file',
      operation: 'CREATE',
      namespace: 'shop',
      object,
    } as const;
    const { findings, skipped } = await new Engine([pack]).validate(review, new StaticState(files, NO_STATE));
    const isFederationRule = ({ rule }: { rule: string }) => rule === 'kubefed/namespace-federation';
    expect(findings.find(isFederationRule)?.severity ?? (skipped.some(isFederationRule) ? 'skipped' : 'allowed')).toBe(
      expected,
    );
  });
});
