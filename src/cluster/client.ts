import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage, UserError } from '../core/errors.ts';
import { stringAt, type JsonObject } from '../core/json.ts';
import { truncateText } from '../core/text.ts';
import { ApiError, hasStatus } from './api-error.ts';
import type { ClusterConfig } from './cluster-config.ts';
import { parseListParts, type ListPart } from './list-parts.ts';
import { Transport } from './transport.ts';

const DEFAULT_TIMEOUT_MS = 30_000;
const METADATA_LIST_MEDIA_TYPE = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
const PAGE_SIZE = 500;
/** The API server buffers a whole page in memory, and allows one minute for it to be read. */
const MAX_PAGE_BYTES = 32 * 2 ** 20;
/** As in client-go. */
const MAX_RETRIES = 10;
const MAX_RETRY_AFTER_SECONDS = 3600;

export interface CallOptions {
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** Default `application/json`. */
  readonly contentType?: string;
  /** For a list: requests only the metadata of each item. */
  readonly metadataOnly?: boolean;
  /** Aborts the call. The default is a timeout of 30 seconds, which for a list restarts with each page. */
  readonly signal?: AbortSignal | undefined;
}

export interface Page {
  readonly items: readonly JsonObject[];
  /** Guaranteed to be set only on the last page. */
  readonly resourceVersion: string;
}

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  readonly object: JsonObject;
}

/** A JSON client for one API server. A call that receives status 429 is retried until its signal aborts. */
export class KubeClient {
  readonly server: string;
  readonly #transport: Transport;
  readonly config: ClusterConfig;

  constructor(config: ClusterConfig) {
    this.config = config;
    this.server = config.endpoint.server;
    this.#transport = new Transport(config);
  }

  /** `context "prod" at https://…`, with no credentials. */
  get description(): string {
    const { context } = this.config;
    const name = context === undefined ? "the pod's service account" : `context ${JSON.stringify(context)}`;
    return `${name} at ${this.#route}`;
  }

  /**
   * Obtains credentials without a timeout, since an exec plugin may wait for user input. Optional: the first call
   * obtains them otherwise.
   */
  async logIn(): Promise<void> {
    await this.#transport.logIn();
  }

