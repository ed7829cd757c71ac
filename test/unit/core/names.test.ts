import { expect, test } from 'vitest';
import * as names from '../../../src/core/names.ts';
import { Path } from '../../../src/core/path.ts';
import { matchesName } from '../../../src/core/patterns.ts';

const repeatLetter = (count: number) => 'a'.repeat(count);

test.each([
  ['dnsLabelFault', ['a', '1-b', repeatLetter(63)], ['', 'A', 'a.b', '-a', 'a-', repeatLetter(64)], '63 lower-case'],
  [
    'dnsSubdomainFault',
    ['a', 'a.b-c.d', repeatLetter(253)],
    ['', 'A', 'a..b', 'a.', repeatLetter(254)],
    '253 lower-case',
  ],
  ['labelValueFault', ['', 'A_b.c-1', repeatLetter(63)], ['a b', '_a', 'a.', 'a/b', repeatLetter(64)], '63 letters'],
  [
    'labelKeyFault',
    ['app', 'node-role.kubernetes.io/infra', repeatLetter(63), `${repeatLetter(253)}/${repeatLetter(63)}`],
    ['', 'a/', 'a/b/c', '-a', 'a b', 'A_ b', repeatLetter(64), `a/${repeatLetter(64)}`, `${repeatLetter(64)}/-`],
    'after an optional "example.com/" prefix, use at most 63',
  ],
  [
    'labelKeyFault',
    ['example.com/A'],
    ['/a', 'Example.com/a', `${repeatLetter(254)}/a`],
    'before the "/", use at most 253',
  ],
  ['getPathSegmentError', ['system:Admin', '...', '.a', 'a.'], ['.', '..', 'a/b', '50%'], 'use no "/"'],
] as const)('%s agrees with Kubernetes (%#)', (validatorName, valid, invalid, remediation) => {
  for (const name of valid) expect(names[validatorName](name), name).toBeUndefined();
  for (const name of invalid) expect(names[validatorName](name), name).toEqual(expect.stringContaining(remediation));
});

test('reports an invalid label key and value as separate violations', () => {
  const findings = names.labelFindings({ good: 'yes', empty: '', 'a b': 'c d' }, Path.of('labels'));
  expect(findings.map(({ at }) => String(at))).toEqual(['labels[a b]', 'labels[a b]']);
  expect(findings).toMatchObject([
    { code: 'invalid-key', value: 'a b', message: expect.stringContaining('not a label key') },
    { value: 'c d', message: expect.stringContaining('not a label value') },
  ]);
});

test('an annotation may have upper case in its prefix, and any value', () => {
  expect(names.validateAnnotations({ 'Example.com/note': 'any text!', 'a b': '' }, Path.root)).toMatchObject([
    { code: 'invalid-key', value: 'a b', message: expect.stringContaining('not an annotation key') },
  ]);
});

test.each([
  [['bob', 'alice'], 'alice', true],
  [['ali'], 'alice', false],
  [['ali*'], 'alice', true],
  [['ali*'], 'ali', true],
  [['ali*'], 'alan', false],
  [['ali*'], 'natali', false],
  [['*ice'], 'alice', false],
  [['*'], 'alice', true],
  [['*'], '', false],
  [['*'], undefined, false],
  [[], 'alice', false],
])('the patterns %j match %j: %s', (patterns, name, expected) => expect(matchesName(patterns, name)).toBe(expected));
