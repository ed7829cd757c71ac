import { describe, expect, test } from 'vitest';
import { createExampleConfig, createExampleTypeConfig } from '../../../src/packs/kubefed/examples.ts';
import { markDeleting, runPack, toLegacyApiGroup } from './fixtures.ts';

const secrets = createExampleTypeConfig('Secret') as any;
const createTypeConfig = (part: string, fields: object, name?: string) =>
  createExampleTypeConfig(
    'Secret',
    { [part]: { ...(secrets.spec[part] ?? secrets.spec.federatedType), ...fields } },
    name,
  );

test.each([
  ['targetType', 'version', 'apps/v1'],
  ['targetType', 'version', undefined],
  ['targetType', 'kind', '1Secret'],
  ['targetType', 'pluralName', ''],
  ['targetType', 'scope', 'Namespace'],
  ['federatedType', 'group', undefined],
  ['federatedType', 'group', ''],
  ['federatedType', 'group', 'types'],
  ['federatedType', 'group', 'Types.kubefed.io'],
  ['federatedType', 'group', `${'a'.repeat(251)}.io`],
  ['federatedType', 'pluralName', 'a'.repeat(64)],
  ['statusType', 'group', 'core'],
  ['statusType', 'scope', ''],
])('%s.%s: %j is denied once', async (part, key, value) => {
  const object = createTypeConfig(part, { [key]: value });
  for (const variant of [object, toLegacyApiGroup(object)]) {
    expect((await runPack({ object: variant })).summaries).toEqual([`deny type-config-shape spec.${part}.${key}`]);
  }
});

test.each([
  ['', 'secrets', []],
  ['apps', 'secrets.apps', []],
  ['apps', 'secrets', ['deny type-config-name metadata.name']],
  ['apps/v1', 'secrets.apps/v1', ['deny type-config-shape spec.targetType.group']],
])('target group %j, named %j', async (group, name, expected) => {
  expect((await runPack({ object: createTypeConfig('targetType', { group }, name) })).summaries).toEqual(expected);
});

test('only services need a status type, and not when raw status is collected', async () => {
  const createTypeWithStatusCollection = (kind: string) =>
    createExampleTypeConfig(kind, { statusCollection: 'Enabled' });
  const createRawStatusState = (configuration: string) => [
    createExampleConfig({ featureGates: [{ name: 'RawResourceStatusCollection', configuration }] }),
  ];
  const object = createTypeWithStatusCollection('Service');
  expect((await runPack({ object, state: createRawStatusState('Disabled') })).summaries).toEqual([
    'warn service-status-type spec.statusType',
  ]);
  expect((await runPack({ object, state: createRawStatusState('Enabled') })).summaries).toEqual([]);
  expect((await runPack({ object: createTypeWithStatusCollection('Secret') })).summaries).toEqual([]);
});

describe('disabling the namespaces type', () => {
  const oldObject = createExampleTypeConfig('Namespace');
  const object = createExampleTypeConfig('Namespace', { propagation: 'Disabled' });
  const state = [
    createExampleConfig(),
    oldObject,
    secrets,
    createExampleTypeConfig('Pod'),
    createExampleTypeConfig('Service', { propagation: 'Disabled' }),
  ];

  test('counts the enabled types that depend on it, and names none', async () => {
    for (const text of [
      (await runPack({ oldObject, object, state })).messages,
      (await runPack({ oldObject, state })).messages,
    ]) {
      expect(text).toContain('(of 2 types)');
      expect(text).not.toContain('FederatedPod');
    }
  });

  test('reports that a Namespaced control plane ignores the setting', async () => {
    const scenario = { oldObject, object, state: [createExampleConfig({ scope: 'Namespaced' })] };
    expect((await runPack(scenario)).messages).toContain('ignores this setting');
  });

  test('reports nothing for another type, and while the finalizer is removed', async () => {
    expect((await runPack({ oldObject: secrets, state })).summaries).toEqual([]);
    expect((await runPack({ oldObject: markDeleting(object), object: markDeleting(object), state })).summaries).toEqual(
      [],
    );
  });
});
