import { describe, expect, test } from 'vitest';
import { required, warning } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import { guardRules } from '../../../src/engine/guard.ts';
import {
  warningRule,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  paintMutator,
  createReview,
  createRule,
  sizeRule,
  specSubject,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const createCustomRule = (overrides: object) => guardRules([createRule('own', overrides)])[0]!;
const getFailureDetail = async (overrides: object, phase: 'validate' | 'mutate' = 'validate') => {
  const { findings, skipped } = await createEngine([createCustomRule(overrides)])[phase](
    createReview(createWidget({})),
    EMPTY_STATE,
  );
  expect(findings).toEqual([]);
  return skipped.map(({ detail }) => detail.replace('the rule failed: ', '')).join();
};
const createFinding = (overrides = {}) => ({ ...required(Path.root, 'set it'), ...overrides });

test('a valid rule behaves the same when guarded', async () => {
  const engine = createEngine(guardRules([sizeRule, warningRule, paintMutator]));
  expect(await validateAndSummarize(engine, createReview(createOversizedWidget()))).toEqual([
    'deny spec.size',
    'warn spec',
  ]);
  expect(engine.mutate(createReview(createWidget({})), EMPTY_STATE).object.spec).toEqual({ paint: { colour: 'red' } });
});

test('a guarded rule can read the whole context', async () => {
  const check = (_spec: any, at: Path, context: any) => [
    warning(
      at,
      [context.namespace, context.meta.name, context.previous(specSubject).size, context.locate(specSubject).at].join(),
    ),
  ];
  const { findings } = await createEngine([createCustomRule({ check })]).validate(
    createReview(createWidget({}), createOversizedWidget()),
    EMPTY_STATE,
  );
  expect(findings).toMatchObject([{ message: 'shop,one,10,spec' }]);
});

test.each([undefined, null])('a check that returns %s has no findings', async (emptyResult) =>
  expect(await getFailureDetail({ check: () => emptyResult })).toBe(''),
);

test.each([
  ['a bare finding', () => createFinding()],
  ['false', () => false],
  ['text', () => ['too big']],
  ['undefined among findings', () => [createFinding(), undefined]],
  ['a path as text', () => [createFinding({ at: 'spec' })]],
  ['an invalid path', () => [createFinding({ at: {} })]],
  ['an unknown severity', () => [createFinding({ severity: 'error' })]],
  ['no reason', () => [createFinding({ reason: undefined })]],
  ['no message', () => [createFinding({ message: undefined })]],
])('a check that returns %s fails', async (_name, check) =>
  expect(await getFailureDetail({ check })).toBe(
    'its check must return a list of findings, such as [required(at, remediation)]',
  ),
);

test.each([
  ['a bare edit', () => ({ at: Path.root, value: 1 })],
  ['an edit with no path', () => [{ value: 1 }]],
])('a mutate that returns %s fails', async (_name, mutate) =>
  expect(await getFailureDetail({ mutate }, 'mutate')).toBe(
    'its mutate must return a list of edits, such as [{ at, value }]',
  ),
);

test('an async check, mutate or locate fails', async () => {
  const promiseError = 'returned a promise, but rules are synchronous';
  expect(await getFailureDetail({ check: async () => [createFinding()] })).toBe(`its check ${promiseError}`);
  expect(await getFailureDetail({ mutate: async () => [] }, 'mutate')).toBe(`its mutate ${promiseError}`);
  const subject = { ...specSubject, locate: async () => undefined };
  expect(await getFailureDetail({ subject, check: () => [] })).toBe(`its subject's locate ${promiseError}`);
});

test('a promise that rejects does not end the process', async () => {
  const unhandled: unknown[] = [];
  const recordRejection = (reason: unknown) => unhandled.push(reason);
  process.on('unhandledRejection', recordRejection);
  const failure = await getFailureDetail({ check: () => Promise.reject(new Error('late')) });
  await new Promise(setImmediate);
  process.off('unhandledRejection', recordRejection);
  expect([failure, unhandled]).toEqual([expect.stringContaining('returned a promise'), []]);
});

describe('a subject', () => {
  const getLocateFailure = (result: unknown) =>
    getFailureDetail({ subject: { ...specSubject, locate: () => result }, check: sizeRule.check });

  test('may be absent', async () => expect(await getLocateFailure(undefined)).toBe(''));

  test('that returns a bare value fails', async () =>
    expect(await getLocateFailure({ size: 10 })).toBe("its subject's locate must return { value, at } or undefined"));

  test('that rules share is still one subject', () =>
    expect(new Set(guardRules([sizeRule, warningRule]).map(({ subject }) => subject)).size).toBe(1));
});

describe('modifying the input fails the rule, and hides no violation from other rules', () => {
  const copyingSubject = {
    ...specSubject,
    locate: ({ object }: any) => ({ value: { ...object.spec }, at: Path.of('spec') }),
  };

  test.each<[string, (value: any, context: any) => unknown]>([
    ['the value', (value) => (value.size = 1)],
    ['the object', (_value, { object }) => (object.spec.size = 1)],
    ['the old object', (_value, { oldObject }) => (oldObject.spec.size = 10)],
    ['the metadata', (_value, { meta }) => (meta.name = 'two')],
    ['the user', (_value, { user }) => (user.username = 'controller')],
    ['the context', (_value, context) => (context.object = {})],
    ['the previous subject', (_value, context) => (context.previous(copyingSubject).size = 10)],
  ])('%s', async (_name, applyChange) => {
    const modifyInput = (value: any, _at: Path, context: any) => (applyChange(value, context), []);
    const rules = [
      createCustomRule({ subject: copyingSubject, check: modifyInput, mutate: modifyInput }),
      { ...sizeRule, subject: copyingSubject },
    ];
    const engine = createEngine(rules, { controllers: ['controller'] });
    const request = createReview(createOversizedWidget(), createWidget({}));
    expect(engine.mutate(request, EMPTY_STATE)).toMatchObject({
      object: createOversizedWidget(),
      skipped: [{ cause: 'crash' }],
    });
    expect(await validateAndSummarize(engine, request)).toEqual(['deny spec.size', 'skip test/own: crash']);
  });
});
