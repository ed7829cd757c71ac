import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import { startFleetgate, type Fleetgate } from '../support/fleetgate.ts';
import { waitUntil } from '../support/processes.ts';
import { createAdmissionReview, createNamedHooks, createMachineWithHooks } from '../support/reviews.ts';

const NAMESPACE = 'kube-federation-system';
const SECRET = {
  apiVersion: 'types.kubefed.io/v1beta1',
  kind: 'FederatedSecret',
  metadata: { name: 'web', namespace: 'default' },
  spec: { template: {} },
};
const createNamespaceTypeConfig = (propagation: string) => ({
  apiVersion: 'core.kubefed.io/v1beta1',
  kind: 'FederatedTypeConfig',
  metadata: { name: 'namespaces', namespace: NAMESPACE },
  spec: {
    propagation,
    targetType: { version: 'v1', kind: 'Namespace', pluralName: 'namespaces', scope: 'Cluster' },
    federatedType: {
      group: 'types.kubefed.io',
      version: 'v1beta1',
      kind: 'FederatedNamespace',
      pluralName: 'federatednamespaces',
      scope: 'Namespaced',
    },
  },
});

/** Starts a TCP relay to the API server on `port`, which can stall connections without closing them. */
async function startRelay(port: number) {
  const sockets = new Set<Socket>();
  let isForwarding = true;
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from.on('error', () => {}).on('close', () => to.destroy()));
      if (isForwarding) from.pipe(to);
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    stallConnections: () => sockets.forEach((socket) => socket.unpipe().pause()),
    setForwarding: (isEnabled: boolean) => (isForwarding = isEnabled),
    close: () => (server.close(), sockets.forEach((socket) => socket.destroy())),
  };
}

// Reviews are sent directly to fleetgate, so that they can be sent while the API server is down.
describeE2e('cluster state consistency', () => {
  let plane: ControlPlane;
  let relay: Awaited<ReturnType<typeof startRelay>>;
  let fleetgate: Fleetgate;

  beforeAll(async () => {
    plane = await ControlPlane.start({ namespaces: [NAMESPACE] });
    relay = await startRelay(plane.port);
    const config = join(plane.directory, 'fleetgate.yaml');
    writeFileSync(config, 'packs: { kubefed: { failurePolicy: Fail } }');
    fleetgate = await startFleetgate([
      '--config',
      config,
      '--kubeconfig',
      plane.writeKubeconfig(undefined, { server: `https://127.0.0.1:${relay.port}` }),
    ]);
  });
  afterAll(async () => {
    await fleetgate?.kill();
    relay?.close();
    await plane?.stop();
  });

  const sendReview = async (review = createAdmissionReview(SECRET), timeout = '10s') =>
    JSON.parse((await fleetgate.post(`/validate?timeout=${timeout}`, review)).text).response;
  /**
   * Returns the propagation state in the cache. An unchanged object gets only a warning, which is never confirmed by a
   * live read.
   */
  const getCachedPropagation = async () => {
    const warnings: string = (await sendReview(createAdmissionReview(SECRET, SECRET))).warnings?.join() ?? '';
    if (warnings.includes('skipped')) return 'unknown';
    return warnings.includes('[kubefed/namespace-federation') ? 'off' : 'on';
  };
  const waitForCachedPropagation = (state: string) =>
    waitUntil(`the cache to report ${state}`, async () => (await getCachedPropagation()) === state);

  test('logs no warning on a cluster with no platform installed', async () => {
    expect((await sendReview(createAdmissionReview(createMachineWithHooks(createNamedHooks('drain1'))))).allowed).toBe(
      true,
    );
    expect(await getCachedPropagation()).toBe('off');
    expect(fleetgate.getLogs().filter(({ level }) => level !== 'info')).toEqual([]);
  });

  test('detects a CRD installed after startup, with a live read before a denial', async () => {
    await plane.installCrds(['kubefed']);
    await plane.apply(createNamespaceTypeConfig('Enabled'));
    expect((await sendReview()).allowed).toBe(true);
    await waitForCachedPropagation('on');
  });

  test('an allowed review makes no API call', async () => {
    relay.setForwarding(false);
    relay.stallConnections();
    expect(await sendReview()).toSatisfy(({ allowed, auditAnnotations }: any) => allowed && !auditAnnotations);
  });

  test('reports an unresponsive API server within the timeout, and applies the failure policy', async () => {
    await plane.apply(createNamespaceTypeConfig('Disabled'));
    await waitForCachedPropagation('unknown');
    const { allowed, status } = await sendReview(createAdmissionReview(SECRET), '2s');
    expect(allowed).toBe(false);
    expect(status.message).toMatch(/fails closed: cannot read \w+: the request to the API server timed out/);
    expect(await fleetgate.fetchMetrics()).toContain(
      'fleetgate_state_readable{resource="federatedtypeconfigs.core.kubefed.io"} 0',
    );
  });

  test('detects changes made while the watch was stalled', async () => {
    relay.setForwarding(true);
    await waitForCachedPropagation('off');
  });

  test('blocks only reviews that need state during an outage, and detects changes afterwards', async () => {
    await plane.killApiServer();
    await waitForCachedPropagation('unknown');
    expect((await sendReview()).status.message).toContain('cannot reach');
    expect((await sendReview(createAdmissionReview(SECRET, SECRET))).allowed).toBe(true);
    expect(
      (await sendReview(createAdmissionReview(createMachineWithHooks(createNamedHooks('drain1', 'drain1'))))).status
        .message,
    ).toContain('Duplicate');
    expect((await fetch(`${fleetgate.opsUrl}/readyz`)).status).toBe(200);

    relay.setForwarding(false);
    await plane.startApiServer();
    await plane.apply(createNamespaceTypeConfig('Enabled'));
    relay.setForwarding(true);
    await waitForCachedPropagation('on');
  });

  test('detects the removal and reinstallation of a CRD', async () => {
    await plane.kubectlOk(['delete', 'crd', 'federatedtypeconfigs.core.kubefed.io']);
    await waitForCachedPropagation('off');
    await plane.installCrds(['kubefed']);
    await plane.apply(createNamespaceTypeConfig('Enabled'));
    await waitForCachedPropagation('on');
  });

  test('becomes ready without list permissions, and names the forbidden resource in a warning', async () => {
    const unprivilegedServer = await startFleetgate(['--kubeconfig', plane.createUserKubeconfig('alice')]);
    const { response } = JSON.parse((await unprivilegedServer.post('/validate', createAdmissionReview(SECRET))).text);
    await unprivilegedServer.kill();
    expect(response).toMatchObject({
      allowed: true,
      warnings: expect.arrayContaining([expect.stringMatching(/is forbidden: User "alice" cannot list/)]),
    });
  });
});
