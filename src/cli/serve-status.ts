import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { KubeClient } from '../cluster/client.ts';
import { getErrorMessage } from '../core/errors.ts';
import { stringAt } from '../core/json.ts';
import type { Registration } from '../commands/install/register.ts';
import { STATUS_LABEL } from '../commands/install/status-entry.ts';
import type { ReplicaState } from '../commands/status/replica.ts';
import type { SelfCheck } from '../commands/status/self-check.ts';
import type { StatusHandler } from '../webhook/server.ts';

const SELF_CHECK_INTERVAL_MS = 60_000;

/**
 * Returns a handler for the dry run of `fleetgate status`, which it identifies by `STATUS_LABEL`. The module that
 * builds the response is loaded on first use.
 */
export function createStatusHandler(getReplicaState: () => ReplicaState): StatusHandler {
  return (phase, { uid, dryRun, review }) => {
    if (!dryRun || review?.kind !== 'ConfigMap' || review.operation !== 'CREATE') return undefined;
    if (!stringAt(review.object, 'metadata', 'labels', STATUS_LABEL).endsWith(`.${phase}`)) return undefined;
    return import('../commands/status/replica.ts').then(({ formatReplicaReport: answerFor }) => ({
      uid,
      allowed: false,
      status: { code: 400, message: answerFor(stringAt(review.object, 'data', 'question'), getReplicaState()) },
    }));
  };
}

/**
 * Runs a `SelfCheck` once a minute and on `interruptSleep`. `SelfCheck` is loaded after the server is ready, so it does
 * not delay startup.
 */
export class SelfCheckLoop {
  #check: SelfCheck | undefined;
  #sleepController = new AbortController();
  #isStopped = false;
  readonly #getReplicaState: () => ReplicaState;
  readonly #log: Logger;

  constructor(getReplicaState: () => ReplicaState, log: Logger) {
    this.#getReplicaState = getReplicaState;
    this.#log = log;
  }

  get failureCount(): number {
    return this.#check?.failureCount ?? 0;
  }

  /**
   * Runs the checks until `stop` is called.
   * @param name The name of the server's webhook configurations, if any are expected.
   * @param registration Synchronized before each check, to publish a config reload or the expiry of an exemption and to
   * retry a failed update.
   */
  async run(client: KubeClient, name: string | undefined, registration?: Registration): Promise<void> {
    if (name === undefined && this.#getReplicaState().customPacks.length === 0) return;
    const { SelfCheck } = await import('../commands/status/self-check.ts');
    this.#check = new SelfCheck(client, name, this.#log);
    while (!this.#isStopped) {
      this.#sleepController = new AbortController();
      await registration?.sync().catch((error: unknown) => this.#log.error(getErrorMessage(error)));
      await this.#check.run(this.#getReplicaState());
      await sleep(SELF_CHECK_INTERVAL_MS, undefined, { signal: this.#sleepController.signal }).catch(() => undefined);
    }
  }

  interruptSleep(): void {
    this.#sleepController.abort();
  }

  stop(): void {
    this.#isStopped = true;
  }
}
