import { afterAll, beforeAll, expect, it } from 'vitest';
import { getServedCertificate } from '../support/certificates.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import type { Fleetgate } from '../support/fleetgate.ts';
import { Installation } from '../support/installation.ts';
import { WEBHOOK_CONFIGURATION_PATHS, readSecret, waitForSecret } from '../support/managed-secret.ts';
import { waitUntil } from '../support/processes.ts';
import { Traffic } from '../support/traffic.ts';

/** The leaf is renewed after 10 s, the CA is replaced after 18 s, and the old one is dropped by 36 s. */
const LIFETIME_FLAGS = ['--cert-lifetime=20s', '--ca-lifetime=36s'];

describeE2e('two replicas under steady writes', () => {
  let plane: ControlPlane;
  let installation: Installation;
  let traffic: Traffic;

  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['ocm'] });
    installation = await Installation.apply(plane);
  });
  afterAll(async () => {
    await traffic?.stop();
    await installation?.stop();
    await plane?.stop();
  });

  it('fail no call through a rolling restart, a leaf renewal and a CA rotation', async () => {
    const startReplica = () => installation.startReplica(LIFETIME_FLAGS);
    const originals = await Promise.all([startReplica(), startReplica()]);
    traffic = await Traffic.start(installation);
    const startTime = Date.now();
    const initialSecret = await waitForSecret(plane, 'a certificate', (secret) => secret['tls.crt']);

    // Emulates the Deployment's rolling update: starts a new replica before it stops an old one.
    const replicas: Fleetgate[] = [];
    for (const original of originals) {
      replicas.push(await startReplica());
      await traffic.waitForRounds();
      const stopped = original.stop();
      await waitUntil(
        'the replica to become unready',
        async () => (await fetch(`${original.opsUrl}/readyz`)).status === 503,
      );
      expect((await stopped).status).toBe(0);
    }

    const getAllLogs = () => [...originals, ...replicas].flatMap((replica) => replica.getLogs());
    await waitUntil('a renewal', () =>
      getAllLogs().some(({ step, time }) => step === 'renew' && Number(time) > startTime),
    );
    await waitForSecret(plane, 'another CA', (secret) => secret['ca.crt'] !== initialSecret['ca.crt']);
    await waitUntil('the first CA to be dropped', async () => {
      const { webhooks } = await plane.client.call('GET', WEBHOOK_CONFIGURATION_PATHS[0]!);
      return !atob((webhooks as any)[0].clientConfig.caBundle).includes(initialSecret['ca.crt']!);
    });
    await traffic.waitForRounds();
    await traffic.stop();

    expect(traffic.errors).toEqual([]);
    expect(traffic.counts.denied).toBeGreaterThan(20);
    for (const replica of replicas) {
      expect(await replica.fetchMetrics()).toMatch(/fleetgate_findings_total\{rule="ocm\/cluster-urls"/);
      await waitUntil(
        'the shared leaf',
        async () => (await getServedCertificate(replica.port)) === (await readSecret(plane))['tls.crt'],
      );
    }
    for (const { program } of [...originals, ...replicas])
      expect(program.stdout + program.stderr).not.toMatch(/BEGIN|LS0tLS1/);
    console.info(traffic.counts);
  });
});
