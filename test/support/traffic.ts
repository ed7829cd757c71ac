import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasStatus } from '../../src/cluster/api-error.ts';
import { getErrorMessage } from '../../src/core/errors.ts';
import type { ControlPlane } from './control-plane.ts';
import type { Installation } from './installation.ts';
import { waitUntil } from './processes.ts';

const CLUSTERS_PATH = '/apis/cluster.open-cluster-management.io/v1/managedclusters';
const RULE_ID = 'ocm/cluster-urls';
const PAUSE_MS = 60;

/**
 * Sends valid and invalid writes in rounds, each on new TLS connections. A failed webhook call appears as a denied
 * valid write or, if the pack fails open, as an allowed invalid write.
 */
export class Traffic {
  readonly counts = { rounds: 0, allowed: 0, denied: 0 };
  /** Failed calls and unexpected outcomes. */
  readonly errors: string[] = [];
  #queue: Promise<unknown> = Promise.resolve();
  #isStopped = false;
  readonly #installation: Installation;

  private constructor(installation: Installation) {
    this.#installation = installation;
  }

  /** Starts once the API server calls fleetgate. */
  static async start(installation: Installation): Promise<Traffic> {
    const traffic = new Traffic(installation);
    await waitForEnforcement(installation);
    void traffic.#runRounds();
    return traffic;
  }

  /** Runs `action` while no write is in flight. */
  runBetweenRounds<T>(action: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(action);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** Waits for enough rounds to reach every replica. */
  async waitForRounds(): Promise<void> {
    const rounds = this.counts.rounds + 4;
    await waitUntil('more writes', () => this.counts.rounds >= rounds);
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await this.#queue;
  }

  async #runRounds(): Promise<void> {
    while (!this.#isStopped) {
      await this.runBetweenRounds(async () => {
        await this.#installation.balancer.dropConnections();
        await Promise.all([true, false, true, false].map((isValid) => this.#sendWrite(isValid)));
        this.counts.rounds++;
      });
      await sleep(PAUSE_MS);
    }
  }

  async #sendWrite(isValid: boolean): Promise<void> {
    const outcome = await writeCluster(this.#installation.plane, isValid);
    if (outcome === (isValid ? 'allowed' : 'denied')) this.counts[outcome]++;
    else this.errors.push(`${isValid ? 'valid' : 'invalid'} write: ${outcome}`);
  }
}

/** Waits until fleetgate denies an invalid write. */
export async function waitForEnforcement(installation: Installation): Promise<void> {
  await waitUntil('fleetgate to deny an invalid write', async () => {
    const outcome = await writeCluster(installation.plane, false);
    if (outcome !== 'denied') throw new Error(outcome);
    return true;
  });
}

export function createRandomManagedCluster(isValid: boolean): object {
  return {
    apiVersion: 'cluster.open-cluster-management.io/v1',
    kind: 'ManagedCluster',
    metadata: { name: `cluster-${randomUUID()}` },
    spec: {
      hubAcceptsClient: false,
      managedClusterClientConfigs: [{ url: `${isValid ? 'https' : 'http'}://example.com` }],
    },
  };
}

/** Creates a ManagedCluster. Returns `allowed`, `denied` if `RULE_ID` denies it, or the message of any other error. */
export async function writeCluster(plane: ControlPlane, isValid: boolean): Promise<string> {
  try {
    await plane.client.call('POST', CLUSTERS_PATH, { body: createRandomManagedCluster(isValid) });
    return 'allowed';
  } catch (error) {
    return hasStatus(error, 422) && getErrorMessage(error).includes(RULE_ID) ? 'denied' : getErrorMessage(error);
  }
}
