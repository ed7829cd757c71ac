import { formatCount } from '../core/text.ts';
import { countValues, hasMoreValuesThan, LIMITS, RequestError } from './limits.ts';

/** Bounds the memory of the reviews that wait for a live read. All other reviews run to completion one at a time. */
export class WaitingReviews {
  #valueCount = 0;

  /** Throws HTTP 429 if `LIMITS.waitingValues` is reached and `body` exceeds `LIMITS.ordinaryValues`. */
  requireCapacity(body: string): void {
    if (this.#valueCount < LIMITS.waitingValues || !hasMoreValuesThan(body, LIMITS.ordinaryValues)) return;
    const limit = formatCount(LIMITS.waitingValues, 'JSON value');
    throw new RequestError(429, `reviews that wait for the API server exceed the limit of ${limit}; try again`);
  }

  /** Counts the values of `body` until `response` settles. */
  track<T>(body: string, response: Promise<T>): Promise<T> {
    const valueCount = countValues(body, LIMITS.values);
    this.#valueCount += valueCount;
    return response.finally(() => (this.#valueCount -= valueCount));
  }
}
