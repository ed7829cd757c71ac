import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { ApiError } from '../../src/cluster/api-error.ts';
import { KubeClient } from '../../src/cluster/client.ts';
import { loadSetup } from '../../src/config/setup.ts';
import { registerWebhooks } from '../../src/commands/install/register.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeE2e } from '../support/e2e.ts';
import { runFleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { findFreePort, createTempDirectory, waitUntil } from '../support/processes.ts';

const WEBHOOK_CONFIGURATION_KINDS = 'validatingwebhookconfiguration,mutatingwebhookconfiguration';

describeE2e('--register', () => {
  let plane: ControlPlane;
  let setup;
  let unreachableUrl: URL;
  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['ocm'] });
    setup = await loadSetup(undefined);
    unreachableUrl = new URL(`https://127.0.0.1:${await findFreePort()}`);
  });
  afterEach(() => plane.kubectlOk(['delete', WEBHOOK_CONFIGURATION_KINDS, '--all']));
  afterAll(() => plane?.stop());

  const listConfigurations = async () =>
    JSON.parse(await plane.kubectlOk(['get', WEBHOOK_CONFIGURATION_KINDS, '-o=json'])).items;
  const listClientConfigs = async () =>
    (await listConfigurations()).flatMap(({ webhooks }) => webhooks.map((webhook) => webhook.clientConfig));
  const createForeignConfiguration = (kind, name) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name },
  });

  it("takes over a crashed server's configurations, and removes only its own on exit", async () => {
    await plane.apply(createForeignConfiguration('ValidatingWebhookConfiguration', 'fleetgate'));
    const before = await listConfigurations();
    await (await registerFleetgate(plane)).kill();
    expect(await listConfigurations()).toHaveLength(3);
    const next = await registerFleetgate(plane);
    expect((await next.stop()).status).toBe(0);
    expect(await listConfigurations()).toEqual(before);
  });

  it('does not modify configurations that a newer server has taken over', async () => {
    const older = await registerWebhooks(plane.client, setup, unreachableUrl, 'older');
    const newer = await registerWebhooks(plane.client, setup, new URL('/behind/proxy/', unreachableUrl), 'newer');
    const before = await listConfigurations();
    await older.updateCaBundle('older still');
    await older.remove();
    expect(await listConfigurations()).toEqual(before);

    await newer.updateCaBundle('renewed');
    const configs = await listClientConfigs();
    expect(new Set(configs.map(({ url, caBundle }) => `${new URL(url).pathname} ${atob(caBundle)}`))).toEqual(
      new Set(['/behind/proxy/validate renewed', '/behind/proxy/mutate renewed']),
    );
    await newer.remove();
    await newer.updateCaBundle('too late');
    expect(await listConfigurations()).toEqual([]);
  });

  it.each([
    ['another configuration has its name', 'admin', 'MutatingWebhookConfiguration fleetgate-local was not created by'],
    ['it is not allowed', 'alice', 'is forbidden: User "alice"'],
  ] as const)('changes nothing, and prints a one-line error, when %s', async (_, user, expectedMessage) => {
    await plane.apply(createForeignConfiguration('MutatingWebhookConfiguration', 'fleetgate-local'));
    const before = await listConfigurations();
    const kubeconfig = user === 'admin' ? plane.kubeconfig : plane.createUserKubeconfig(user);
    const flags = ['--port=0', '--ops-port=0', '--cert-dir', createTempDirectory(), '--kubeconfig', kubeconfig];
    const { status, stderr } = await runFleetgate(['serve', ...flags, '--register', unreachableUrl.href]);
    expect([status, ...stderr.trim().split('\n')]).toEqual([2, expect.stringContaining(expectedMessage)]);
    expect(await listConfigurations()).toEqual(before);
  });

  it('rolls back a partial registration, including a write whose response was lost', async () => {
    class ResponseLosingClient extends KubeClient {
      override async call(method, path, options: any = {}) {
        const reply = await super.call(method, path, options);
        if (method === 'POST' && path.includes('mutating') && !options.query.dryRun)
          throw new ApiError(0, 'connection reset');
        return reply;
      }
    }
    await expect(
      registerWebhooks(new ResponseLosingClient(plane.client.config), setup, unreachableUrl, 'ca'),
    ).rejects.toThrow('cannot register: connection reset');
    expect(await listConfigurations()).toEqual([]);
  });

  it('updates the entries of a pack that fails closed when the config is reloaded', async () => {
    const config = join(createTempDirectory(), 'config.yaml');
    const writeConfig = (mode, exemptions: object[] = []) =>
      writeFileSync(config, JSON.stringify({ packs: { ocm: { failurePolicy: 'Fail', mode } }, exemptions }));
    const getEntry = async () =>
      (await listConfigurations())
        .flatMap(({ webhooks }) => webhooks)
        .find(({ name }) => name === 'ocm.validate.fleetgate.dev');
    writeConfig('warn');
    const server = await registerFleetgate(plane, ['--config', config]);
    expect(await getEntry()).toMatchObject({ failurePolicy: 'Ignore' });

    writeConfig('deny', [{ users: ['alice'] }]);
    await expect.poll(getEntry, { timeout: 20_000 }).toMatchObject({ failurePolicy: 'Fail' });
    expect(JSON.stringify(await getEntry())).toContain('alice');
    expect(await runFleetgate(['status', '--kubeconfig', plane.kubeconfig])).toMatchObject({ status: 0 });
    expect(server.getLogs().filter(({ msg }) => msg.includes('does not match the config'))).toEqual([]);
    await server.stop();
    expect(await listConfigurations()).toEqual([]);
  });

  it('writes only after a change, retries a failed update, and drops an expired exemption', async () => {
    let updateCount = 0;
    let isUnavailable = false;
    class CountingClient extends KubeClient {
      override async call(method, path, options) {
        if (method === 'PUT' && isUnavailable) throw new ApiError(503, 'unavailable');
        if (method === 'PUT') updateCount++;
        return super.call(method, path, options);
      }
    }
    const config = join(createTempDirectory(), 'config.yaml');
    const exemptions = [{ users: ['alice'], expires: '2999-01-01' }];
    writeFileSync(config, JSON.stringify({ packs: { ocm: { failurePolicy: 'Fail' } }, exemptions }));
    const registration = await registerWebhooks(
      new CountingClient(plane.client.config),
      await loadSetup(config),
      unreachableUrl,
      'ca',
    );
    await registration.sync();
    expect(updateCount).toBe(0);

    vi.setSystemTime('2999-01-02');
    onTestFinished(() => void vi.useRealTimers());
    isUnavailable = true;
    await expect(registration.sync()).rejects.toThrow('cannot update the webhook configurations fleetgate-local');
    expect(JSON.stringify(await listConfigurations())).toContain('alice');
    isUnavailable = false;
    await Promise.all([registration.sync(), registration.sync()]);
    expect(JSON.stringify(await listConfigurations())).not.toContain('alice');
    expect(updateCount).toBe(2);
  });

  it('sends each write to custom packs once, and in an outage blocks only the writes that they may deny', async () => {
    const createKindReference = (kind) => ({ apiVersion: 'types.acme.dev/v1', kind, plural: `${kind.toLowerCase()}s` });
    await plane.installCrds(
      ['FederatedJob', 'FederatedPod', 'Other'].map((kind) => createMinimalCrd('types.acme.dev/v1', kind)),
    );
    const schema = { properties: { metadata: { properties: { annotations: { not: { required: ['bad'] } } } } } };
    const kinds = [{ apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' }, createKindReference('FederatedJob')];
    const config = join(createTempDirectory(), 'config.yaml');
    const settings = {
      packs: { acme: { failurePolicy: 'Fail' }, kubefed: { federatedGroups: ['types.acme.dev'] } },
      customRules: [{ id: 'acme/annotations', message: 'remove it', kinds, schema }],
    };
    const getDryRunOutcome = async (command) => {
      const { status, stderr } = await plane.kubectl([...command.split(' '), '--dry-run=server']);
      return status === 0 ? 'allowed' : (/acme\/annotations|(?<=calling webhook ")\w+/.exec(stderr)?.[0] ?? stderr);
    };
    const objects = ['FederatedJob', 'FederatedPod', 'Other'].map((kind) => ({
      apiVersion: 'types.acme.dev/v1',
      kind,
      metadata: { name: 'a' },
      // Match conditions must evaluate without an error on objects of any structure and size.
      ...(kind === 'FederatedJob' && { spec: { items: Array(5000).fill({ a: [1.5, null, {}] }) } }),
    }));
    await plane.apply(objects);
    await plane.kubectlOk(['create', 'configmap', 'a']);

    for (const kubefed of ['Fail', 'Ignore']) {
      Object.assign(settings.packs.kubefed, { failurePolicy: kubefed });
      writeFileSync(config, JSON.stringify(settings));
      const fleetgate = await registerFleetgate(plane, ['--config', config]);
      const getReviewCount = async () =>
        [...(await fleetgate.fetchMetrics()).matchAll(/^fleetgate_reviews_total\{phase="validate".* (\d+)$/gm)].reduce(
          (sum, [, count]) => sum + Number(count),
          0,
        );
      const isFailClosed = kubefed === 'Fail';
      const cases = [
        ['annotate configmap a bad=1', 'acme/annotations', 'allowed'],
        ['patch configmap a -p {"data":{"k":"v"}}', 'allowed', 'acme'],
        ['label configmap a k=v', 'allowed', 'acme'],
        ['create configmap b', 'allowed', 'acme'],
        ['create configmap b -n kube-system', 'allowed', 'allowed'],
        ['annotate federatedjob a bad=1', 'acme/annotations', 'allowed'],
        ['label federatedjob a k=v', 'allowed', isFailClosed ? 'kubefed' : 'acme'],
        ['label federatedpod a k=v', 'allowed', isFailClosed ? 'kubefed' : 'allowed'],
        ['label other a k=v', 'allowed', 'allowed'],
      ];
      for (const [command, expectedWhileUp] of cases) {
        const before = await getReviewCount();
        expect([command, await getDryRunOutcome(command), (await getReviewCount()) - before]).toEqual([
          command,
          expectedWhileUp,
          1,
        ]);
      }
      await fleetgate.kill();
      for (const [command, , expectedWhileDown] of cases)
        expect([command, await getDryRunOutcome(command)]).toEqual([command, expectedWhileDown]);
      await plane.kubectlOk(['delete', WEBHOOK_CONFIGURATION_KINDS, '-l', 'fleetgate.dev/registration']);
      await waitUntil(
        'the webhooks to be removed',
        async () => (await getDryRunOutcome('create configmap b')) === 'allowed',
      );
    }
  });
});
