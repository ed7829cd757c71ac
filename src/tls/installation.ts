import { getApiPath } from '../cluster/api-path.ts';
import type { KubeClient } from '../cluster/client.ts';
import { ADMISSION_GROUP, WEBHOOK_CONFIGURATIONS } from '../cluster/webhook-configurations.ts';
import { UserError } from '../core/errors.ts';
import { Draft, stringAt, valueAt, type JsonObject } from '../core/json.ts';
import { parseCertificates, type Certificate } from './x509.ts';

export interface InstallationNames {
  readonly namespace: string;
  readonly secret: string;
  /** Also the name of both webhook configurations. */
  readonly service: string;
}

/** The API collection path and the name of an object. */
export interface ObjectAddress {
  readonly collection: string;
  readonly name: string;
}

export interface StoredWebhookConfiguration {
  readonly address: ObjectAddress;
  readonly object: JsonObject;
  /** The webhooks that call this installation's Service. Any other webhook belongs to another installation. */
  readonly webhooks: readonly { index: number; caBundle: string }[];
}

const WATCH_TIMEOUT_SECONDS = 60;

/**
 * Reads and writes the certificate Secret and the two webhook configurations. Each write includes the `resourceVersion`
 * that was read, so it fails with a conflict after a concurrent write.
 */
export class Installation {
  readonly secretName: string;
  readonly #secretAddress: ObjectAddress;
  readonly #configurationAddresses: readonly ObjectAddress[];
  readonly #client: KubeClient;
  readonly #names: InstallationNames;

  constructor(client: KubeClient, names: InstallationNames) {
    this.#client = client;
    this.#names = names;
    const { namespace, secret, service } = names;
    this.secretName = `${namespace}/${secret}`;
    this.#secretAddress = {
      collection: getApiPath({ group: '', versions: ['v1'], plural: 'secrets' }, { namespace }),
      name: secret,
    };
    this.#configurationAddresses = WEBHOOK_CONFIGURATIONS.map((plural) => ({
      collection: getApiPath({ group: ADMISSION_GROUP, versions: ['v1'], plural }),
      name: service,
    }));
  }

  get addresses(): readonly ObjectAddress[] {
    return [this.#secretAddress, ...this.#configurationAddresses];
  }

  /** Returns the webhook configurations that exist. */
  async readConfigurations(signal: AbortSignal): Promise<StoredWebhookConfiguration[]> {
    const configurations = await Promise.all(
      this.#configurationAddresses.map((address) => this.#readConfiguration(address, signal)),
    );
    return configurations.filter((configuration) => configuration !== undefined);
  }

  async readSecret(signal: AbortSignal): Promise<JsonObject> {
    const secret = await this.#client.get(getObjectPath(this.#secretAddress), { signal });
    if (!secret) throw new UserError(`Secret ${this.secretName} does not exist; apply the manifests again`);
    const type = stringAt(secret, 'type');
    if (type !== 'Opaque')
      throw new UserError(
        `Secret ${this.secretName} has type ${type}, and fleetgate manages only type Opaque; mount it and give --cert-dir`,
      );
    return secret;
  }

  async writeSecret(secret: JsonObject, data: JsonObject, signal: AbortSignal): Promise<void> {
    await this.#client.call('PUT', getObjectPath(this.#secretAddress), { body: { ...secret, data }, signal });
  }

  /** Sets the `caBundle` of each of `webhooks` to `pem`. Returns false, without a write, if all already equal it. */
  async injectCaBundle(
    { address, object, webhooks }: StoredWebhookConfiguration,
    pem: string,
    signal: AbortSignal,
  ): Promise<boolean> {
    const desiredCaBundle = Buffer.from(pem).toString('base64');
    if (webhooks.every(({ caBundle }) => caBundle === desiredCaBundle)) return false;
    const draft = new Draft(object);
    for (const { index } of webhooks) draft.set(['webhooks', index, 'clientConfig', 'caBundle'], desiredCaBundle);
    await this.#client.call('PUT', getObjectPath(address), { body: draft.root, signal });
    return true;
  }

  /** Calls `onChange` at the start if the object exists, and after each change. Returns within about a minute. */
  async watch({ collection, name }: ObjectAddress, onChange: () => void): Promise<void> {
    const query = {
      // An RBAC rule with `resourceNames` allows a watch only with this selector.
      fieldSelector: `metadata.name=${name}`,
      // Without it, the watch waits for the API server's cache to reach the newest version, and can time out.
      resourceVersion: '0',
      timeoutSeconds: String(WATCH_TIMEOUT_SECONDS),
    };
    const events = this.#client.watch(collection, query, AbortSignal.timeout((WATCH_TIMEOUT_SECONDS + 5) * 1000));
    while (!(await events.next()).done) onChange();
  }

  async #readConfiguration(
    address: ObjectAddress,
    signal: AbortSignal,
  ): Promise<StoredWebhookConfiguration | undefined> {
    const object = await this.#client.get(getObjectPath(address), { signal });
    if (!object) return undefined;
    const { namespace, service } = this.#names;
    const webhooks = ((object.webhooks ?? []) as unknown[]).flatMap((webhook, index) => {
      const calledService = valueAt(webhook, 'clientConfig', 'service');
      const callsOurService =
        stringAt(calledService, 'name') === service && stringAt(calledService, 'namespace') === namespace;
      return callsOurService ? [{ index, caBundle: stringAt(webhook, 'clientConfig', 'caBundle') }] : [];
    });
    return { address, object, webhooks };
  }
}

/** Parses each distinct `caBundle` of `configurations`. An invalid one yields an empty array. */
export function parseCaBundles(configurations: readonly StoredWebhookConfiguration[]): Certificate[][] {
  const encodedBundles = new Set(configurations.flatMap(({ webhooks }) => webhooks.map(({ caBundle }) => caBundle)));
  return [...encodedBundles].map((encodedBundle) => {
    try {
      return parseCertificates(Buffer.from(encodedBundle, 'base64').toString(), 'caBundle');
    } catch {
      return [];
    }
  });
}

function getObjectPath({ collection, name }: ObjectAddress): string {
  return `${collection}/${encodeURIComponent(name)}`;
}
