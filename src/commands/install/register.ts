import { randomUUID } from 'node:crypto';
import { hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { ADMISSION_GROUP } from '../../cluster/webhook-configurations.ts';
import { getErrorMessage, UserError } from '../../core/errors.ts';
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { requireKubernetesVersion } from './kubernetes-version.ts';
import { LOCAL_CONFIGURATION_NAME } from './status-entry.ts';
import { createWebhookConfigurations, type WebhookConfiguration } from './webhooks.ts';
import type { RuleSet } from './webhook-options.ts';

/** Marks a configuration as created by `--register`. The value identifies the server process that owns it. */
const REGISTRATION_LABEL = 'fleetgate.dev/registration';
const MAX_ATTEMPTS = 5;
const MANUAL_REMOVAL_COMMAND = `kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration -l ${REGISTRATION_LABEL}`;

export interface Registration {
  /** Writes `caBundle` to the configurations. */
  updateCaBundle(caBundle: string): Promise<void>;
  /** Updates the configurations if the rule set or the CA bundle has changed since the last successful write. */
  sync(): Promise<void>;
  remove(): Promise<void>;
}

/** Registers both webhook configurations, as `fleetgate-local`, for a server outside the cluster. */
export async function registerWebhooks(
  client: KubeClient,
  ruleSet: RuleSet,
  url: URL,
  caBundle: string | undefined,
): Promise<Registration> {
  const registration = new LocalRegistration(client, ruleSet, url, caBundle);
  await registration.create();
  return registration;
}

class LocalRegistration implements Registration {
  readonly #id = randomUUID();
  /** The configurations of the last successful write. Undefined after a write that may have been partial. */
  #published: readonly WebhookConfiguration[] | undefined;
  /** Updates run one at a time, so that a slow update cannot overwrite a later one. */
  #lastUpdate: Promise<unknown> = Promise.resolve();
  readonly #client: KubeClient;
  readonly #ruleSet: RuleSet;
  readonly #url: URL;
  #caBundle: string | undefined;

  constructor(client: KubeClient, ruleSet: RuleSet, url: URL, caBundle: string | undefined) {
    this.#client = client;
    this.#ruleSet = ruleSet;
    this.#url = url;
    this.#caBundle = caBundle;
  }

  async create(): Promise<void> {
    let hasStartedWriting = false;
    try {
      await requireKubernetesVersion(this.#client);
      // A dry run comes first, so that a server that cannot register does not take over another server's configuration.
      for (const desired of this.#buildDesiredConfigurations())
        await this.#claimConfiguration(desired, { dryRun: 'All' });
      hasStartedWriting = true;
      const configurations = this.#buildDesiredConfigurations();
      for (const configuration of configurations) await this.#claimConfiguration(configuration, {});
      this.#published = configurations;
    } catch (error) {
      const errors = [`cannot register: ${getErrorMessage(error)}`];
      if (hasStartedWriting)
        await this.remove().catch((removalError: unknown) => errors.push(getErrorMessage(removalError)));
      throw new UserError(errors.join('; '));
    }
  }

  updateCaBundle(caBundle: string): Promise<void> {
    this.#caBundle = caBundle;
    return this.sync();
  }

  sync(): Promise<void> {
    const update = this.#lastUpdate.then(() => this.#publishChanges());
    this.#lastUpdate = update.catch(() => undefined);
    return update;
  }

  async remove(): Promise<void> {
    try {
      await this.#writeOwnedConfigurations(this.#buildDesiredConfigurations(), (desired, stored) =>
        this.#client.call('DELETE', getConfigurationPath(desired), {
          body: { preconditions: getPreconditions(stored) },
        }),
      );
    } catch (error) {
      throw new UserError(
        `cannot remove ${LOCAL_CONFIGURATION_NAME}: ${getErrorMessage(error)}; run: ${MANUAL_REMOVAL_COMMAND}`,
      );
    }
  }

  async #publishChanges(): Promise<void> {
    const configurations = this.#buildDesiredConfigurations();
    if (jsonEqual(configurations, this.#published)) return;
    this.#published = undefined;
    try {
      await this.#writeOwnedConfigurations(configurations, (desired, stored) =>
        this.#replaceConfiguration(desired, stored, {}),
      );
    } catch (error) {
      throw new UserError(
        `cannot update the webhook configurations ${LOCAL_CONFIGURATION_NAME}: ${getErrorMessage(error)}`,
      );
    }
    this.#published = configurations;
  }

  #buildDesiredConfigurations(): WebhookConfiguration[] {
    return createWebhookConfigurations(this.#ruleSet, {
      metadata: { name: LOCAL_CONFIGURATION_NAME, labels: { [REGISTRATION_LABEL]: this.#id } },
      createClientConfig: (path) => ({
        url: this.#url.origin + this.#url.pathname.replace(/\/$/, '') + path,
        caBundle: this.#caBundle && Buffer.from(this.#caBundle).toString('base64'),
      }),
    });
  }

  #claimConfiguration(desired: WebhookConfiguration, query: Record<string, string>): Promise<void> {
    return this.#readModifyWrite(desired, async (stored) => {
      if (!stored) return this.#client.call('POST', getCollectionPath(desired), { body: desired, query });
      if (REGISTRATION_LABEL in metaOf(stored).labels) return this.#replaceConfiguration(desired, stored, query);
      throw new UserError(
        `${desired.kind} ${LOCAL_CONFIGURATION_NAME} was not created by --register; remove or rename it`,
      );
    });
  }

  #replaceConfiguration(
    desired: WebhookConfiguration,
    stored: JsonObject,
    query: Record<string, string>,
  ): Promise<unknown> {
    const body = { ...desired, metadata: { ...desired.metadata, ...getPreconditions(stored) } };
    return this.#client.call('PUT', getConfigurationPath(desired), { body, query });
  }

  /**
   * Calls `write` on each of `configurations` that this server still owns; a newer server may have taken one over. A
   * failure on one does not cancel the other.
   */
  async #writeOwnedConfigurations(
    configurations: readonly WebhookConfiguration[],
    write: (desired: WebhookConfiguration, stored: JsonObject) => Promise<unknown>,
  ): Promise<void> {
    const changes = configurations.map((desired) =>
      this.#readModifyWrite(desired, async (stored) => {
        if (stored && metaOf(stored).labels[REGISTRATION_LABEL] === this.#id) await write(desired, stored);
      }),
    );
    await Promise.allSettled(changes);
    await Promise.all(changes);
  }

  /** Reads the stored configuration and calls `write` with it. Retries after a concurrent write or deletion. */
  async #readModifyWrite(
    desired: WebhookConfiguration,
    write: (stored: JsonObject | undefined) => Promise<unknown>,
  ): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await write(await this.#client.get(getConfigurationPath(desired)));
        return;
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || !hasStatus(error, 404, 409)) throw error;
      }
    }
  }
}

function getCollectionPath({ kind }: WebhookConfiguration): string {
  return `/apis/${ADMISSION_GROUP}/v1/${kind.toLowerCase()}s`;
}

function getConfigurationPath(configuration: WebhookConfiguration): string {
  return `${getCollectionPath(configuration)}/${LOCAL_CONFIGURATION_NAME}`;
}

function getPreconditions(stored: JsonObject): JsonObject {
  return { uid: stringAt(stored, 'metadata', 'uid'), resourceVersion: stringAt(stored, 'metadata', 'resourceVersion') };
}
