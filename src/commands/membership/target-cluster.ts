import { getApiPath } from '../../cluster/api-path.ts';
import { ApiError } from '../../cluster/api-error.ts';
import type { CallOptions, KubeClient } from '../../cluster/client.ts';
import type { Access } from '../../core/cluster.ts';
import { valueAt, type JsonObject } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import { quote } from '../../core/text.ts';
import type { ObjectRef } from './objects.ts';

const CONNECTION_TIMEOUT_MS = 10_000;

/** The host or the member cluster. Its API errors are prefixed with its role and context. */
export class TargetCluster {
  readonly #role: 'host' | 'member';
  readonly client: KubeClient;

  constructor(role: 'host' | 'member', client: KubeClient) {
    this.#role = role;
    this.client = client;
  }

  get context(): string {
    return this.client.config.context ?? 'inClusterContext';
  }

  get description(): string {
    return `the ${this.#role} (context ${quote(this.context)})`;
  }

  describeObject({ kind, namespace, name }: ObjectRef): string {
    return `${kind.kind} ${namespace === undefined ? '' : `${namespace}/`}${name} in the ${this.#role}`;
  }

  /** Throws unless the API server responds and authenticates the user. */
  async checkConnection(): Promise<void> {
    await this.#prefixApiError(this.client.call('GET', '/api', { signal: AbortSignal.timeout(CONNECTION_TIMEOUT_MS) }));
  }

  /** Returns the object that `ref` identifies, or undefined if it does not exist. */
  getObject(ref: ObjectRef, options?: CallOptions): Promise<JsonObject | undefined> {
    return this.#prefixApiError(this.client.get(getApiPath(ref.kind, ref), options));
  }

  listObjects(kind: Kind, namespace: string): Promise<JsonObject[]> {
    const collectItems = async (): Promise<JsonObject[]> => {
      const pages = [];
      for await (const { items } of this.client.listPages(getApiPath(kind, { namespace }))) pages.push(items);
      return pages.flat();
    };
    return this.#prefixApiError(collectItems());
  }

  async isAllowed(resourceAttributes: Access): Promise<boolean> {
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    const review = await this.#prefixApiError(
      this.client.call('POST', path, { body: { spec: { resourceAttributes } } }),
    );
    return valueAt(review, 'status', 'allowed') === true;
  }

  async #prefixApiError<T>(call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      throw error instanceof ApiError ? new ApiError(error.status, `${this.description}: ${error.message}`) : error;
    }
  }
}
