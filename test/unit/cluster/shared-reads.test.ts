import { expect, test } from 'vitest';
import { SharedReads } from '../../../src/cluster/shared-reads.ts';

test('coalesces calls into one read that starts after them, and rejects at the deadline', async () => {
  const reads = new SharedReads<number>();
  const neverAborted = new AbortController().signal;
  let readCount = 0;
  const countRead = async () => ++readCount;
  expect(await Promise.all([1, 2, 3, 4].map(() => reads.readFresh('key', countRead, neverAborted)))).toEqual([
    1, 2, 2, 2,
  ]);
  await expect(reads.readFresh('key', () => new Promise(() => {}), AbortSignal.timeout(1))).rejects.toThrow(
    'timed out',
  );
});
