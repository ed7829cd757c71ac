import { describe, expect, test } from 'vitest';
import * as factories from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';

const at = Path.of('spec');

test.each([
  ['required', [], 'FieldValueRequired', 'Required value: fix it', undefined],
  ['invalid', ['a'], 'FieldValueInvalid', 'Invalid value: "a": fix it', 'a'],
  ['invalid', [{ token: 'a' }], 'FieldValueInvalid', 'Invalid value: an object: fix it', undefined],
  ['createWrongTypeFinding', ['text'], 'FieldValueTypeInvalid', 'Invalid value: text: fix it', undefined],
  ['duplicate', [7], 'FieldValueDuplicate', 'Duplicate value: 7: fix it', 7],
  ['unsupported', ['west', ['on']], 'FieldValueNotSupported', 'Unsupported value: "west": fix it', 'west'],
  ['notFound', ['a'], 'FieldValueNotFound', 'Not found: "a": fix it', 'a'],
  ['forbidden', [], 'FieldValueForbidden', 'Forbidden: fix it', undefined],
  ['tooLong', [], 'FieldValueTooLong', 'Too long: fix it', undefined],
  ['tooMany', [], 'FieldValueTooMany', 'Too many: fix it', undefined],
])('%s of %j creates a denial with the Kubernetes message prefix', (builder, values, reason, message, value) =>
  expect((factories as any)[builder](at, ...values, 'fix it')).toEqual({
    severity: 'deny',
    reason,
    at,
    value,
    message,
  }),
);

test('unsupported lists the supported values and suggests the closest', () =>
  expect(factories.unsupported(at, 'fail', [0, 'Fail', 'Ignore']).message).toBe(
    'Unsupported value: "fail": use 0, "Fail" or "Ignore" (did you mean "Fail"?)',
  ));

test('a warning has no message prefix, and asWarning changes only the severity', () => {
  expect(factories.warning(at, 'odd')).toEqual({ severity: 'warn', reason: 'FieldValueInvalid', at, message: 'odd' });
  const denial = factories.invalid(at, 'a', 'fix it');
  expect(factories.asWarning(denial)).toEqual({ ...denial, severity: 'warn' });
});

test('redaction removes the value from the message, but keeps it for ratcheting', () =>
  expect(factories.redactFindingValue(factories.invalid(at, 'secret', 'fix it'), 'name a Secret')).toMatchObject({
    message: 'Invalid value: name a Secret',
    value: 'secret',
  }));

test('restingOn accumulates dependency paths', () => {
  const finding = factories.restingOn(
    factories.restingOn(factories.required(at, 'set it'), Path.of('a')),
    Path.of('b'),
  );
  expect(finding.dependsOn?.map(String)).toEqual(['a', 'b']);
});

test('the code determines whether a finding applies to the key', () => {
  const codes = ['unknown-field', 'invalid-key', 'too-many-violations', undefined];
  expect(codes.map((code) => factories.isKeyFinding({ code }))).toEqual([true, true, false, false]);
});

describe('duplicates', () => {
  const findDuplicates = (...names: (string | number | undefined)[]) =>
    factories
      .duplicates(
        names.map((name) => ({ name })),
        'name',
        at,
        'rename it',
      )
      .map((finding) => `${finding.at} repeats ${finding.dependsOn}`);

  test('depends on the first item with the same name', () => {
    expect(findDuplicates(0, 0)).toEqual(['spec[1].name repeats spec[0].name']);
    expect(findDuplicates('b', 'a', 'a', 'a')).toEqual([
      'spec[2].name repeats spec[1].name',
      'spec[3].name repeats spec[1].name',
    ]);
  });

  test('ignores missing names and a missing list', () => {
    expect(findDuplicates('', '', undefined, undefined)).toEqual([]);
    expect(findDuplicates('a')).toEqual([]);
    expect(factories.duplicates(undefined, 'name', at, 'rename it')).toEqual([]);
  });
});

test('the finding for too many violations reports that validation stopped', () =>
  expect(factories.createTooManyViolationsFinding(at, 1000)).toMatchObject({
    code: 'too-many-violations',
    message: 'Too many: violations past the limit of 1,000, so the rest was not checked; fix these first',
  }));
