import { describe, expect, test } from 'vitest';
import type { JsonObject } from '../../../src/core/json.ts';
import { metaOf } from '../../../src/core/object.ts';
import { azure } from '../../../src/packs/machine-api/azure/platform.ts';
import {
  createExampleControlPlaneSet,
  createExampleHealthCheck,
  createExampleInfrastructure,
  createExampleMachine,
  createExampleMachineSet,
  createExampleMachineSpec,
} from '../../../src/packs/machine-api/examples.ts';
import { CLUSTER_ID_LABEL, ROLE_LABEL } from '../../../src/packs/machine-api/template.ts';
import { vsphere } from '../../../src/packs/machine-api/vsphere/platform.ts';
import { testRule } from '../../../src/testing.ts';
import { pack, runPack } from './support.ts';

const createHook = (name: unknown, owner: unknown = 'tester') => ({ name, owner });
const mergeSpec = (object: any, spec: object) => ({ ...object, spec: { ...object.spec, ...spec } });

describe.each([
  ['Machine', createExampleMachine, 'spec'],
  ['MachineSet', createExampleMachineSet, 'spec.template.spec'],
  ['ControlPlaneMachineSet', createExampleControlPlaneSet, 'spec.template.machines_v1beta1_machine_openshift_io.spec'],
])('the machine spec of a %s', (_kind, createObject, at) => {
  const taint = { key: 'example.com/infra', effect: 'NoExecute' };
  test.each<[JsonObject, string[]]>([
    [
      {
        lifecycleHooks: {
          preDrain: [createHook('example.com/Backup')],
          preTerminate: [createHook('example.com/Backup')],
        },
      },
      [],
    ],
    [
      { lifecycleHooks: { preTerminate: [createHook('aaa'), createHook('bbb'), createHook('aaa')] } },
      ['deny lifecycleHooks.preTerminate[2].name'],
    ],
    [
      { lifecycleHooks: { preDrain: [createHook(''), createHook('')] } },
      ['deny lifecycleHooks.preDrain[0].name', 'deny lifecycleHooks.preDrain[1].name'],
    ],
    [
      { lifecycleHooks: { preDrain: [createHook('two words', null)] } },
      ['deny lifecycleHooks.preDrain[0].owner', 'deny lifecycleHooks.preDrain[0].name'],
    ],
    [{ lifecycleHooks: { preDrain: [createHook('a'.repeat(257))] } }, ['deny lifecycleHooks.preDrain[0].name']],
    [{ lifecycleHooks: { preDrain: 'backup' } }, ['deny lifecycleHooks.preDrain']],
    [
      { metadata: { labels: { 'node-role.kubernetes.io/infra': '' }, annotations: { 'Example.com/a': 'any text!' } } },
      [],
    ],
    [
      { metadata: { labels: { 'a/b/c': 'x', fast: true } } },
      ['deny metadata.labels.fast', 'deny metadata.labels[a/b/c]'],
    ],
    [{ metadata: { annotations: { 'two words': '' } } }, ['deny metadata.annotations[two words]']],
    [{ taints: [{ value: 'not valid' }] }, ['deny taints[0].key', 'deny taints[0].value', 'deny taints[0].effect']],
    [{ taints: [taint, { ...taint, effect: 'NoSchedule' }, taint] }, ['warn taints[2].key']],
    [{ providerSpec: { value: 'text' } }, ['deny providerSpec.value']],
  ])('%j', async (spec, expected) => {
    expect((await runPack({ object: createObject(spec) })).summaries).toEqual(
      expected.map((summary) => summary.replace(' ', ` ${at}.`)),
    );
  });
});

test.each([
  [[createHook('bbb'), createHook('aaa')], []],
  [[createHook('bbb')], []],
  [[createHook('aaa', 'another')], ['deny spec.lifecycleHooks.preTerminate[0]']],
])('validates an update from two hooks to %j on a Machine that is being deleted', async (preTerminate, expected) => {
  const createDeletingMachine = (hooks: object[]) =>
    createExampleMachine({ lifecycleHooks: { preTerminate: hooks } }, { deletionTimestamp: '2026-03-01T10:00:00Z' });
  expect(
    (
      await runPack({
        object: createDeletingMachine(preTerminate),
        oldObject: createDeletingMachine([createHook('aaa'), createHook('bbb')]),
      })
    ).summaries,
  ).toEqual(expected);
});

describe("a set's selector", () => {
  const createMachineSet = (selector: object) => mergeSpec(createExampleMachineSet({}), { selector });
  const LABELS = 'spec.template.metadata.labels';

  test.each([
    [{ matchExpressions: [{ key: 'pool', operator: 'In', values: ['a', 'b'] }] }, []],
    [{ matchExpressions: [{ key: 'pool', operator: 'DoesNotExist' }] }, [`deny ${LABELS}.pool`]],
    [{ matchLabels: { team: 'web' } }, [`deny ${LABELS}.team`]],
    [{ matchExpressions: [{ key: 'pool', operator: 'In' }] }, ['deny spec.selector.matchExpressions[0].values']],
    [{}, ['warn spec.selector']],
  ])('%j', async (selector, expected) => {
    expect((await runPack({ object: createMachineSet(selector) })).summaries).toEqual(expected);
  });

  test('is unchanged by an empty list of expressions', async () => {
    const object = createMachineSet({ matchLabels: { pool: 'a' }, matchExpressions: [] });
    expect((await runPack({ object, oldObject: createExampleMachineSet({}) })).summaries).toEqual([]);
  });

  test('is validated in a ControlPlaneMachineSet', async () => {
    const oldObject = createExampleControlPlaneSet({});
    expect(
      (
        await runPack({
          object: mergeSpec(oldObject, { selector: { matchLabels: { [ROLE_LABEL]: 'worker' } } }),
          oldObject,
        })
      ).summaries,
    ).toEqual([
      `deny spec.template.machines_v1beta1_machine_openshift_io.metadata.labels[${ROLE_LABEL}]`,
      'deny spec.selector',
    ]);
  });
});

