import { describe, expect, test } from 'vitest';
import { required, warning } from '../../../src/core/finding.ts';
import {
  summarizeFindings,
  EMPTY_STATE,
  createEngine,
  paintMutator,
  createReview,
  createRule,
  createShelf,
  shelves,
  specSubject,
  createState,
  createWidget,
} from './fixtures.ts';

const mutateSpec = (spec: object, rules = [paintMutator], enforcement = {}) =>
  createEngine(rules, {}, enforcement).mutate(createReview(createWidget(spec)), createState([createShelf('top')]));
const createSetFieldRule = (value: unknown) =>
  createRule('sets', { mutate: (_spec, at) => [{ at: at.child('field'), value }] });

test('an edit creates missing parents, warns, and does not modify its input', () => {
  const mutation = mutateSpec(Object.freeze({ size: 1, paint: null }));
  expect(mutation.object.spec).toEqual({ size: 1, paint: { colour: 'red' } });
  expect(mutation).toMatchObject({ findings: [{ rule: 'test/paints', message: 'repainted' }], skipped: [] });
});

test.each([
  [null, 'a'],
  ['b', 'a'],
  [['b'], ['a']],
])('%j is replaced by %j, with no warning unless the rule gives one', (field, value) =>
  expect(mutateSpec({ field }, [createSetFieldRule(value)])).toEqual({
    object: createWidget({ field: value }),
    findings: [],
    skipped: [],
  }),
);

test.each([{ paint: { colour: 'red' } }, { paint: 'text' }, { paint: [] }, { paint: { colour: 7 } }])(
  '%j is not modified',
  (spec) => {
    const mutation = mutateSpec(spec);
    expect(mutation.object.spec).toBe(spec);
    expect(mutation.findings).toEqual([]);
  },
);

test('does not replace a map with a list, so that validation reports the type error', () =>
  expect(mutateSpec({ field: {} }, [createSetFieldRule([])]).object.spec).toEqual({ field: {} }));

test('each mutator receives the previous result, and one that throws or has no subject is skipped', () => {
  const throwingRule = createRule('broken', { mutate: ({ missing }) => missing.field });
  const absentSubjectRule = { ...createSetFieldRule(1), subject: { ...specSubject, locate: () => undefined } };
  const copyingRule = createRule('copies', {
    mutate: ({ paint }, at) => [{ at: at.child('trim'), value: paint.colour }],
  });
  const { object, skipped } = mutateSpec({}, [paintMutator, throwingRule, absentSubjectRule, copyingRule]);
  expect(object.spec).toEqual({ paint: { colour: 'red' }, trim: 'red' });
  expect(skipped).toMatchObject([{ rule: 'test/broken' }]);
});

test.each([{ operations: ['UPDATE'] as const }, { filesOnly: true }])(
  'a mutator with %j does not run on an admission CREATE',
  (overrides) => expect(mutateSpec({}, [{ ...paintMutator, ...overrides }]).object.spec).toEqual({}),
);

test('a mutator can read the cache', () => {
  const countingRule = createRule('counts', {
    reads: [shelves],
    mutate: (_spec, at, { cluster }) => [{ at: at.child('shelves'), value: cluster.list(shelves).length }],
  });
  expect(mutateSpec({}, [countingRule]).object.spec).toEqual({ shelves: 1 });
});

test("a rule's edits are applied atomically", () => {
  const twoEditRule = createRule('both', {
    mutate: (...args) => [...createSetFieldRule(1).mutate!(...args), ...paintMutator.mutate!(...args)],
  });
  expect(mutateSpec({ paint: 'text' }, [twoEditRule]).object.spec).toEqual({ paint: 'text' });
  expect(mutateSpec({ paint: { colour: 'red' } }, [twoEditRule]).object.spec).toHaveProperty('field', 1);
});

test('records an edit that the mode suppresses', () =>
  expect(mutateSpec({}, [createSetFieldRule(1)], { mode: 'warn' }).findings).toMatchObject([
    { severity: 'audit', message: 'would be set' },
  ]));

test('__proto__ is a key like any other', () => {
  const protoKeyRule = createRule('hostile', {
    mutate: (_spec, at) => [{ at: at.child('__proto__', 'polluted'), value: true }],
  });
  expect(JSON.stringify(mutateSpec({}, [protoKeyRule]).object.spec)).toBe('{"__proto__":{"polluted":true}}');
  expect({}).not.toHaveProperty('polluted');
});

describe('a rule that warns in the mutating phase', () => {
  const earlyWarningRule = createRule('early', {
    warnsInMutatingPhase: true,
    check: (_spec, at) => [warning(at, 'note')],
  });
  const summarizeByPhase = async (
    rule: typeof earlyWarningRule,
    request = createReview(createWidget({})),
    enforcement = {},
  ) => {
    const engine = createEngine([rule], {}, enforcement);
    const results = [engine.mutate(request, EMPTY_STATE), await engine.validate(request, EMPTY_STATE)];
    expect(results.flatMap(({ skipped }) => skipped)).toEqual([]);
    return results.map(summarizeFindings);
  };

  test('warns once: while mutating a create, and while validating an update', async () => {
    expect(await summarizeByPhase(earlyWarningRule)).toEqual([['warn spec'], []]);
    expect(
      await summarizeByPhase(
        { ...earlyWarningRule, mutate: () => [] },
        createReview(createWidget({}), createWidget({})),
      ),
    ).toEqual([[], ['warn spec']]);
  });

  test('denies only in the validating phase', async () => {
    const denyingRule = { ...earlyWarningRule, check: (_spec: unknown, at: any) => [required(at, 'set it')] };
    expect(await summarizeByPhase(denyingRule)).toEqual([[], ['deny spec']]);
    expect(await summarizeByPhase(denyingRule, undefined, { mode: 'audit' })).toEqual([
      [],
      ['audit spec (would refuse)'],
    ]);
  });

  test('still warns an account that it cannot deny', async () => {
    const restore = { ...createReview(createWidget({})), user: { username: 'velero', groups: [] } };
    const enforcement = { modes: { [earlyWarningRule.id]: 'deny' }, restoreAccounts: ['velero'] };
    expect(await summarizeByPhase({ ...earlyWarningRule, severity: 'warn' }, restore, enforcement)).toEqual([
      [],
      ['warn spec'],
    ]);
  });
});

test('an exemption that only stops a mutation counts as used', async () => {
  const mutator = createRule('mutator', { check: undefined, mutate: () => [] });
  const engine = createEngine([mutator], {}, { exemptions: [{ rules: [mutator.id] }] });
  expect((await engine.validate(createReview(createWidget({})), EMPTY_STATE)).exempted).toMatchObject([{ index: 0 }]);
});
