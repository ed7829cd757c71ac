import { raceWithAbort } from './abort.ts';

/** Less than the API server's maximum webhook timeout, so that a hung read blocks the queued ones only briefly. */
const READ_TIMEOUT_MS = 5000;

interface ReadQueue<T> {
  running: Promise<T>;
  next?: Promise<T>;
}

/** Coalesces the live reads of a burst of denials, with at most one read in flight for each key. */
export class SharedReads<T> {
  readonly #queues = new Map<string, ReadQueue<T>>();

  /**
   * Returns the result of a `read` that starts after this call, since one already in flight might miss a recent write.
   * Rejects when `deadline` aborts.
   */
  readFresh(key: string, read: (signal: AbortSignal) => Promise<T>, deadline: AbortSignal): Promise<T> {
    const startRead = (): Promise<T> => this.#startRead(key, read);
    const queue = this.#queues.get(key);
    const result = queue ? (queue.next ??= queue.running.then(startRead, startRead)) : startRead();
    return raceWithAbort(result, deadline, 'the request to the API server timed out');
  }

  #startRead(key: string, read: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const queue: ReadQueue<T> = {
      running: read(AbortSignal.timeout(READ_TIMEOUT_MS)).finally(() => {
        if (!queue.next) this.#queues.delete(key);
      }),
    };
    this.#queues.set(key, queue);
    return queue.running;
  }
}
