/** Settles like `promise`, or rejects with `message` when `signal` aborts. The underlying operation is not canceled. */
export function raceWithAbort<T>(promise: Promise<T>, signal: AbortSignal, message = 'aborted'): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(new Error(message));
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort);
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}
