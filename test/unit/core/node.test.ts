import { expect, test } from 'vitest';
import { validateNodeTaints, findMachineOnlyRoleLabels } from '../../../src/core/node.ts';
import { Path } from '../../../src/core/path.ts';

const createTaint = (overrides = {}) => ({ key: 'infra', effect: 'NoSchedule', ...overrides });

test.each([
  [undefined, []],
  [
    [
      createTaint({ value: 'a' }),
      createTaint({ effect: 'PreferNoSchedule' }),
      createTaint({ effect: 'NoExecute' }),
      createTaint({ key: 'gpu' }),
    ],
    [],
  ],
  [
    [createTaint({ key: undefined }), createTaint({ key: '' })],
    [/^deny \[0\].key .*give the taint a key/, /^deny \[1\].key /],
  ],
  [[createTaint({ key: 'a b' })], [/^deny \[0\].key .*not a taint key/]],
  [[createTaint({ value: 'a b' })], [/^deny \[0\].value .*not a taint value/]],
  [
    [createTaint({ effect: undefined })],
    [/^deny \[0\].effect .*set effect to "NoSchedule", "PreferNoSchedule" or "NoExecute"/],
  ],
  [[createTaint({ effect: 'noSchedule' })], [/^deny \[0\].effect Unsupported/]],
  [[createTaint(), createTaint({ value: 'a' })], [/^warn \[1\].key .*only the first taint.* \[1\].effect$/]],
])('validates the taints %j', (taints, expected) => {
  const summaries = validateNodeTaints(taints, Path.root).map(({ severity, at, message, dependsOn = [] }) =>
    [severity, at, message, ...dependsOn].join(' '),
  );
  expect(summaries).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('finds role labels that only the Machine has, except those that Ignition sets', () => {
  const createRoleLabels = (...names: string[]) =>
    Object.fromEntries(names.map((name) => [`node-role.kubernetes.io/${name}`, '']));
  const machine = { ...createRoleLabels('worker', 'master', 'control-plane', 'infra', 'gpu'), team: 'a' };
  expect(findMachineOnlyRoleLabels(machine, createRoleLabels('gpu'))).toEqual(Object.keys(createRoleLabels('infra')));
  expect(findMachineOnlyRoleLabels(machine, undefined)).toEqual(Object.keys(createRoleLabels('infra', 'gpu')));
  expect(findMachineOnlyRoleLabels(null, undefined)).toEqual([]);
});
