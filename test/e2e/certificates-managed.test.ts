import { dirname } from 'node:path/posix';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { issueIdentity, issueLeaf } from '../../src/tls/issue.ts';
import { createClientCredentials, getServedCertificate } from '../support/certificates.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import type { Fleetgate } from '../support/fleetgate.ts';
import { Installation } from '../support/installation.ts';
import {
  WEBHOOK_CONFIGURATION_PATHS,
  patchSecret,
  readSecret,
  SECRET_PATH,
  waitForSecret,
  waitForCaBundles,
} from '../support/managed-secret.ts';
import { waitUntil } from '../support/processes.ts';
import { Traffic, waitForEnforcement } from '../support/traffic.ts';

const DAY = 86_400_000;
/** Written over a timestamp in the Secret to end the corresponding delay. */
const PAST_TIMESTAMP = '2020-01-01T00:00:00Z';
/** Less than the 30 s reconciliation interval, so that only a reaction to a watch event meets it. */
const WATCH_REACTION_TIMEOUT_MS = 10_000;
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const [VALIDATING, MUTATING] = ['validatingwebhookconfigurations', 'mutatingwebhookconfigurations'];

describeE2e('managed certificates', () => {
  let plane: ControlPlane;
  let installation: Installation;
  let replicas: Fleetgate[];
  let traffic: Traffic | undefined;

  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['ocm'] });
    installation = await Installation.apply(plane);
  });
  afterEach(async () => {
    const finishedTraffic = traffic;
    traffic = undefined;
    await finishedTraffic?.stop();
    expect(finishedTraffic?.errors ?? []).toEqual([]);
    if (finishedTraffic) console.info(finishedTraffic.counts);
  });
  afterAll(async () => {
    await installation?.stop();
    await plane?.stop();
  });

  const startTwoReplicas = async () =>
    (replicas = await Promise.all([installation.startReplica(), installation.startReplica()]));
  const hasLogged = (text: string, servers = replicas) => servers.some(({ program }) => program.stdout.includes(text));

  async function waitUntilServed(leaf: string | undefined, servers = replicas) {
    for (const { port } of servers)
      await waitUntil('the leaf to be served', async () => (await getServedCertificate(port)) === leaf);
    await traffic?.waitForRounds();
  }

  /** Waits until the next CA is trusted, then skips the one-minute propagation delay. */
  async function finishRotation(servedBy = replicas) {
    const staged = await waitForSecret(plane, 'a trusted next CA', (secret) => secret['next-trusted-at']);
    await traffic?.waitForRounds();
    await patchSecret(plane, { 'next-trusted-at': PAST_TIMESTAMP });
    await waitUntilServed(staged['next-tls.crt'], servedBy);
    return readSecret(plane);
  }

  async function removeCaBundles() {
    for (const path of WEBHOOK_CONFIGURATION_PATHS) {
      const body: any = await plane.client.call('GET', path);
      for (const { clientConfig } of body.webhooks) delete clientConfig.caBundle;
      await plane.client.call('PUT', path, { body });
    }
  }

  /**
   * Restricts fleetgate's write permissions to the `allowed` resources, which pauses a rotation at one step. Reads stay
   * allowed.
   */
  async function allowWrites(...allowed: string[]) {
    const { client } = plane;
    const targets = [
      [`${RBAC}/namespaces/fleetgate/roles`, '', 'fleetgate-tls', ['secrets']],
      [`${RBAC}/clusterroles`, 'admissionregistration.k8s.io', 'fleetgate', [VALIDATING, MUTATING]],
    ] as const;
    for (const [roles, group, name, resources] of targets) {
      const rules = resources.map((resource) => ({
        apiGroups: [group],
        resources: [resource],
        resourceNames: [name],
        verbs: allowed.includes(resource) ? ['get', 'watch', 'update'] : ['get', 'watch'],
      }));
      const contentType = 'application/merge-patch+json';
      await client.call('PATCH', `${roles}/fleetgate-certificates`, { body: { rules }, contentType });
      for (const resource of resources) {
        const resourceAttributes = { verb: 'update', group, resource, name, namespace: 'fleetgate' };
        const body = { spec: { user: 'system:serviceaccount:fleetgate:fleetgate', resourceAttributes } };
        await waitUntil('RBAC to follow', async () => {
          const { status } = await client.call('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body });
          return (status as any).allowed === allowed.includes(resource);
        });
      }
    }
  }

  it('converge when two replicas start concurrently on an empty Secret', async () => {
    await startTwoReplicas();
    const secret = await waitForSecret(plane, 'a certificate', (texts) => texts['tls.crt']);
    expect(Object.keys(secret)).toEqual(['ca.crt', 'ca.key', 'tls.crt', 'tls.key']);
    await waitForCaBundles(plane, [secret['ca.crt']]);
    traffic = await Traffic.start(installation);
    await waitUntilServed(secret['tls.crt']);
    const lines = replicas.flatMap((replica) => replica.getLogs());
    expect(lines.flatMap(({ step }) => step ?? []).sort()).toEqual(['confirm', 'promote', 'stage']);
    expect(lines.filter(({ msg }) => msg === 'serving a new certificate')).toHaveLength(2);
  });

  it('are unchanged when the manifests are applied again', async () => {
    const before = await readSecret(plane);
    traffic = await Traffic.start(installation);
    await installation.reapply();
    await installation.reapply(['--server-side', '--force-conflicts']);
    await waitUntilServed(before['tls.crt']);
    expect(await readSecret(plane)).toEqual(before);
  });

  it.each([
    ['removed', async () => ''],
    ['replaced by a foreign CA', async () => btoa((await createClientCredentials()).ca)],
  ])('repair a caBundle that is %s', async (_, caBundle) => {
    const before = await readSecret(plane);
    const body = [{ op: 'replace', path: '/webhooks/0/clientConfig/caBundle', value: await caBundle() }];
    for (const path of WEBHOOK_CONFIGURATION_PATHS)
      await plane.client.call('PATCH', path, { body, contentType: 'application/json-patch+json' });
    await waitForCaBundles(plane, [before['ca.crt']], WEBHOOK_CONFIGURATION_PATHS, WATCH_REACTION_TIMEOUT_MS);
    await waitForEnforcement(installation);
    expect(await readSecret(plane)).toEqual(before);
  });

  it('inject the caBundle into webhook configurations that are deleted and applied again', async () => {
    for (const path of WEBHOOK_CONFIGURATION_PATHS) await plane.client.call('DELETE', path);
    await installation.reapply();
    await waitForCaBundles(
      plane,
      [(await readSecret(plane))['ca.crt']],
      WEBHOOK_CONFIGURATION_PATHS,
      WATCH_REACTION_TIMEOUT_MS,
    );
    await waitForEnforcement(installation);
  });

  it.each([
    ['emptied', () => patchSecret(plane, null)],
    [
      'corrupt',
      async () => {
        await patchSecret(plane, { 'ca.key': 'junk' });
        await waitUntil('a warning', () => hasLogged('replaced a corrupt Secret: ca.key contains no PEM private key'));
      },
    ],
    [
      'deleted and applied again',
      async () => {
        await plane.client.call('DELETE', SECRET_PATH);
        await waitUntil('a warning', () => hasLogged('Secret fleetgate/fleetgate-tls does not exist'));
        await traffic?.waitForRounds();
        await installation.reapply();
      },
    ],
  ])('fail no call when the Secret is %s', async (_, disruptSecret) => {
    const before = await readSecret(plane);
    traffic = await Traffic.start(installation);
    await disruptSecret();
    const after = await finishRotation();
    expect(after['ca.key']).not.toBe(before['ca.key']);
    expect(after['old-ca.crt']).toContain(before['ca.crt']);
  });

  it.each([
    ['deleted', () => plane.client.call('DELETE', SECRET_PATH)],
    ['emptied, and cannot be written', () => allowWrites(VALIDATING, MUTATING).then(() => patchSecret(plane, null))],
    ['unreadable', () => plane.kubectlOk(['delete', 'rolebinding', 'fleetgate-certificates', '-n=fleetgate'])],
  ])('restore a removed caBundle while the Secret is %s', async (_, disruptSecret) => {
    const before = await readSecret(plane);
    const trusted = [before['ca.crt'], before['old-ca.crt']];
    await waitForCaBundles(plane, trusted);
    await disruptSecret();
    await removeCaBundles();
    await waitForCaBundles(plane, trusted, WEBHOOK_CONFIGURATION_PATHS, WATCH_REACTION_TIMEOUT_MS);
    await waitForEnforcement(installation);

    await plane.kubectlOk(['delete', 'rolebinding', 'fleetgate-certificates', '-n=fleetgate', '--ignore-not-found']);
    const body = { metadata: { name: 'fleetgate-tls' }, stringData: before };
    await plane.kubectlOk(['delete', 'secret', 'fleetgate-tls', '-n=fleetgate', '--ignore-not-found']);
    await plane.client.call('POST', dirname(SECRET_PATH), { body });
    await installation.reapply();
  });

  it('make replicas unready with a reason while a removed caBundle cannot be restored', async () => {
    await allowWrites('secrets');
    await removeCaBundles();
    for (const replica of replicas)
      await waitUntil('the reason', async () => /no caBundle contains .*forbidden/.test(await getReadiness(replica)));
    await installation.reapply();
    for (const replica of replicas) await waitUntil('readiness', () => installation.balancer.isBackendReady(replica));
    await waitForEnforcement(installation);
  });

  it('stop trusting a leaked CA by the documented commands', async () => {
    const runKubectl = (...args: string[]) => plane.kubectlOk(['-n=fleetgate', ...args]);
    const applySecretPatch = (body: object) =>
      runKubectl('patch', 'secret', 'fleetgate-tls', '--type=merge', '-p', JSON.stringify(body));
    traffic = await Traffic.start(installation);
    await applySecretPatch({ data: null });
    const pendingWait = runKubectl('wait', 'secret/fleetgate-tls', '--for=jsonpath={.data.tls\\.crt}', '--timeout=3m');
    const [after] = await Promise.all([finishRotation(), pendingWait]);
    await applySecretPatch({ stringData: { 'old-ca-until': PAST_TIMESTAMP } });
    await waitForCaBundles(plane, [after['ca.crt']]);
    await traffic.waitForRounds();
  });

  it('keep a replica working that misses a whole rotation, and let it catch up', async () => {
    const bindRole = (kind: string, role: string) =>
      plane.kubectlOk([
        'create',
        `${kind}binding`,
        `alice-${role}`,
        `--${kind}=${role}`,
        '--user=alice',
        '-n=fleetgate',
      ]);
    await bindRole('clusterrole', 'fleetgate');
    await bindRole('clusterrole', 'fleetgate-certificates');
    await bindRole('role', 'fleetgate-certificates');
    const kubeconfig = plane.createUserKubeconfig('alice');
    await plane.kubectlOk(['config', 'set-context', '--current', '--namespace=fleetgate'], { kubeconfig });
    const lagging = await installation.startReplica([`--kubeconfig=${kubeconfig}`]);
    const before = await readSecret(plane);

    await plane.kubectlOk(['delete', 'rolebinding', 'alice-fleetgate-certificates', '-n=fleetgate']);
    await waitUntil(
      'RBAC to follow',
      async () => (await plane.kubectl(['get', '--raw', SECRET_PATH], { kubeconfig })).status,
    );
    traffic = await Traffic.start(installation);
    await patchSecret(plane, null);
    const after = await finishRotation();
    await waitUntilServed(before['tls.crt'], [lagging]);
    expect(installation.balancer.isBackendReady(lagging)).toBe(true);

    // Once its CA is retired, as after a leak, the replica becomes unready and does not restore that CA.
    await traffic.runBetweenRounds(async () => {
      await patchSecret(plane, { 'old-ca-until': PAST_TIMESTAMP });
      await waitUntil('it to be unready', () => !installation.balancer.isBackendReady(lagging));
    });
    await traffic.waitForRounds();
    await waitForCaBundles(plane, [after['ca.crt']]);
    expect(hasLogged('wrote the caBundle', [lagging])).toBe(false);

    await bindRole('role', 'fleetgate-certificates');
    await waitUntilServed(after['tls.crt'], [lagging]);
    await traffic.runBetweenRounds(() => killReplica(lagging));
  });

  it('leave a replica running but unready with a reason while it has no certificate', async () => {
    const unreadyReplica = await installation.startReplica(['--cert-secret=not-ours'], { waitFor: '/healthz' });
    await waitUntil('the reason', async () =>
      /no certificate yet: .*forbidden/.test(await getReadiness(unreadyReplica)),
    );
    expect(await unreadyReplica.fetchMetrics()).toContain('fleetgate_certificate_expiry_timestamp_seconds 0');
    await expect(getServedCertificate(unreadyReplica.port)).rejects.toThrow();
    await killReplica(unreadyReplica);
  });

  it('stay valid during an API server outage', async () => {
    const before = await readSecret(plane);
    await plane.killApiServer();
    await waitUntil('a warning', () => hasLogged('cannot reach'));
    await waitUntilServed(before['tls.crt']);
    for (const replica of replicas) expect(await getReadiness(replica)).toBe('ok\n');
    await plane.startApiServer();
    await patchSecret(plane, null);
    await waitUntil('a next CA', async () => (await readSecret(plane))['next-ca.crt'], WATCH_REACTION_TIMEOUT_MS);
    expect((await finishRotation())['old-ca.crt']).toContain(before['ca.crt']);
    await waitForEnforcement(installation);
  });

  it('finish a rotation, with no failed call, when a replica is killed at each stage', async () => {
    // A CA that is past half of its lifetime, and webhook configurations with no `caBundle`.
    await installation.killReplicas();
    const hosts = ['fleetgate.fleetgate.svc'];
    const { ca } = await issueIdentity(hosts, { ca: 100 * DAY, leaf: DAY }, Date.now() - 60 * DAY);
    const leaf = await issueLeaf(ca, hosts, 30 * DAY, Date.now());
    await patchSecret(plane, null);
    await patchSecret(plane, { 'ca.crt': ca.pem, 'ca.key': ca.key, 'tls.crt': leaf.pem, 'tls.key': leaf.key });
    for (const path of WEBHOOK_CONFIGURATION_PATHS) await plane.client.call('DELETE', path);
    await installation.reapply();
    await allowWrites(VALIDATING, MUTATING);
    await startTwoReplicas();
    traffic = await Traffic.start(installation);

    const replaceOneReplica = async (expectedLeaf: string | undefined) => {
      const stage = await readSecret(plane);
      await traffic!.runBetweenRounds(() => killReplica(replicas.shift()!));
      replicas.push(await installation.startReplica());
      await waitUntilServed(expectedLeaf);
      expect(await readSecret(plane)).toEqual(stage);
    };

    await allowWrites();
    await allowWrites('secrets');
    const staged = await waitForSecret(plane, 'a next CA', (secret) => secret['next-ca.crt']);
    const both = [staged['next-ca.crt'], ca.pem];
    await replaceOneReplica(leaf.pem);

    await allowWrites('secrets', VALIDATING);
    await waitForCaBundles(plane, both, WEBHOOK_CONFIGURATION_PATHS.slice(0, 1));
    await replaceOneReplica(leaf.pem);
    expect(await readSecret(plane)).toEqual(staged);

    await allowWrites(VALIDATING, MUTATING);
    await waitForCaBundles(plane, both);
    await replaceOneReplica(leaf.pem);

    await allowWrites('secrets');
    await waitForSecret(plane, 'the wait to start', (secret) => secret['next-trusted-at']);
    await replaceOneReplica(leaf.pem);

    expect(await finishRotation()).toMatchObject({ 'ca.crt': staged['next-ca.crt'], 'old-ca.crt': ca.pem });
    await replaceOneReplica(staged['next-tls.crt']);

    await patchSecret(plane, { 'old-ca-until': PAST_TIMESTAMP });
    await waitForSecret(plane, 'the old CA to be retired', (secret) => !secret['old-ca.crt']);
    await replaceOneReplica(staged['next-tls.crt']);

    await allowWrites('secrets', VALIDATING, MUTATING);
    await waitForCaBundles(plane, [staged['next-ca.crt']]);
    await traffic.waitForRounds();
  });

  /**
   * Kills `replica` and waits until the Service drops it. A request in flight would fail regardless of the certificate.
   */
  async function killReplica(replica: Fleetgate) {
    await replica.kill();
    await waitUntil('the Service to drop it', () => !installation.balancer.isBackendReady(replica));
  }
});

async function getReadiness({ opsUrl }: Fleetgate) {
  return (await fetch(`${opsUrl}/readyz`)).text();
}
