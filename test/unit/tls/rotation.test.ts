import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { BACKDATE_MS, type Identity, type Lifetimes } from '../../../src/tls/issue.ts';
import type { Keyring } from '../../../src/tls/keyring.ts';
import {
  applyStep,
  selectIdentityToServe,
  getNextStep,
  getDesiredBundle,
  type Observation,
} from '../../../src/tls/rotation.ts';
import type { Certificate, Credential } from '../../../src/tls/x509.ts';

const SECOND = 1000;
const HOUR = 3600 * SECOND;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
const LIFETIMES = { ca: 2 * YEAR, leaf: 90 * DAY };

/**
 * Simulates a Secret, two `caBundle` values, an API server that loads them with a delay, and two replicas. Certificates
 * are stubs without signatures.
 */
class Simulation {
  now = 10 * YEAR;
  keyring: Keyring = { old: [] };
  bundles: (readonly Certificate[])[] = [[], []];
  served: (Identity | undefined)[] = [undefined, undefined];
  steps: string[] = [];
  #history: { at: number; bundles: Simulation['bundles'] }[] = [];
  #serial = 0;
  readonly lifetimes: Lifetimes;
  readonly apiServerLag: number;

  constructor(lifetimes: Lifetimes = LIFETIMES, apiServerLag = 0) {
    this.lifetimes = lifetimes;
    this.apiServerLag = apiServerLag;
  }

  static async createInstalled(lifetimes?: Lifetimes, apiServerLag?: number) {
    const simulation = new Simulation(lifetimes, apiServerLag);
    await simulation.run(40 * SECOND, SECOND);
    simulation.steps = [];
    return simulation;
  }

  get observation(): Observation {
    return { keyring: this.keyring, bundles: this.bundles, now: this.now };
  }

