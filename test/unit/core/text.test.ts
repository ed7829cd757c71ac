import { describe, expect, test } from 'vitest';
import * as text from '../../../src/core/text.ts';
import { isBase64 } from '../../../src/core/text.ts';

test('control characters cannot end a line, move the cursor or reorder text', () => {
  expect(text.escapeControlCharacters('a\n\u001b[31m\u202eb é\u2028\u2029')).toBe(
    'a\\u000a\\u001b[31m\\u202eb é\\u2028\\u2029',
  );
  expect(text.escapeControlCharacters('\n')).toBe('\\u000a');
  expect(text.escapeControlCharacters('plain text')).toBe('plain text');
});

test('truncates text to the maximum length, including the ellipsis', () => {
  expect(text.truncateText('abcde', 5)).toBe('abcde');
  expect(text.truncateText('abcdef', 5)).toBe('abcd…');
});

describe('quote', () => {
  test.each([
    ['say "hi"', '"say \\"hi\\""'],
    [{ token: 'secret' }, 'an object'],
    [['secret'], 'a list'],
    [null, 'null'],
    [7, '7'],
  ])('formats %j as %s', (value, expected) => expect(text.quote(value)).toBe(expected));

  test('truncates a long string', () => expect(text.quote('x'.repeat(10_000))).toBe(`"${'x'.repeat(119)}…"`));

  const webToken = Buffer.from('{"alg":"RS256","kid":"made-up"}').toString('base64url');
  test.each([
    ['a JSON Web Token', webToken],
    ['one in base64', Buffer.from(webToken).toString('base64')],
    ['an OpenShift token', `sha256~${'x'.repeat(43)}`],
    ['a bootstrap token', 'abcdef.abcdefgh12345678'],
    ['a bootstrap token of digits', '123456.1234567812345678'],
    ['a private key', '-----BEGIN PRIVATE KEY-----'],
  ])('redacts %s', (_name, secret) => expect(text.quote(secret)).toBe('text that looks like a credential'));

  test.each([
    'eyJ-team',
    'ZXlKteam',
    'sha256~short',
    'worker.productioneurope',
    'my-worker.productioneast01',
    'worker.productioneast01.example',
  ])('does not redact the name %s', (name) => expect(text.quote(name)).toBe(`"${name}"`));
});

test.each([
  [[], ''],
  [['a'], 'a'],
  [['a', 'b'], 'a or b'],
  [['a', 'b', 'c'], 'a, b or c'],
])('formats the list %j as %j', (items, expected) => expect(text.formatList(items, 'or')).toBe(expected));

test.each([
  [0, '0 rules'],
  [1, '1 rule'],
  [999, '999 rules'],
  [1_234_567, '1,234,567 rules'],
])('formats the count %d as %s', (count, expected) => expect(text.formatCount(count, 'rule')).toBe(expected));

describe('closest match', () => {
  test.each([
    ['ignore', ['Fail', 'Ignore'], 'Ignore'],
    ['AWS', ['aws'], 'aws'],
    ['gpc', ['gcp'], undefined],
    ['gc', ['gcp'], 'gcp'],
    ['prdo', ['prod'], 'prod'],
    ['prod', ['pxxx'], undefined],
    ['production', ['product'], 'product'],
    ['production', ['produc'], undefined],
    ['east', ['west', 'easy', 'last'], 'easy'],
    ['', ['a'], undefined],
  ])('of %j in %j is %j', (word, candidates, expected) =>
    expect(text.findClosestMatch(word, candidates)).toBe(expected),
  );

  test('is not computed for text over the maximum length', () => {
    expect(text.findClosestMatch('a'.repeat(120), ['a'.repeat(119)])).toHaveLength(119);
    expect(text.findClosestMatch('a'.repeat(121), ['a'.repeat(119)])).toBeUndefined();
  });

  test('is suggested only within the edit distance limit', () => {
    expect(text.didYouMean('prdo', ['prod'])).toBe(' (did you mean "prod"?)');
    expect(text.didYouMean('staging', ['prod'])).toBe('');
    expect(text.didYouMean(7, ['7'])).toBe('');
  });
});

test.each([
  ['deploy/app-1.yaml', 'deploy/app-1.yaml'],
  ['', "''"],
  ['a b', "'a b'"],
  ["a b'; rm $HOME", `'a b'\\''; rm $HOME'`],
])('quotes %j as one shell argument', (word, quoted) => expect(text.quoteShellArgument(word)).toBe(quoted));

test('isBase64 requires padding and the standard alphabet', () => {
  const texts = ['', 'a+/9', 'YQ==', 'YWI=', 'YQ', 'Y===', 'YQ==YQ==', '-abc', 'abc_'];
  expect(texts.filter(isBase64)).toEqual(['', 'a+/9', 'YQ==', 'YWI=']);
});
