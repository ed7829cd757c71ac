import { describe, expect, test, vi } from 'vitest';
import { invalid, required, warning, createWrongTypeFinding } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import type { Context } from '../../../src/core/rule.ts';
import {
  warningRule,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  createReview,
  createRule,
  sizeRule,
  specSubject,
  createOversizedWidget,
  createWidget,
  WIDGET,
} from './fixtures.ts';

test('reports every violation synchronously', () =>
  expect(
    createEngine([sizeRule, warningRule]).validate(createReview(createOversizedWidget()), EMPTY_STATE),
  ).toMatchObject({
    findings: [
      { rule: 'test/size', severity: 'deny', reason: 'FieldValueInvalid', value: 10 },
      { rule: 'test/advice', severity: 'warn', message: 'think again' },
    ],
    skipped: [],
  }));

test('escapes line breaks in a finding, and truncates a failure detail', async () => {
  const rules = [
    createRule('warns', { check: (_spec, at) => [warning(at, 'a\nb')] }),
    createRule('fails', { check: () => expect.unreachable(`a\n${'b'.repeat(1000)}`) }),
  ];
  const { findings, skipped } = await createEngine(rules).validate(createReview(createWidget({})), EMPTY_STATE);
  expect(findings[0].message).toBe('a\\u000ab');
  expect(skipped[0].detail).toMatch(/^.{100,450}$/);
});

test('a rule sees the request, and the old object only on an update', async () => {
  const check = vi.fn<(spec: unknown, at: Path, context: Context) => never[]>(() => []);
  const engine = createEngine([createRule('looks', { check })]);
  await engine.validate(createReview(createWidget({})), EMPTY_STATE);
  await engine.validate(createReview(createWidget({}), createOversizedWidget({ labels: { a: 'b' } })), EMPTY_STATE);
  const [create, update] = check.mock.calls.map(([, , context]) => context);
  expect(create).toMatchObject({ group: 'example.test', version: 'v1', kind: 'Widget', embedded: false });
  expect([create.meta.name, create.oldMeta, create.previous(specSubject)]).toEqual(['one', undefined, undefined]);
  expect([update.oldMeta?.labels, update.previous(specSubject)]).toEqual([{ a: 'b' }, { size: 10 }]);
  expect(update.previous({ ...specSubject, locate: () => undefined })).toBeUndefined();
});

describe('a subject', () => {
  test.each([
    ['present', specSubject.locate, ['deny spec.size', 'warn spec', 'deny spec.size']],
    ['absent', () => undefined, ['warn spec']],
  ])('that is %s is located once for all of its rules', async (_name, find, expected) => {
    const subject = { ...specSubject, locate: vi.fn(find) };
    const engine = createEngine([{ ...sizeRule, subject }, warningRule, { ...sizeRule, subject }]);
    expect(await validateAndSummarize(engine, createReview(createOversizedWidget()))).toEqual(expected);
    expect(subject.locate).toHaveBeenCalledOnce();
  });

  test('is located once in an audit, where oldObject is the object itself', async () => {
    const subject = { ...specSubject, locate: vi.fn(specSubject.locate) };
    const comparingRule = createRule('compares', {
      subject,
      check: (_spec, _at, context) => (context.previous(subject), []),
    });
    const stored = createOversizedWidget();
    expect(
      await validateAndSummarize(createEngine([comparingRule]), createReview(stored, stored, { source: 'audit' })),
    ).toEqual([]);
    expect(subject.locate).toHaveBeenCalledOnce();
  });
});

test('a value of the wrong type is reported once, and hides no other violation', async () => {
  const at = Path.of('spec');
  const violations = [
    createWrongTypeFinding(at.child('size'), 'text', 'use a number'),
    createWrongTypeFinding(at.child('paint'), 'text', 'use a map'),
    invalid(at.child('name'), 'A', 'use lower case'),
  ];
  const subject = { ...specSubject, locate: () => ({ value: {}, at, violations }) };
  const fields = [['size'], ['paint', 'colour'], ['name'], ['owner'], []];
  const requiredFieldsRule = createRule('demands', {
    subject,
    check: () => fields.map((segments) => required(at.child(...segments), 'set')),
  });
  const schemaRule = createRule('shape', { subject, check: () => violations.slice(0, 1) });
  expect(
    await validateAndSummarize(createEngine([requiredFieldsRule, schemaRule]), createReview(createWidget({}))),
  ).toEqual(['deny spec.name', 'deny spec.owner', 'deny spec', 'deny spec.size']);
});

describe('coverage', () => {
  test('an object of an uncovered kind is neither validated nor mutated', () => {
    const request = createReview({ ...createOversizedWidget(), kind: 'Gadget' });
    expect(createEngine([sizeRule]).validate(request, EMPTY_STATE)).toEqual({ findings: [], skipped: [] });
    expect(createEngine([sizeRule]).mutate(request, EMPTY_STATE).object).toBe(request.object);
    expect(createEngine([sizeRule]).findCoveredKind('other.test', 'Widget')).toBeUndefined();
  });

  test('the rules of a wildcard kind run on each kind with its prefix, including in aliased groups', async () => {
    const wildcardRule = {
      ...warningRule,
      subject: { ...specSubject, kinds: [{ ...WIDGET, kind: 'Wid*', plural: '*' }] },
    };
    const engine = createEngine([wildcardRule, sizeRule], { groupAliases: { 'example.test': ['other.test'] } });
    expect(engine.findCoveredKind('example.test', 'Widget')).toBe(WIDGET);
    expect(await validateAndSummarize(engine, createReview(createOversizedWidget()))).toEqual([
      'warn spec',
      'deny spec.size',
    ]);
    const width = createReview(createOversizedWidget(), undefined, { group: 'other.test', kind: 'Width' });
    expect(await validateAndSummarize(engine, width)).toEqual(['warn spec']);
  });

  test.each(['deny', 'off'] as const)('a kind that only audits see is not covered elsewhere, in mode %s', (mode) => {
    const auditRule = { ...sizeRule, auditOnly: true };
    const genericRule = { ...warningRule, subject: { ...specSubject, kinds: [], inEveryObject: true } };
    const findKindWithRules = (...rules: (typeof sizeRule)[]) =>
      createEngine(rules, {}, { modes: { 'test/size': mode } }).findCoveredKind('example.test', 'Widget');
    expect(findKindWithRules(auditRule, genericRule)).toBeUndefined();
    expect(findKindWithRules(auditRule, warningRule)).toBe(WIDGET);
    expect(findKindWithRules(sizeRule)).toBe(WIDGET);
  });
});