  createCredential(subject: string, notAfter: number): Credential {
    const pem = String(++this.#serial);
    return { pem, subject, key: '', notBefore: this.now - BACKDATE_MS, notAfter };
  }

  /**
   * Runs one reconciliation of `replica`. The writes that `writes` omits are skipped, as after a crash or a failure.
   */
  async reconcile(replica: number, writes = { secret: true, bundles: [0, 1] }) {
    const { observation, lifetimes } = this;
    this.served[replica] = selectIdentityToServe(observation, this.served[replica]);
    const desiredBundle = getDesiredBundle(observation);
    if (desiredBundle)
      this.bundles = this.bundles.map((bundle, index) => (writes.bundles.includes(index) ? desiredBundle : bundle));
    this.#history = [...this.#history.slice(-500), { at: this.now, bundles: this.bundles }];
    const step = getNextStep(observation, lifetimes);
    if (!step || !writes.secret) return;
    const createLeaf = async (ca: Credential) =>
      this.createCredential('CN=leaf', Math.min(this.now + lifetimes.leaf, ca.notAfter));
    const createIdentity = async () => {
      const ca = this.createCredential('CN=fleetgate CA 1', this.now + lifetimes.ca);
      return { ca, leaf: await createLeaf(ca) };
    };
    this.keyring = await applyStep(step, { issueIdentity: createIdentity, issueLeaf: createLeaf });
    this.steps.push(step.name);
  }

  async run(duration: number, interval: number, afterReconcile = () => {}, replicas = [0, 1]) {
    for (const end = this.now + duration; this.now < end; this.now += interval) {
      for (const replica of replicas) {
        await this.reconcile(replica);
        afterReconcile();
      }
    }
  }

  /** Returns whether a new connection to `replica` succeeds with both the current and the delayed `caBundle` values. */
  canConnect(replica: number) {
    const identity = this.served[replica];
    const loaded = this.#history.findLast(({ at }) => at <= this.now - this.apiServerLag)?.bundles ?? [];
    const trusted = [...this.bundles, ...loaded].every((bundle) => bundle.some(({ pem }) => pem === identity?.ca.pem));
    return identity !== undefined && this.now < identity.leaf.notAfter && trusted;
  }

  readonly assertAllReachable = () => {
    if (!this.canConnect(0) || !this.canConnect(1))
      throw new Error(`a call fails after ${this.steps.slice(-6).join(', ')}`);
  };

  countSteps(name: string) {
    return this.steps.filter((step) => step === name).length;
  }
}

describe('a first install', () => {
  it('publishes the CA before anything is served, and completes within seconds', async () => {
    const simulation = new Simulation();
    await simulation.reconcile(0);
    await simulation.reconcile(1, { secret: true, bundles: [0] });
    await simulation.reconcile(0, { secret: true, bundles: [] });
    expect(simulation.served).toEqual([undefined, undefined]);
    await simulation.run(3 * SECOND, SECOND);
    expect(simulation.steps).toEqual(['stage', 'confirm', 'promote']);
    expect(simulation.bundles).toEqual([[simulation.keyring.current?.ca], [simulation.keyring.current?.ca]]);
    simulation.assertAllReachable();
  });

  it('needs no webhook configuration to exist', async () => {
    const simulation = new Simulation();
    simulation.bundles = [];
    await simulation.run(3 * SECOND, SECOND);
    expect(simulation.served[0]).toBe(simulation.keyring.current ?? 'none');
  });
});

describe('long-term operation', () => {
  it('renews and rotates with more than a third of each lifetime left, for 30 years', async () => {
    const simulation = await Simulation.createInstalled();
    await simulation.run(30 * YEAR, 12 * HOUR, () => {
      simulation.assertAllReachable();
      const { ca, leaf } = simulation.served[0]!;
      if (leaf.notAfter - simulation.now < 40 * DAY || ca.notAfter - simulation.now < 350 * DAY)
        throw new Error('too late');
      if (simulation.bundles[0]!.length > 2) throw new Error('an old CA was kept');
    });
    expect([simulation.countSteps('promote'), simulation.countSteps('retire'), simulation.countSteps('renew')]).toEqual(
      [29, 29, 240],
    );
  });

  it('keeps every call working when replicas lag, restart or crash between any two writes, and the Secret is emptied', async () => {
    const event = fc.record({
      wait: fc.constantFrom(0, 0, SECOND, 20 * SECOND, 2 * 60 * SECOND, DAY, 20 * DAY, 20 * DAY),
      replica: fc.constantFrom(0, 0, 0, 1),
      writes: fc.record({ secret: fc.boolean(), bundles: fc.subarray([0, 1]) }),
      empty: fc.nat(60).map((number) => number === 30),
    });
    let rotationCount = 0;
    const property = fc.asyncProperty(fc.array(event, { minLength: 500, maxLength: 500 }), async (events) => {
      const simulation = await Simulation.createInstalled({ ca: YEAR, leaf: 90 * DAY }, 30 * SECOND);
      for (const { wait, replica, writes, empty } of events) {
        simulation.now += wait;
        if (empty && simulation.keyring.old.length < 5) simulation.keyring = { old: [] };
        await simulation.reconcile(replica, writes);
        simulation.assertAllReachable();
        // A restarted replica serves the identity in the Secret, or waits.
        const restarted = selectIdentityToServe(simulation.observation, undefined);
        if (restarted && restarted === simulation.keyring.current && writes.secret)
          simulation.served[replica] = restarted;
        simulation.assertAllReachable();
        // No replica stays disconnected until its leaf expires.
        if (simulation.served.some((identity) => identity!.leaf.notAfter - simulation.now < 21 * DAY))
          await simulation.run(3 * 60 * SECOND, 20 * SECOND, simulation.assertAllReachable);
      }
      rotationCount += simulation.countSteps('promote');
    });
    await fc.assert(property, { seed: 6, numRuns: 60, endOnFailure: true });
    expect(rotationCount).toBeGreaterThan(500);
  });

  it('does not renew repeatedly when the CA is shorter-lived than a leaf', async () => {
    const simulation = await Simulation.createInstalled({ ca: 10 * DAY, leaf: 90 * DAY });
    await simulation.run(YEAR, HOUR, simulation.assertAllReachable);
    expect(simulation.countSteps('renew')).toBe(0);
    expect(simulation.countSteps('promote')).toBeGreaterThan(70);
    expect(simulation.keyring.old.length).toBeLessThanOrEqual(2);
  });

  it.each([
    [100, ['renew']],
    [1000, ['stage', 'confirm', 'promote']],
  ])('recovers within seconds after %d days of downtime', async (downtimeDays, steps) => {
    const simulation = await Simulation.createInstalled();
    simulation.now += downtimeDays * DAY;
    simulation.served = [undefined, undefined];
    await simulation.run(3 * SECOND, SECOND);
    expect(simulation.steps).toEqual(steps);
    expect(simulation.bundles[0]).toHaveLength(1);
    simulation.assertAllReachable();
  });
});

describe('a rotation', () => {
  it('trusts the old CA until the last leaf that it signed has expired', async () => {
    const simulation = await Simulation.createInstalled();
    await simulation.run(YEAR - HOUR, HOUR);
    const stale = simulation.served[1]!;
    await simulation.run(stale.leaf.notAfter - simulation.now, HOUR, simulation.assertAllReachable, [0]);
    expect(simulation.served[0]!.ca).not.toBe(stale.ca);
    await simulation.run(3 * HOUR, HOUR, undefined, [0]);
    expect(simulation.bundles[0]).toEqual([simulation.served[0]!.ca]);
  });

  it('restarts the propagation delay when the next CA is removed from a caBundle', async () => {
    const simulation = await Simulation.createInstalled();
    await simulation.run(YEAR - DAY, DAY);
    simulation.now += DAY;
    simulation.steps = [];
    await simulation.run(50 * SECOND, SECOND);
    simulation.bundles[1] = [];
    await simulation.run(50 * SECOND, SECOND);
    expect(simulation.steps).toEqual(['stage', 'confirm', 'unconfirm', 'confirm']);
    await simulation.run(15 * SECOND, SECOND, simulation.assertAllReachable);
    expect(simulation.steps.at(-1)).toBe('promote');
  });

  it('renews the leaf but does not promote the next CA while a caBundle cannot be written', async () => {
    const simulation = await Simulation.createInstalled();
    const { ca } = simulation.served[0]!;
    for (let day = 0; day < 700; day++, simulation.now += DAY) {
      for (const replica of [0, 1]) await simulation.reconcile(replica, { secret: true, bundles: [0] });
      simulation.assertAllReachable();
    }
    expect(simulation.countSteps('stage')).toBeGreaterThan(0);
    expect(simulation.served[0]!.ca).toBe(ca);
  });
});

describe('external modification', () => {
  it('restores a caBundle that contains only a foreign CA, and keeps the Secret', async () => {
    const simulation = await Simulation.createInstalled();
    simulation.bundles = simulation.bundles.map(() => [simulation.createCredential('CN=other', simulation.now + YEAR)]);
    await simulation.reconcile(0);
    expect(simulation.bundles[0]).toEqual([simulation.keyring.current?.ca]);
    expect(simulation.steps).toEqual([]);
  });

  it('lets a replica that starts on an emptied Secret serve within seconds, while the other keeps its leaf', async () => {
    const simulation = await Simulation.createInstalled();
    const originalIdentity = simulation.served[0];
    simulation.keyring = { old: [] };
    simulation.served[1] = undefined;
    await simulation.run(4 * SECOND, SECOND);
    expect(simulation.served).toEqual([originalIdentity, simulation.keyring.next]);
    simulation.assertAllReachable();
  });

  it('recovers immediately when the Secret and the caBundles are emptied together', async () => {
    const simulation = await Simulation.createInstalled();
    simulation.keyring = { old: [] };
    simulation.bundles = [[], []];
    for (const replica of [0, 1, 0, 1]) await simulation.reconcile(replica);
    simulation.assertAllReachable();
  });

  it('does not remove the CA in use from the caBundles when an old Secret is restored', async () => {
    const simulation = await Simulation.createInstalled(LIFETIMES, 30 * SECOND);
    const backup = simulation.keyring;
    await simulation.run(1.5 * YEAR, DAY);
    simulation.keyring = backup;
    await simulation.run(120 * SECOND, SECOND, simulation.assertAllReachable);
    expect(simulation.served[0]).toBe(simulation.keyring.current);
  });

  it('bounds the caBundle when the Secret is emptied every hour', async () => {
    const simulation = await Simulation.createInstalled();
    for (let hour = 0; hour < 50; hour++) {
      simulation.keyring = { old: [] };
      await simulation.run(HOUR, 60 * SECOND, simulation.assertAllReachable);
    }
    expect(simulation.bundles[0]).toHaveLength(11);
  });

  it('sets oldUntil for old CAs when it is missing', async () => {
    const simulation = await Simulation.createInstalled();
    simulation.keyring = {
      ...simulation.keyring,
      old: [simulation.createCredential('CN=other', simulation.now + YEAR)],
    };
    await simulation.run(89 * DAY, DAY);
    expect(simulation.bundles[0]).toHaveLength(2);
    await simulation.run(4 * DAY, DAY);
    expect(simulation.bundles[0]).toHaveLength(1);
  });
});