test.each([
  [{ nodeStartupTimeout: '0', maxUnhealthy: '3' }, []],
  [{ nodeStartupTimeout: '-10m' }, ['deny spec.nodeStartupTimeout']],
  [{ nodeStartupTimeout: 600 }, ['deny spec.nodeStartupTimeout']],
  [
    { unhealthyConditions: [{ type: 'Ready', status: 'False', timeout: '300' }] },
    ['deny spec.unhealthyConditions[0].timeout'],
  ],
  [
    { unhealthyConditions: [{ type: 'Ready', status: 'false' }] },
    ['warn spec.unhealthyConditions[0].status', 'warn spec.unhealthyConditions[0].timeout'],
  ],
  [{ maxUnhealthy: -1 }, ['warn spec.maxUnhealthy']],
  [{ maxUnhealthy: 0 }, []],
  [
    { selector: { matchExpressions: [{ key: 'a', operator: 'exists' }] } },
    ['deny spec.selector.matchExpressions[0].operator'],
  ],
])('validates a MachineHealthCheck with %j', async (spec, expected) => {
  expect((await runPack({ object: createExampleHealthCheck(spec) })).summaries).toEqual(expected);
});

test.each([
  ['is added on create', undefined, undefined, 'demo-x7k2p', 0],
  ['is not overwritten, and a mismatch is a warning', 'other', undefined, 'other', 1],
  ['is restored to its old value, with a warning', undefined, 'other', 'other', 1],
])('the cluster id label %s', async (_title, newId, oldId, expectedId, warningCount) => {
  const createMachine = (id?: string) => createExampleMachine({}, id ? { labels: { [CLUSTER_ID_LABEL]: id } } : {});
  const state = [createExampleInfrastructure({ type: 'None' })];
  const { object, findings } = await testRule(pack, {
    object: createMachine(newId),
    oldObject: oldId ? createMachine(oldId) : undefined,
    state,
  });
  expect(metaOf(object).labels).toEqual({ [CLUSTER_ID_LABEL]: expectedId });
  expect(findings).toHaveLength(warningCount);
});

describe('the generated Machine name', () => {
  const spec = createExampleMachineSpec(azure, {
    internalLoadBalancer: 'internal',
    dataDisks: [{ nameSuffix: 'd'.repeat(80), diskSizeGB: 4, deletionPolicy: 'Delete' }],
  });

  test.each([
    [createExampleMachine(spec), 'worker-a'],
    [createExampleMachine(spec, { name: undefined, generateName: 'pool-' }), 'pool-xxxxx'],
    [createExampleMachineSet(spec), 'worker-a-xxxxx'],
    [createExampleMachineSet(spec, { name: 'n'.repeat(70) }), `${'n'.repeat(58)}xxxxx`],
    [createExampleControlPlaneSet(spec), 'demo-x7k2p-master-xxxxx-0'],
    [mergeSpec(createExampleControlPlaneSet(spec), { machineNamePrefix: 'cp' }), 'cp-xxxxx-0'],
  ])('counts toward the length of a disk name (%#)', async (object, name) => {
    const { findings } = await testRule(pack, { object });
    expect(findings).toMatchObject([
      { message: expect.stringMatching(`"${name}_d.* is ${name.length + 1} over the limit`) },
    ]);
  });

  test.each([
    [46, []],
    [47, ['warn publicIP']],
  ])("counts toward the length of a public IP name, with a set's name of %i characters", async (length, expected) => {
    const object = createExampleMachineSet(createExampleMachineSpec(azure, { publicIP: true }), {
      name: 'n'.repeat(length),
      labels: { [CLUSTER_ID_LABEL]: 'demo-x7k2p' },
    });
    expect((await runPack({ object })).summaries).toEqual(expected);
  });

  test('has a maximum length for Windows on vSphere', async () => {
    const object = createExampleMachineSet(createExampleMachineSpec(vsphere), {
      name: 'winworker1',
      labels: { 'machine.openshift.io/os-id': 'Windows' },
    });
    expect((await runPack({ object })).summaries).toEqual(['warn metadata.name']);
  });
});

test('only warns about a missing load balancer on a control plane Machine outside a ControlPlaneMachineSet', async () => {
  const object = createExampleMachine(createExampleMachineSpec(azure), { labels: { [ROLE_LABEL]: 'master' } });
  expect((await runPack({ object })).summaries).toEqual(['warn internalLoadBalancer']);
});
