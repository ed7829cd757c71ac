import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { getErrorMessage, getSystemErrorDescription } from '../../../src/core/errors.ts';

test.each([
  ['an error', new Error('refused'), 'refused'],
  ['an error with no message', new Error(), ''],
  ['thrown text', 'refused', 'refused'],
  ['a connection that failed at each address', new AggregateError([new Error('refused'), new Error('x')]), 'refused'],
  ['several errors with a message of their own', new AggregateError([new Error('x')], 'all failed'), 'all failed'],
])('returns the message of %s', (_name, error, message) => expect(getErrorMessage(error)).toBe(message));

test('describes a system error without the syscall and path', async () => {
  expect(await readFile(new URL('missing', import.meta.url)).catch(getSystemErrorDescription)).toBe(
    'no such file or directory',
  );
  expect(getSystemErrorDescription(new Error('not from the system'))).toBe('not from the system');
});
