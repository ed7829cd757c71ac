import { describe, expect, test } from 'vitest';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExampleClusterSet,
} from '../../../src/packs/ocm/examples.ts';
import { SET_LABEL } from '../../../src/kinds/ocm.ts';
import { isAllowed, runPack } from './fixtures.ts';

const validateUrl = (url: string) =>
  runPack({ object: createExampleManagedCluster({ managedClusterClientConfigs: [{ url }] }) });
const URL_FIELD = 'spec.managedClusterClientConfigs[0].url';

describe('a ManagedCluster', () => {
  test.each(['https://api.example.com:6443', 'HTTPS://10.0.0.1', 'https://[fd00::1]:6443/k8s/c-1', 'https://a_b'])(
    'may have the URL %s',
    async (url) => expect((await validateUrl(url)).summaries).toEqual([]),
  );

  test.each(['http://a', 'a:6443', 'https://', 'https:a', 'https:///a', ' https://a', 'https://a\n', 'https://a:port'])(
    'may not have the URL %j',
    async (url) => expect((await validateUrl(url)).summaries).toEqual([`deny cluster-urls ${URL_FIELD}`]),
  );

  test('has an empty URL reported once', async () => {
    expect((await validateUrl('')).summaries).toEqual([`deny valid-fields ${URL_FIELD}`]);
  });

  test.each(['http://admin:hunter2@a', 'http://a/?token=hunter2'])(
    'has the credential in %s omitted from messages',
    async (url) => {
      const { findings, messages } = await validateUrl(url);
      expect(isAllowed({ findings })).toBe(false);
      expect(messages).not.toContain('hunter2');
    },
  );

  test('may have the zero values that a Go client serializes', async () => {
    const taints = [{ key: 'example.com/hold', value: '', effect: 'NoSelect', timeAdded: null }];
    const object = createExampleManagedCluster({ hubAcceptsClient: false, leaseDurationSeconds: 0, taints });
    expect((await runPack({ object })).summaries).toEqual([]);
  });

  test("may not have a node's taint effect", async () => {
    const object = createExampleManagedCluster({ taints: [{ key: 'hold', effect: 'NoSchedule' }] });
    expect((await runPack({ object })).summaries).toEqual(['deny valid-fields spec.taints[0].effect']);
  });

  test('stays accepted while its namespace is terminating, but cannot be newly accepted', async () => {
    const state = [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'east' }, status: { phase: 'Terminating' } },
    ];
    const object = createExampleManagedCluster({ hubAcceptsClient: true }, { team: 'a' });
    const validateUpdate = async (hubAcceptsClient: boolean) =>
      (await runPack({ object, oldObject: createExampleManagedCluster({ hubAcceptsClient }), state, permitted: true }))
        .summaries;
    expect(await validateUpdate(true)).toEqual([]);
    expect(await validateUpdate(false)).toEqual(['deny namespace-not-terminating spec.hubAcceptsClient']);
  });
});

describe('a set', () => {
  const createSetWithSelector = (labelSelector?: object, selectorType = 'LabelSelector') =>
    createExampleClusterSet('prod', { clusterSelector: { selectorType, labelSelector } });

  test.each([createExampleManagedCluster({}, { [SET_LABEL]: 'prdo' }), createExampleSetBinding('prdo')])(
    'is suggested when a $kind misspells its name',
    async (object) => {
      const { findings, messages } = await runPack({ object, state: [createExampleClusterSet('prod')] });
      expect(isAllowed({ findings })).toBe(true);
      expect(messages).toContain('did you mean "prod"?');
    },
  );

  test.each([
    ['no selector', createSetWithSelector(), 'warn'],
    ['a selector that its type ignores', createSetWithSelector({}, 'ExclusiveClusterSetLabel'), 'warn'],
    ['a malformed selector', createSetWithSelector({ matchLabels: { env: 'a b' } }), 'deny'],
  ])('with %s is reported', async (_, object, severity) => {
    expect((await runPack({ object })).findings).toMatchObject([{ rule: 'ocm/set-selector', severity }]);
  });

  test.each([
    ['the set label', createExampleClusterSet('prod'), 'has 5 members,'],
    ['a selector', createSetWithSelector({ matchLabels: { name: 'c1' } }), 'has 1 member,'],
    ['an empty selector', createSetWithSelector({}), 'has 6 members'],
  ])('that is deleted counts its members, and names none, by %s', async (_, oldObject, expected) => {
    const members = [0, 1, 2, 3, 4].map((index) =>
      createExampleManagedCluster({}, { [SET_LABEL]: 'prod' }, `c${index}`),
    );
    const { findings, messages } = await runPack({ oldObject, state: [...members, createExampleManagedCluster()] });
    expect(isAllowed({ findings })).toBe(true);
    expect(messages).toContain(expected);
    expect(messages).not.toMatch(/c\d/);
  });

  test('must be named in a binding', async () => {
    const { summaries } = await runPack({ object: { ...createExampleSetBinding('prod'), spec: {} } });
    expect(summaries).toEqual(['deny valid-fields spec.clusterSet']);
  });
});