  async call(
    method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
    path: string,
    options: CallOptions = {},
  ): Promise<JsonObject> {
    const signal = options.signal ?? AbortSignal.timeout(DEFAULT_TIMEOUT_MS);
    try {
      return (await json(await this.#send(method, path, { ...options, signal }))) as JsonObject;
    } catch (error) {
      throw this.#toApiError(error, signal);
    }
  }

  /** Returns the object at `path`, or undefined if the object or its API does not exist. */
  async get(path: string, options?: CallOptions): Promise<JsonObject | undefined> {
    try {
      return await this.call('GET', path, options);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /**
   * Yields the collection at `path` in pages of a few megabytes, regardless of object size. Items of built-in kinds
   * have no `apiVersion` or `kind`.
   */
  async *listPages(path: string, options: CallOptions = {}): AsyncGenerator<Page> {
    const maxLimit = Number(options.query?.limit ?? PAGE_SIZE);
    let limit = maxLimit;
    let continueToken = '';
    do {
      // The continue token encodes the resource version, so `resourceVersion` is cleared.
      const query = {
        ...options.query,
        limit: String(limit),
        ...(continueToken && { continue: continueToken, resourceVersion: '' }),
      };
      let [itemCount, byteCount] = [0, 0];
      for await (const { list, bytes } of this.#listParts(path, { ...options, query })) {
        const items = (list.items ?? []) as JsonObject[];
        [itemCount, byteCount] = [itemCount + items.length, byteCount + bytes];
        continueToken = stringAt(list, 'metadata', 'continue');
        yield { items, resourceVersion: stringAt(list, 'metadata', 'resourceVersion') };
      }
      if (itemCount > 0) limit = Math.min(maxLimit, Math.ceil((MAX_PAGE_BYTES * itemCount) / byteCount));
    } while (continueToken);
  }

  /** Yields the watch events for `path`. Returns when the server ends the watch, and throws if the stream fails. */
  async *watch(path: string, query: Readonly<Record<string, string>>, signal: AbortSignal): AsyncGenerator<WatchEvent> {
    let response: IncomingMessage | undefined;
    try {
      response = await this.#send('GET', path, { query: { ...query, watch: 'true' }, signal });
      for await (const line of createInterface({ input: response })) {
        const event = JSON.parse(line) as WatchEvent;
        if (event.type === 'ERROR') throw new ApiError(Number(event.object.code), stringAt(event.object, 'message'));
        yield event;
      }
      if (!response.complete) throw new Error('the watch connection closed prematurely');
    } catch (error) {
      throw this.#toApiError(error, signal);
    } finally {
      if (!response?.complete) response?.destroy();
    }
  }

  close(): void {
    this.#transport.close();
  }

  get #route(): string {
    const { proxy } = this.#transport;
    return proxy ? `${this.server} through proxy ${proxy.protocol}//${proxy.host}` : this.server;
  }

  async *#listParts(path: string, options: CallOptions): AsyncGenerator<ListPart> {
    const idleController = new AbortController();
    const signal = options.signal ?? idleController.signal;
    const startTimer = (): NodeJS.Timeout => setTimeout(() => idleController.abort(), DEFAULT_TIMEOUT_MS).unref();
    let timer = startTimer();
    try {
      for await (const part of parseListParts(await this.#send('GET', path, { ...options, signal }))) {
        // The timeout is suspended while the caller processes a part.
        clearTimeout(timer);
        yield part;
        timer = startTimer();
      }
    } catch (error) {
      throw this.#toApiError(error, signal);
    } finally {
      clearTimeout(timer);
    }
  }

  async #send(
    method: string,
    path: string,
    { query, body, contentType, metadataOnly, signal }: CallOptions & { readonly signal: AbortSignal },
  ): Promise<IncomingMessage> {
    const url = new URL(this.server + path);
    url.search = new URLSearchParams(query).toString();
    const payload = body === undefined ? undefined : Buffer.from(JSON.stringify(body));
    const headers = {
      // Node computes the length for other methods, but would send a DELETE body without `content-length`.
      ...(payload && { 'content-length': payload.length }),
      accept: metadataOnly ? METADATA_LIST_MEDIA_TYPE : 'application/json',
      'content-type': contentType ?? 'application/json',
      'user-agent': 'fleetgate',
    };
    for (let retryCount = 0; ; retryCount++) {
      const response = await this.#transport.send({ method, url, headers, payload, signal });
      if ((response.statusCode ?? 0) < 300) return response;
      const apiError = await readApiError(response);
      const delaySeconds = getRetryDelaySeconds(response);
      if (delaySeconds === undefined || retryCount === MAX_RETRIES) throw apiError;
      await sleep(delaySeconds * 1000, undefined, { signal }).catch(() => Promise.reject(apiError));
    }
  }

  #toApiError(error: unknown, signal: AbortSignal): ApiError {
    if (error instanceof ApiError) return error;
    // The credentials could not be obtained.
    if (error instanceof UserError) return new ApiError(0, error.message);
    // If one connection is unresponsive, the idle ones are too, and each would cost a call its full timeout.
    if (signal.aborted) this.#transport.dropIdleConnections();
    return new ApiError(
      0,
      `cannot reach ${this.#route}: ${signal.aborted ? 'request timed out' : getErrorMessage(error)}`,
    );
  }
}

async function readApiError(response: IncomingMessage): Promise<ApiError> {
  const status = response.statusCode ?? 0;
  const body = await text(response);
  let message;
  try {
    message = stringAt(JSON.parse(body), 'message');
  } catch {
    message = truncateText(body.trim());
  }
  return new ApiError(status, message || `HTTP ${status}`);
}

/**
 * Returns the delay before a retry, or undefined if the response is not retryable. A 429 from a load balancer may have
 * no `Retry-After` header.
 */
function getRetryDelaySeconds({ statusCode = 0, headers }: IncomingMessage): number | undefined {
  const header = headers['retry-after'] ?? '';
  const delaySeconds = /^\d+$/.test(header) ? Math.min(Number(header), MAX_RETRY_AFTER_SECONDS) : undefined;
  if (statusCode === 429) return delaySeconds ?? 1;
  return statusCode >= 500 ? delaySeconds : undefined;
}
