import { describe, expect, test } from 'vitest';
import { asWarning, duplicates, forbidden, invalid, required, type Finding } from '../../../src/core/finding.ts';
import type { Path } from '../../../src/core/path.ts';
import {
  summarizeFindings,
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

/** Validates an update of the spec from `before` to `after` with `check`, and returns the summarized result. */
const validateUpdate = (check: (spec: any, at: Path, context: any) => Finding[], before: object, after: object) => {
  const subject = { ...specSubject, kinds: [{ ...WIDGET, listKeys: { parts: 'serial' } }] };
  return validateAndSummarize(
    createEngine([createRule('rule', { subject, check })]),
    createReview(createWidget(after), createWidget(before)),
  );
};
const createLongText = (middle: string) => `${'a'.repeat(500)}${middle}${'z'.repeat(500)}`;

test('an existing violation is a warning that states why it is allowed', async () =>
  expect(
    (
      await createEngine([sizeRule]).validate(
        createReview(createOversizedWidget(), createOversizedWidget()),
        EMPTY_STATE,
      )
    ).findings,
  ).toMatchObject([
    {
      severity: 'warn',
      message: 'Invalid value: 10: at most 9 (allowed, as the stored object has this violation too)',
    },
  ]));

test('a violation is new if the old object was valid or lacked the subject', async () => {
  expect(
    await validateAndSummarize(createEngine([sizeRule]), createReview(createOversizedWidget(), createWidget({}))),
  ).toEqual(['deny spec.size']);
  const subject = { ...specSubject, locate: (context: any) => context.object.spec.size && specSubject.locate(context) };
  expect(
    await validateAndSummarize(
      createEngine([{ ...sizeRule, subject }]),
      createReview(createOversizedWidget(), createWidget({})),
    ),
  ).toEqual(['deny spec.size']);
});

test('does not ratchet existing violations when source is "audit"', async () => {
  const stored = createOversizedWidget();
  expect(
    await validateAndSummarize(createEngine([sizeRule]), createReview(stored, stored, { source: 'audit' })),
  ).toEqual(['deny spec.size']);
});

test('a rule about the change is never ratcheted', async () => {
  const immutableRule = createRule('fixed', {
    check: ({ colour }, at, context) =>
      context.previous(specSubject).colour === colour ? [] : [forbidden(at, 'keep it')],
  });
  const request = createReview(createWidget({ colour: 'red' }), createWidget({ colour: 'blue' }));
  expect(await validateAndSummarize(createEngine([immutableRule]), request)).toEqual(['deny spec']);
});

test('validates the stored object only if there is a denial', async () => {
  const seenSizes: number[] = [];
  const recordSize = ({ size }: any, at: Path) => (seenSizes.push(size), [asWarning(required(at, 'set it'))]);
  expect(await validateUpdate(recordSize, { size: 1 }, { size: 2 })).toEqual(['warn spec']);
  expect(seenSizes).toEqual([2]);
});

describe('in a list', () => {
  const validateOwners = ({ parts }: any, at: Path) => [
    ...duplicates(parts, 'name', at.child('parts'), 'rename one'),
    ...parts.flatMap((part: any, index: number) => (part.owner ? [] : required(at.child('parts', index), 'own it'))),
  ];
  const validateChange = (before: object[], after: object[]) =>
    validateUpdate(validateOwners, { parts: before }, { parts: after });
  const createManifest = (kind: string, namespace: string, name: string) => ({ kind, metadata: { namespace, name } });

  test.each([
    ['name', { name: 'a' }, { name: 'b' }],
    ['long name', { name: createLongText('a') }, { name: createLongText('b') }],
    ['key', { key: 'a' }, { key: 'b' }],
    ["kind's list key", { serial: 'a', key: 'same' }, { serial: 'b', key: 'same' }],
    ['kind', createManifest('A', 'shop', 'one'), createManifest('B', 'shop', 'one')],
    ['namespace', createManifest('A', 'shop', 'one'), createManifest('A', 'depot', 'one')],
    ['metadata.name', createManifest('A', 'shop', 'one'), createManifest('A', 'shop', 'two')],
  ])('an item is identified by its %s', async (_name, stored, other) => {
    const edited = { ...stored, note: 'edited' };
    expect(await validateChange([stored], [other, edited])).toEqual(['deny spec.parts[0]', 'warn spec.parts[1]']);
    expect(await validateChange([stored], [other])).toEqual(['deny spec.parts[0]']);
  });

  test('a third item with the same name is a new violation', async () => {
    const part = { name: 'a', owner: 'me' };
    expect(await validateChange([part, part], [part, part, part])).toEqual([
      'warn spec.parts[1].name',
      'deny spec.parts[2].name',
    ]);
  });

  test('for unnamed items, matches the violation at an unchanged index first', async () => {
    expect(await validateChange([{ owner: 'me' }, {}], [{}, {}])).toEqual(['deny spec.parts[0]', 'warn spec.parts[1]']);
    expect(await validateChange([{ owner: 'me' }, {}], [{}])).toEqual(['warn spec.parts[0]']);
  });

  test('each stored violation matches one finding, at any index', async () => {
    const owned = { owner: 'me' };
    expect(await validateChange([owned, {}, {}], [{}, {}, owned, {}])).toEqual([
      'warn spec.parts[0]',
      'warn spec.parts[1]',
      'deny spec.parts[3]',
    ]);
  });
});

describe('an invalid value', () => {
  const checkWithValue = ({ value }: any, at: Path) => [invalid(at.child('value'), value, 'change it')];
  const checkWithoutValue = (_spec: any, at: Path) => [forbidden(at.child('value'), 'change it')];

  test.each([
    ['60s', '1m'],
    ['1.1h', '66m'],
    ['1Gi', '1024Mi'],
    ['500m', '0.5'],
    ['9m', '0.009'],
    ['1.1k', 1100],
    [{ a: 1 }, { a: 2 }],
    [[1], [1, 2]],
  ])('%j changed to the equivalent %j is ratcheted', async (before, after) =>
    expect(await validateUpdate(checkWithValue, { value: before }, { value: after })).toEqual(['warn spec.value']),
  );

  test.each([
    [10, 11],
    ['a', 'b'],
    ['60s', '61s'],
    ['1s', '1000'],
    ['1Gi', '1G'],
    [{}, []],
    [{}, null],
    [true, false],
  ])('%j changed to %j is a new violation, whether or not the finding records it', async (before, after) => {
    for (const check of [checkWithValue, checkWithoutValue])
      expect(await validateUpdate(check, { value: before }, { value: after })).toEqual(['deny spec.value']);
  });

  test('is compared in full, however long', async () => {
    expect(
      await validateUpdate(checkWithValue, { value: createLongText('a') }, { value: createLongText('a') }),
    ).toEqual(['warn spec.value']);
    expect(
      await validateUpdate(checkWithValue, { value: createLongText('a') }, { value: createLongText('b') }),
    ).toEqual(['deny spec.value']);
  });
});

describe('a finding', () => {
  /** Returns a finding at `spec.field`, with the overrides in the spec's `finding`. */
  const reportSpecFinding = ({ finding }: any, at: Path) => [{ ...required(at.child('field'), 'set it'), ...finding }];
  const validateChange = (before: object, after: object) =>
    validateUpdate(reportSpecFinding, { finding: before }, { finding: after });

  test.each([
    ['message', { message: 'old words' }, { message: 'new words' }],
    ['spelling of its values', { value: ['60s', 'a'] }, { value: ['1m', 'a'] }],
  ])('with another %s is ratcheted', async (_name, before, after) =>
    expect(await validateChange(before, after)).toEqual(['warn spec.field']),
  );

  test.each([
    ['code', { code: 'a' }, { code: 'b' }],
    ['reason', {}, { reason: 'FieldValueForbidden' }],
    ['severity', { severity: 'warn' }, {}],
    ['value', { value: 'a' }, { value: 'b' }],
    ['second value', { value: ['a'] }, { value: ['a', 'b'] }],
    [
      'start of a long value',
      { value: `${'a'.repeat(200)}1${createLongText('')}` },
      { value: `${'a'.repeat(200)}2${createLongText('')}` },
    ],
    ['end of a long value', { value: `${createLongText('')}1z` }, { value: `${createLongText('')}2z` }],
  ])('with another %s is a new violation', async (_name, before, after) =>
    expect(await validateChange(before, after)).toEqual(['deny spec.field']),
  );

  test('at another field is a new violation', async () => {
    const check = ({ field }: any, at: Path) => [required(at.child(field, 'name'), 'set it')];
    expect(await validateUpdate(check, { field: 'a' }, { field: 'b' })).toEqual(['deny spec.b.name']);
  });

  test('about a key is ratcheted when the value changes', async () => {
    const check = (_spec: any, at: Path) => [{ ...forbidden(at.child('typo'), 'remove it'), code: 'unknown-field' }];
    expect(await validateUpdate(check, { typo: 1 }, { typo: 2 })).toEqual(['warn spec.typo']);
  });
});

test('does not match a violation against that of another rule', async () => {
  const rules = ['a', 'b'].map((name) =>
    createRule(name, { check: (spec, at) => (spec[name] ? [forbidden(at, 'remove it')] : []) }),
  );
  const result = await createEngine(rules).validate(
    createReview(createWidget({ b: true }), createWidget({ a: true })),
    EMPTY_STATE,
  );
  expect(summarizeFindings(result)).toEqual(['deny spec']);
});
