import { expect, test } from 'vitest';
import { getApiVersion, findKind, matchesKind, getResourceName, type Kind } from '../../../src/core/kind.ts';
import { listCoveredKinds, definePack, listRequiredResources } from '../../../src/core/pack.ts';
import { defineRule, defineSubject } from '../../../src/core/rule.ts';

const createKind = (group: string, createKind: string): Kind => ({
  group,
  kind: createKind,
  versions: ['v2', 'v1'],
  plural: 'things',
});
const formatKindName = ({ group, kind }: Kind) => `${group}/${kind}`;
const createRule = (subject: object, overrides = {}) =>
  defineRule({
    id: 'test/rule',
    summary: '',
    subject: defineSubject({ name: 'thing', kinds: [], locate: () => undefined, ...subject }),
    ...overrides,
  });

test('apiVersion defaults to the current version and omits the core group', () => {
  expect(getApiVersion(createKind('apps', 'Thing'))).toBe('apps/v2');
  expect(getApiVersion(createKind('', 'Thing'), 'v1')).toBe('v1');
});

test('formats a resource name as kubectl accepts it', () =>
  expect([createKind('apps', 'Thing'), createKind('', 'Thing')].map(getResourceName)).toEqual([
    'things.apps',
    'things',
  ]));

test.each([
  ['a', 'FederatedThing', 'a/FederatedThing'],
  ['a', 'FederatedThings', 'a/Federated*'],
  ['a', 'FederatedOther', 'a/Federated*'],
  ['a', 'Federate', undefined],
  ['a', 'NotFederated', undefined],
  ['b', 'FederatedThing', undefined],
])('in the group %s, %s belongs to %s', (group, name, expected) => {
  const found = findKind([createKind('a', 'Federated*'), createKind('a', 'FederatedThing')], group, name);
  expect(found && formatKindName(found)).toBe(expected);
});

test("a kind is covered once, by its first definition, and in each alias of its pack's group", () => {
  const first = createKind('a', 'Thing');
  const covered = listCoveredKinds([
    definePack({
      name: 'one',
      rules: [createRule({ kinds: [first, createKind('b', 'Thing')] })],
      groupAliases: { a: ['c'] },
    }),
    definePack({ name: 'two', rules: [createRule({ kinds: [createKind('a', 'Thing'), createKind('a', 'Other')] })] }),
  ]);
  expect(covered.map(formatKindName)).toEqual(['a/Thing', 'c/Thing', 'b/Thing', 'a/Other']);
  expect(covered[0]).toBe(first);
});

test('lists each resource that rules and subjects read once', () => {
  const [shelves, boxes] = [createKind('a', 'Shelf'), createKind('a', 'Box')];
  const rules = [
    createRule({ reads: [shelves] }),
    createRule({}, { reads: [boxes] }),
    createRule({}, { reads: [boxes] }),
  ];
  expect(listRequiredResources([{ name: 'one', rules }])).toEqual([shelves, boxes]);
});

test('a kind with no wildcard matches only its exact name', () =>
  expect(['Machine', 'MachineSet'].map((name) => matchesKind(createKind('a', 'Machine'), 'a', name))).toEqual([
    true,
    false,
  ]));
