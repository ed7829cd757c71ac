import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/webhook/limits.ts';
import { WaitingReviews } from '../../../src/webhook/waiting-reviews.ts';

const createBody = (valueCount: number) => JSON.stringify(Array(valueCount).fill(0));

test('rejects large bodies, and only those, while waiting reviews are at the limit', async () => {
  const waitingReviews = new WaitingReviews();
  const { promise, resolve } = Promise.withResolvers();
  const response = waitingReviews.track(createBody(LIMITS.waitingValues), promise);
  const largeBody = createBody(LIMITS.ordinaryValues + 1);
  expect(() => waitingReviews.requireCapacity(largeBody)).toThrow(expect.objectContaining({ statusCode: 429 }));
  expect(() => waitingReviews.requireCapacity(createBody(LIMITS.ordinaryValues))).not.toThrow();
  resolve('done');
  expect(await response).toBe('done');
  expect(() => waitingReviews.requireCapacity(largeBody)).not.toThrow();
});
