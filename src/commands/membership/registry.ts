import { hasStatus } from '../../cluster/api-error.ts';
import { UserError } from '../../core/errors.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { quote } from '../../core/text.ts';
import { KUBEFED } from '../../kinds/kubefed.ts';
import { SECRET } from '../../kinds/kubernetes.ts';
import { getKubeFedConfigRef, type ObjectRef } from './objects.ts';
import type { MembershipRequest } from './request.ts';
import { getTokenOwner } from './token.ts';

const WRONG_HOST_REMEDIATION = 'check --host-cluster-context and --kubefed-namespace';

export const getSecretName = (cluster: JsonObject): string => stringAt(cluster, 'spec', 'secretRef', 'name');

/** The KubeFedClusters and Secrets in the host's KubeFed namespace, relative to the cluster that a request names. */
export class MemberRegistry {
  /** The request's KubeFedCluster, or undefined if the cluster is not joined. */
  readonly cluster: JsonObject | undefined;
  /** The Secret that `cluster` references, if it exists. */
  readonly credential: JsonObject | undefined;
  /** The names of the other clusters, keyed by the name of their Secret. */
  readonly otherClustersBySecret = new Map<string, string>();
  readonly #request: MembershipRequest;
  readonly clusters: readonly JsonObject[];
  readonly secrets: ReadonlyMap<string, JsonObject>;

  private constructor(
    request: MembershipRequest,
    clusters: readonly JsonObject[],
    secrets: ReadonlyMap<string, JsonObject>,
  ) {
    this.#request = request;
    this.clusters = clusters;
    this.secrets = secrets;
    for (const cluster of clusters) {
      const { name } = metaOf(cluster);
      if (name === request.name) this.cluster = cluster;
      else this.otherClustersBySecret.set(getSecretName(cluster), name);
    }
    this.credential = this.cluster && secrets.get(getSecretName(this.cluster));
  }

  static async read(request: MembershipRequest): Promise<MemberRegistry> {
    const { host, account } = request;
    await host.checkConnection();
    const clusters = await host.listObjects(KUBEFED.cluster, account.namespace).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
      throw new UserError(
        `${host.description} does not serve KubeFedClusters: install KubeFed, or ${WRONG_HOST_REMEDIATION}`,
      );
    });
    const secrets = await host.listObjects(SECRET, account.namespace);
    return new MemberRegistry(request, clusters, new Map(secrets.map((secret) => [metaOf(secret).name, secret])));
  }

  /** Returns the KubeFedConfig. Throws if the namespace has none, and therefore no control plane. */
  async getConfig(): Promise<JsonObject> {
    const { host, account } = this.#request;
    const ref = getKubeFedConfigRef(account.namespace);
    const config = await host.getObject(ref);
    if (!config)
      throw new UserError(`there is no ${host.describeObject(ref)}, so no control plane: ${WRONG_HOST_REMEDIATION}`);
    return config;
  }

  get clusterRef(): ObjectRef {
    return { kind: KUBEFED.cluster, name: this.#request.name, namespace: this.#request.account.namespace };
  }

  getSecretRef(name: string): ObjectRef {
    return { kind: SECRET, name, namespace: this.#request.account.namespace };
  }

  /** Returns the Secrets that contain a token of the request's service account and that no cluster references. */
  listLeftoverSecrets(): JsonObject[] {
    return [...this.secrets.values()].filter(
      (secret) => this.isLeftoverSecret(secret) && getTokenOwner(secret)?.name === this.#request.account.name,
    );
  }

  /** Returns whether `secret` was stored by a join of any cluster and no cluster references it. */
  isLeftoverSecret(secret: JsonObject): boolean {
    return (
      secret !== this.credential &&
      !this.otherClustersBySecret.has(metaOf(secret).name) &&
      getTokenOwner(secret) !== undefined
    );
  }

  /** Throws if the cluster was joined with a different service account, which this request would skip. */
  checkAccount(): void {
    const { name, account } = this.#request;
    const owner = getTokenOwner(this.credential)?.name;
    if (owner === undefined || owner === account.name || !owner.startsWith(`${name}-`)) return;
    throw new UserError(
      `${quote(name)} is joined as service account ${quote(owner)}, not ${quote(account.name)}: ` +
        `give --host-cluster-name ${quote(owner.slice(name.length + 1))}`,
    );
  }
}
