import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { hasStatus } from '../cluster/api-error.ts';
import type { KubeClient } from '../cluster/client.ts';
import { getErrorMessage } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Certificates, KeyPair } from './certificates.ts';
import {
  parseCaBundles,
  Installation,
  type StoredWebhookConfiguration,
  type InstallationNames,
  type ObjectAddress,
} from './installation.ts';
import { issueIdentity, issueLeaf, type Identity, type Lifetimes } from './issue.ts';
import { decodeKeyring, encodeKeyring } from './keyring.ts';
import {
  applyStep,
  shouldRestoreBundles,
  selectIdentityToServe,
  isAbsentFromAllBundles,
  getNextStep,
  getPropagationDelay,
  getDesiredBundle,
  type RotationStep,
} from './rotation.ts';
import { joinPem, formatTimestamp, type Certificate } from './x509.ts';

const RECONCILE_TIMEOUT_MS = 10_000;
/** The delay between reconciliations during a rotation or after a failure. It grows with consecutive failures. */
const INITIAL_RETRY_DELAY_MS = 500;
const BACKOFF_FACTOR = 1.2;
const MAX_RETRY_DELAY_MS = 10_000;
/** Limits the request rate when another controller keeps overwriting the same objects. */
const MIN_RECONCILE_INTERVAL_MS = 20;

const STEP_LOG_MESSAGES: Readonly<Record<RotationStep['name'], string>> = {
  stage: 'issued the next CA',
  confirm: 'every caBundle contains the next CA',
  unconfirm: 'a caBundle no longer contains the next CA',
  promote: 'switched to the next CA',
  renew: 'renewed the certificate',
  retire: 'retired the old CA',
};

/** Certificates that replicas share through a Secret. Every replica runs the same loop; there is no leader. */
export class ManagedCertificates implements Certificates {
  /** Only `--register` reads this, and it always uses certificates from files. */
  readonly caBundle = undefined;
  readonly #installation: Installation;
  readonly #hosts: readonly [string, string];
  readonly #listeners: (() => void)[] = [];
  #servedIdentity: Identity | undefined;
  /** The parsed `caBundle` values from the last read. */
  #bundles: readonly Certificate[][] = [];
  /** The expected `caBundle`, from the last readable certificate Secret. */
  #lastDesiredBundle: readonly Certificate[] = [];
  #lastError: string | undefined;
  #sleepController = new AbortController();
  #isStopped = false;
  readonly #lifetimes: Lifetimes;
  readonly #log: Logger;

