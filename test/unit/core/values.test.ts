import { expect, test } from 'vitest';
import { parseDuration } from '../../../src/core/duration.ts';
import { parseQuantity } from '../../../src/core/quantity.ts';

test.each([
  ['0', 0],
  ['+0', 0],
  ['0s', 0],
  ['90s', 90_000],
  ['+5s', 5000],
  ['1h30m', 5_400_000],
  ['1.5h', 5_400_000],
  ['1.25s', 1250],
  ['1.s', 1000],
  ['.25s', 250],
  ['-2ms', -2],
  ['1000us', 1],
  ['1000µs', 1],
  ['1000μs', 1],
  ['1000000ns', 1],
  ['2562047h', 2562047 * 3_600_000],
])('the duration %j is %d ms', (text, milliseconds) => expect(parseDuration(text)).toBe(milliseconds));

test.each([
  '',
  '20',
  '1d',
  '1d12h',
  's',
  '1 s',
  '1s ',
  '+',
  '00',
  '1e3s',
  '1h-5m',
  '2562048h',
  '9223372036854775808ns',
])('Go rejects the duration %j', (text) => expect(parseDuration(text)).toBeUndefined());

test.each([
  ['1Ki', 1024],
  ['16Gi', 16 * 2 ** 30],
  ['1.25Mi', 1.25 * 2 ** 20],
  ['2k', 2000],
  ['-2k', -2000],
  ['500m', 0.5],
  ['.25', 0.25],
  ['3.', 3],
  [' 12 ', 12],
  ['1e3', 1000],
  ['1e+12', 1e12],
  ['5e-1', 0.5],
  ['1E', 1e18],
  [7, 7],
])('the quantity %j is %d', (text, value) => expect(parseQuantity(text)).toBe(value));

test.each(['', '16GB', '1K', 'Gi', '1 Gi', 'x1', '1e'])('Kubernetes rejects the quantity %j', (text) =>
  expect(parseQuantity(text)).toBeUndefined(),
);
