import { expect, test } from 'vitest';
import type { Reference } from '../../../src/core/kind.ts';
import { listReferencedNames, findUnresolvedReferences } from '../../../src/core/reference.ts';
import {
  createEngine,
  createReview,
  createRule,
  createShelf,
  shelves,
  specSubject,
  createState,
  createWidget,
  WIDGET,
} from '../engine/fixtures.ts';

const createShelfReference = (scope: Reference['in'], overrides = {}): Reference => ({
  path: ['spec', 'shelves', '*'],
  to: shelves,
  in: scope,
  ...overrides,
});
const formatReferencedNames = (references: Reference[] | undefined, spec: object) =>
  listReferencedNames(shelves, { definition: { ...WIDGET, references }, object: createWidget(spec) } as any).map(
    ({ name, at }) => `${at}=${name}`,
  );

async function resolveNames(scope: Reference['in'], names: string[], options = {}, request = {}) {
  const resolves = createRule('resolves', {
    subject: { ...specSubject, kinds: [{ ...WIDGET, references: [createShelfReference(scope)] }] },
    reads: [shelves],
    check: (_spec, _at, context) => findUnresolvedReferences(shelves, context, { remediation: 'make it', ...options }),
  });
  const state = createState([createShelf('upper'), createShelf('lower', 'depot'), createShelf('shared', '')]);
  const result = await createEngine([resolves]).validate(
    createReview(createWidget({ shelves: names }), undefined, request),
    state,
  );
  expect(result.skipped).toEqual([]);
  return result.findings;
}

test('returns each name with its path, and skips empty and non-string values', () => {
  expect(formatReferencedNames([createShelfReference('cluster')], { shelves: ['a', '', 7, { b: 1 }, 'c'] })).toEqual([
    'spec.shelves[0]=a',
    'spec.shelves[4]=c',
  ]);
  expect(formatReferencedNames([createShelfReference('cluster')], { shelves: 'a' })).toEqual([]);
});

test('treats map keys as names, except the wildcard key', () => {
  const byName = [createShelfReference('cluster', { path: ['spec', 'shelves'], isInKeys: true })];
  expect(formatReferencedNames(byName, { shelves: { a: {}, '*': {} } })).toEqual(['spec.shelves.a=a']);
  expect(formatReferencedNames(byName, { shelves: 'a' })).toEqual([]);
});

test('ignores references to other kinds', () => {
  const others = [{ kind: 'Box' }, { group: 'other.test' }].map((other) =>
    createShelfReference('cluster', { to: { ...shelves, ...other } }),
  );
  expect(formatReferencedNames(others, { shelves: ['a'] })).toEqual([]);
  expect(formatReferencedNames(undefined, { shelves: ['a'] })).toEqual([]);
});

test.each([
  ['own-namespace', undefined, ['lower', 'shared', 'none']],
  ['any-namespace', undefined, ['none']],
  ['any-namespace', 'depot', ['upper', 'shared', 'none']],
  ['cluster', undefined, ['upper', 'lower', 'none']],
] as const)('with scope %s and namespace %s, reports %j as not found', async (scope, namespace, missing) => {
  const findings = await resolveNames(scope, ['upper', 'lower', 'shared', 'none'], { namespace });
  expect(findings.map(({ value }) => value)).toEqual(missing);
});

test('does not require a namespace if the object has no references', async () =>
  expect(await resolveNames('own-namespace', [], {}, { namespace: undefined })).toEqual([]));

test('only the first three typos get a suggestion', async () => {
  const findings = await resolveNames(
    'own-namespace',
    ['uper', 'uper', 'uper', 'uper'],
    {},
    { mayDiscloseNames: true },
  );
  const notFound = 'Not found: "uper": make it';
  expect(findings.map(({ message }) => message)).toEqual([
    ...Array(3).fill(`${notFound} (did you mean "upper"?)`),
    notFound,
  ]);
});

test('suggests no name that the user may lack permission to read', async () => {
  expect(await resolveNames('own-namespace', ['uper'], { shouldSuggest: false })).toMatchObject([
    { message: 'Not found: "uper": make it' },
  ]);
  expect(await resolveNames('own-namespace', ['lowr'])).toMatchObject([{ message: 'Not found: "lowr": make it' }]);
});