  constructor(client: KubeClient, names: InstallationNames, lifetimes: Lifetimes, log: Logger) {
    this.#lifetimes = lifetimes;
    this.#log = log;
    const host = `${names.service}.${names.namespace}.svc`;
    this.#hosts = [host, `${host}.cluster.local`];
    this.#installation = new Installation(client, names);
    void this.#runReconcileLoop();
    for (const address of this.#installation.addresses) void this.#watchObject(address);
  }

  get current(): KeyPair {
    return { key: this.#servedIdentity?.leaf.key ?? '', cert: this.#servedIdentity?.leaf.pem ?? '' };
  }

  get expiresAt(): number {
    return this.#servedIdentity?.leaf.notAfter ?? 0;
  }

  getNotReadyReason(): string | undefined {
    if (this.#servedIdentity && isAbsentFromAllBundles(this.#servedIdentity, this.#bundles))
      return `no caBundle contains this replica's CA: ${this.#lastError ?? 'restoring it'}`;
    // A replica that cannot reach the API server becomes unready only just before its certificate expires, because all
    // replicas may be disconnected at once.
    if (Date.now() + getPropagationDelay(this.#lifetimes) < this.expiresAt) return undefined;
    const state = this.#servedIdentity
      ? `the certificate expires at ${formatTimestamp(this.expiresAt)}`
      : 'no certificate yet';
    return `${state}: ${this.#lastError ?? 'waiting for the API server to trust a new one'}`;
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  stop(): void {
    this.#isStopped = true;
    this.#sleepController.abort();
  }

  async #runReconcileLoop(): Promise<void> {
    let failureCount = 0;
    while (!this.#isStopped) {
      // Created before the reconciliation, so that a change during it cancels the following sleep.
      this.#sleepController = new AbortController();
      let delayMs = INITIAL_RETRY_DELAY_MS;
      try {
        if (await this.#reconcile()) delayMs = getPropagationDelay(this.#lifetimes) / 2;
        this.#lastError = undefined;
        failureCount = 0;
      } catch (error) {
        // A 409 conflict means that another replica executed the step.
        if (!hasStatus(error, 409)) this.#logError(getErrorMessage(error));
        delayMs = getRetryDelay(failureCount++);
      }
      await sleep(MIN_RECONCILE_INTERVAL_MS);
      await sleep(delayMs, undefined, { signal: this.#sleepController.signal }).catch(() => undefined);
    }
  }

  /** Reads the current objects and executes at most one step. Returns true if no step or rotation is pending. */
  async #reconcile(): Promise<boolean> {
    const signal = AbortSignal.timeout(RECONCILE_TIMEOUT_MS);
    // The Secret is read last, so that a `caBundle` is never replaced by one derived from an older Secret.
    const configurations = await this.#installation.readConfigurations(signal);
    const bundles = (this.#bundles = parseCaBundles(configurations));
    const secret = await this.#installation.readSecret(signal).catch(async (error: unknown) => {
      await Promise.allSettled(this.#restoreLostBundles(configurations, signal));
      throw error;
    });
    const { keyring, decodeError } = decodeKeyring(secret.data, this.#hosts[0]);
    const observation = { keyring, bundles, now: Date.now() };
    this.#serveIdentity(selectIdentityToServe(observation, this.#servedIdentity));

    const desiredBundle = getDesiredBundle(observation);
    this.#lastDesiredBundle = desiredBundle ?? this.#lastDesiredBundle;
    const step = getNextStep(observation, this.#lifetimes);
    // The writes run concurrently, so that one that keeps failing does not block the others.
    const writes = desiredBundle
      ? configurations.map((configuration) => this.#injectCaBundle(configuration, desiredBundle, signal))
      : this.#restoreLostBundles(configurations, signal);
    if (step) writes.push(this.#executeStep(step, secret, decodeError, signal));
    await Promise.allSettled(writes);
    await Promise.all(writes);
    return !step && !keyring.next;
  }

  /**
   * Writes `#lastDesiredBundle` to each configuration that lacks the served CA. Used while the Secret is missing,
   * unreadable or empty.
   */
  #restoreLostBundles(configurations: readonly StoredWebhookConfiguration[], signal: AbortSignal): Promise<void>[] {
    return configurations
      .filter((configuration) =>
        shouldRestoreBundles(parseCaBundles([configuration]), this.#servedIdentity, this.#lastDesiredBundle),
      )
      .map((configuration) => this.#injectCaBundle(configuration, this.#lastDesiredBundle, signal));
  }

  async #injectCaBundle(
    configuration: StoredWebhookConfiguration,
    cas: readonly Certificate[],
    signal: AbortSignal,
  ): Promise<void> {
    if (await this.#installation.injectCaBundle(configuration, joinPem(cas), signal))
      this.#log.info({ configuration: configuration.object.kind, cas: cas.length }, 'wrote the caBundle');
  }

  async #executeStep(
    step: RotationStep,
    storedSecret: JsonObject,
    decodeError: string | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const keyring = await applyStep(step, {
      issueIdentity: () => issueIdentity(this.#hosts, this.#lifetimes, Date.now()),
      issueLeaf: (ca) => issueLeaf(ca, this.#hosts, this.#lifetimes.leaf, Date.now()),
    });
    await this.#installation.writeSecret(storedSecret, encodeKeyring(keyring, storedSecret.data), signal);
    const secret = this.#installation.secretName;
    if (decodeError) this.#log.warn({ secret }, `replaced a corrupt Secret: ${decodeError}`);
    this.#log.info({ secret, step: step.name }, STEP_LOG_MESSAGES[step.name]);
  }

  #serveIdentity(identity: Identity | undefined): void {
    if (!identity || identity.leaf.pem === this.#servedIdentity?.leaf.pem) return;
    this.#servedIdentity = identity;
    for (const listener of this.#listeners) listener();
    this.#log.info({ ca: identity.ca.subject, expires: formatTimestamp(this.expiresAt) }, 'serving a new certificate');
  }

  #logError(message: string): void {
    if (message !== this.#lastError) this.#log.warn(`cannot manage certificates: ${message}`);
    this.#lastError = message;
  }

  /**
   * Interrupts the sleep when the object at `address` changes. Event contents are ignored, and the next reconciliation
   * reports any failure.
   */
  async #watchObject(address: ObjectAddress): Promise<void> {
    let forbiddenCount = 0;
    while (!this.#isStopped) {
      try {
        await this.#installation.watch(address, () => this.#sleepController.abort());
        forbiddenCount = 0;
      } catch (error) {
        // A single 403 may be transient: an API server that is starting has not loaded its RBAC rules yet.
        forbiddenCount = hasStatus(error, 403) ? forbiddenCount + 1 : 0;
      }
      await sleep(getRetryDelay(forbiddenCount));
    }
  }
}

function getRetryDelay(failureCount: number): number {
  return Math.min(INITIAL_RETRY_DELAY_MS * BACKOFF_FACTOR ** failureCount, MAX_RETRY_DELAY_MS);
}
