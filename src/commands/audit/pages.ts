import { setImmediate } from 'node:timers/promises';
import { hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';

/** Small enough that a page of typical objects is parsed in one part, so the next can be requested immediately. */
const PAGE_SIZE = '250';
const MAX_ATTEMPTS = 4;

/**
 * Yields every object of the collection at `path` once, in pages. Prefetches the next page while the caller processes
 * the current one.
 */
export async function* listUniquePages(
  client: KubeClient,
  path: string,
  query: Record<string, string> = {},
): AsyncGenerator<JsonObject[]> {
  const seenKeys = new Set<string>();
  const isNew = (object: JsonObject): boolean =>
    seenKeys.size <
    seenKeys.add(`${stringAt(object, 'metadata', 'namespace')}/${stringAt(object, 'metadata', 'name')}`).size;

  for (let attempt = 1; ; attempt++) {
    try {
      for await (const { items } of prefetchNext(client.listPages(path, { query: { ...query, limit: PAGE_SIZE } })))
        yield items.filter(isNew);
      return;
    } catch (error) {
      // Status 410 means that the continue token has expired: restart the list and skip the objects already yielded.
      if (!hasStatus(error, 410) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

async function* prefetchNext<T>(source: AsyncIterator<T>): AsyncGenerator<T> {
  for (let current = await source.next(); !current.done;) {
    const next = source.next();
    // Marks the promise as handled. If it fails, the error is thrown when it is awaited below.
    next.catch(() => undefined);
    // The request is sent only on the next iteration of the event loop.
    await setImmediate();
    yield current.value;
    current = await next;
  }
}
