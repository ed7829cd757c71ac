import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { Balancer } from '../support/balancer.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeWithTools } from '../support/e2e.ts';
import { runFleetgate, startFleetgate, type Fleetgate } from '../support/fleetgate.ts';
import { DEPLOY_DIRECTORY, Installation } from '../support/installation.ts';
import { findFreePort, runProgram, createTempDirectory, waitUntil } from '../support/processes.ts';
import { Prometheus } from '../support/prometheus.ts';
import { createAdmissionReview } from '../support/reviews.ts';
import { CONTROL_PLANE_TOOLS, getToolPath } from '../support/tools.ts';

const WEBHOOK_CONFIGURATION_KINDS = 'validatingwebhookconfiguration,mutatingwebhookconfiguration';
const VALIDATING_PATH = '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations';
const POLL_OPTIONS = { timeout: 30_000, interval: 100 };
const CLUSTER = {
  apiVersion: 'cluster.open-cluster-management.io/v1',
  kind: 'ManagedCluster',
  metadata: { name: 'east' },
  spec: { hubAcceptsClient: false },
};

function writeFileAtomically(path, text) {
  writeFileSync(`${path}.next`, text);
  renameSync(`${path}.next`, path);
  return path;
}
const writeConfigFile = (text) => writeFileAtomically(join(createTempDirectory(), 'config.yaml'), text);
const getLogMessages = (server, level) => server.getLogs().flatMap((line) => (line.level === level ? [line.msg] : []));

/** Writes `text` to the config file `path`, and waits until `server` has logged the reload. */
async function reloadConfig(server, path, text) {
  const before = server.getLogs().length;
  writeFileAtomically(path, text);
  await waitUntil('a reload', () =>
    server
      .getLogs()
      .slice(before)
      .some(({ file }) => file === path),
  );
}

describeWithTools([...CONTROL_PLANE_TOOLS, 'helm', 'prometheus'], 'fleetgate status', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start({ namespaces: ['gate', 'shop'] });
  });
  afterAll(() => plane?.stop());

  /** Runs `fleetgate status` and returns its exit status, its checks, and one line for each check that is not ok. */
  async function runStatus(flags: string[] = [], kubeconfig = plane.kubeconfig) {
    const { status, stdout, stderr } = await runFleetgate([
      'status',
      '--output=json',
      `--kubeconfig=${kubeconfig}`,
      ...flags,
    ]);
    expect(stdout, stderr).not.toBe('');
    const { result, installations } = JSON.parse(stdout);
    expect(result).toBe(['working', 'not-working', 'unknown'][status!]);
    const checks = installations.flatMap(({ checks }) => checks);
    const notOk = checks.filter(({ result }) => result !== 'ok');
    for (const { remedy } of notOk) expect(remedy).toBeTruthy();
    return { status, checks, problems: notOk.map(({ result, topic, message }) => `${result} ${topic}: ${message}`) };
  }
  const waitForStatus = (exitStatus, ...problems: RegExp[]) =>
    expect
      .poll(() => runStatus(), POLL_OPTIONS)
      .toMatchObject({ status: exitStatus, problems: problems.map((pattern) => expect.stringMatching(pattern)) });
  const patchObject = (path, body, contentType = 'application/merge-patch+json') =>
    plane.client.call('PATCH', path, { body, contentType });
  const patchEntries = (name, ...operations) =>
    patchObject(`${VALIDATING_PATH}/${name}`, operations, 'application/json-patch+json');

  it('reports that nothing is registered', async () => {
    const { status, stdout, stderr } = await runFleetgate(['status', `--kubeconfig=${plane.kubeconfig}`]);
    expect(status).toBe(1);
    expect(stderr).toContain(plane.url);
    expect(stdout).toMatch(
      /^fleetgate\n {2}failed +registration +not registered: .* named fleetgate\n +to fix: install/,
    );
  });

  it('exits with 2 when it cannot reach the cluster', async () => {
    const kubeconfig = plane.writeKubeconfig(undefined, { server: `https://127.0.0.1:${await findFreePort()}` });
    expect(await runFleetgate(['status', `--kubeconfig=${kubeconfig}`])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('cannot reach'),
    });
  });

  describe('of a Helm release in a non-default namespace', () => {
    const DEPLOYMENT = '/apis/apps/v1/namespaces/gate/deployments/fleetgate';
    const configs = [writeConfigFile('{}'), writeConfigFile('{}')];
    let replicas: Fleetgate[] = [];
    let release: any[];
    let balancer: Balancer;
    let prometheus: Prometheus;
    const waitForAlerts = (...names) => expect.poll(() => prometheus.listFiringAlerts(), POLL_OPTIONS).toEqual(names);

    beforeAll(async () => {
      balancer = await Balancer.start();
      const { stdout } = await runProgram(getToolPath('helm'), [
        'template',
        'release',
        join(DEPLOY_DIRECTORY, 'chart'),
        '-n=gate',
        '--kube-version=1.34',
      ]);
      release = loadAll(stdout).filter(Boolean) as any[];
      for (const object of release) {
        if (object.kind === 'Service') object.spec = { type: 'ExternalName', externalName: 'localhost' };
        for (const { clientConfig } of object.webhooks ?? []) clientConfig.service.port = balancer.port;
      }
      await plane.apply(release);
    });
    afterAll(async () => {
      await Promise.all([prometheus?.stop(), ...replicas.map((replica) => replica.kill())]);
      await balancer?.stop();
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: release });
      await plane.kubectlOk(['delete', '--wait=false', '-f', '-'], { input });
    });

    /**
     * Runs `test` with the pod and Deployment status that the kubelet and the controller would write for a crashing
     * pod.
     */
    async function withCrashingPod(counts, test) {
      const { spec }: any = await plane.client.call('GET', DEPLOYMENT);
      const pods = '/api/v1/namespaces/gate/pods';
      await plane.client.call('POST', pods, {
        body: { ...spec.template, metadata: { ...spec.template.metadata, name: 'new' } },
      });
      const state = { waiting: { reason: 'CrashLoopBackOff', message: 'back-off 5m0s' } };
      await patchObject(`${pods}/new/status`, { status: { containerStatuses: [{ name: 'fleetgate', state }] } });
      await patchObject(`${DEPLOYMENT}/status`, { status: counts });
      await test();
      await plane.client.call('DELETE', `${pods}/new`);
      await patchObject(`${DEPLOYMENT}/status`, { status: { replicas: 2, readyReplicas: 2 } });
    }

    it('reports each cause when no replica has started', () =>
      withCrashingPod({ replicas: 1 }, () =>
        waitForStatus(
          1,
          /^failed replicas: 0 of 2 ready in Deployment gate\/fleetgate; pod new: CrashLoopBackOff \(back-off 5m0s\)$/,
          /^failed dry-run: a call through the Mutating.* got no response/,
          /^failed dry-run: a call through the Validating.* got no response/,
          /^unchecked config: no replica responded/,
          /^failed certificates: a caBundle of the Mutating.* contains no PEM certificate/,
          /^failed certificates: a caBundle of the Validating.* contains no PEM certificate/,
        ),
      ));

    it('reports "working" and logs no warning when no platform CRD is installed', async () => {
      const kubeconfig = await plane.createServiceAccountKubeconfig('gate', 'fleetgate');
      writeFileSync(kubeconfig, readFileSync(kubeconfig, 'utf8').replace('"user":"test"', '$&,"namespace":"gate"'));
      const flags = ['--cert-secret=fleetgate-tls', `--kubeconfig=${kubeconfig}`, '--drain-seconds=600'];
      replicas = await Promise.all(
        configs.map((config) => startFleetgate([...flags, `--config=${config}`], { certDir: null })),
      );
      for (const replica of replicas) void balancer.monitorBackend(replica, replica.program.exited);
      prometheus = await Prometheus.start(plane, replicas);
      await waitForStatus(0);

      const { checks } = await runStatus();
      expect([...new Set(checks.map(({ topic }) => topic))].join(' ')).toBe(
        'registration replicas dry-run entries config state certificates exemptions',
      );
      const [, expiry] = /^fleetgate_certificate_expiry_timestamp_seconds (.*)/m.exec(
        await replicas[0]!.fetchMetrics(),
      )!;
      const { expires } = checks.find(({ message }) => message.startsWith('the serving certificate'));
      expect(Date.parse(expires)).toBe(Number(expiry) * 1000);
      for (const replica of replicas) expect(getLogMessages(replica, 'warn')).toEqual([]);
      const { stdout } = await runFleetgate(['status', `--kubeconfig=${plane.kubeconfig}`]);
      expect(stdout).toMatch(/ok +replicas +2 of 2 ready[^]*\nfleetgate is working\n$/);
    });

    it('stores nothing, and its entry is called for no other write', async () => {
      const getCallMetrics = async () =>
        (await plane.kubectlOk(['get', '--raw=/metrics'])).match(
          /^apiserver_admission_webhook_request_total.*"status\.fleetgate.*/gm,
        );
      const before = await getCallMetrics();
      expect(before).not.toBeNull();
      const createConfigMap = (name, labels, query) =>
        plane.client.call('POST', '/api/v1/namespaces/shop/configmaps', {
          body: { metadata: { name, labels } },
          query,
        });
      await createConfigMap('plain', {}, {});
      await createConfigMap('dry', {}, { dryRun: 'All' });
      for (const phase of ['mutate', 'validate'])
        await createConfigMap(phase, { 'fleetgate.dev/status': `fleetgate.${phase}` }, {});
      expect(await getCallMetrics()).toEqual(before);
      expect(await plane.kubectlOk(['get', 'configmaps', '-A', '-o=name'])).not.toContain('fleetgate-status');
    });

    it('reports checks that the user lacks permissions for as unchecked, with result "unknown"', async () => {
      const alice = plane.createUserKubeconfig('alice');
      expect(await runStatus([], alice)).toMatchObject({
        status: 2,
        problems: [
          expect.stringMatching(/^unchecked registration: .*User "alice" cannot get/),
          expect.stringMatching(/^unchecked dry-run: .*User "alice" cannot create resource "configmaps"/),
          expect.stringMatching(/^unchecked config/),
        ],
      });
      await plane.kubectlOk(['create', 'role', 'dry-run', '-n=shop', '--verb=create', '--resource=configmaps']);
      await plane.kubectlOk(['create', 'rolebinding', 'dry-run', '-n=shop', '--role=dry-run', '--user=alice']);
      await expect
        .poll(() => runStatus(['-n', 'shop'], alice), POLL_OPTIONS)
        .toMatchObject({
          status: 2,
          problems: [expect.stringMatching(/^unchecked registration/)],
          checks: expect.arrayContaining([expect.objectContaining({ topic: 'dry-run', result: 'ok' })]),
        });
      await plane.kubectlOk([
        'create',
        'clusterrole',
        'webhooks',
        '--verb=get',
        `--resource=${WEBHOOK_CONFIGURATION_KINDS}`,
      ]);
      await plane.kubectlOk(['create', 'clusterrolebinding', 'webhooks', '--clusterrole=webhooks', '--user=alice']);
      await expect
        .poll(() => runStatus(['-n', 'shop'], alice), POLL_OPTIONS)
        .toMatchObject({
          status: 2,
          problems: [expect.stringMatching(/^unchecked replicas: .*User "alice" cannot get resource "services"/)],
        });
    });

    it('works in audit mode under exemptions, and reports their expiry but not their subjects', async () => {
      const config = `
        mode: audit
        exemptions:
          - { users: [admin, secret-user], reason: secret-reason }
          - { groups: [secret-group], expires: '2999-01-01T00:00:00Z' }
          - { namespaces: [secret-namespace], expires: '2020-01-01T00:00:00Z' }`;
      await Promise.all(replicas.map((replica, index) => reloadConfig(replica, configs[index], config)));
      const { status: exitStatus, checks, problems } = await runStatus();
      expect([exitStatus, problems]).toEqual([
        0,
        [expect.stringMatching(/^warning exemptions: exemptions\[2\] expired at 2020-01-01/)],
      ]);
      expect(checks).toContainEqual(expect.objectContaining({ result: 'ok', expires: '2999-01-01T00:00:00Z' }));
      expect(checks.find(({ topic }) => topic === 'config').message).toMatch(/mode: \d+ audit$/);
    });

    it('finds a config that one replica rejected, that was emptied, or that needs a restart, and alerts', async () => {
      await waitForAlerts();
      const [replica, path] = [replicas[1], configs[1]];
      const expired = /^warning exemptions/;
      await reloadConfig(replica, path, 'exemptions: [{ secret-key: [a] }]');
      await waitForStatus(1, /^failed config: the config file was rejected/, expired);
      expect(JSON.stringify(await runStatus())).not.toContain('secret-');
      await waitForAlerts('FleetgateConfigInvalid rejected');

      await reloadConfig(replica, path, '');
      await waitForStatus(1, /^failed config: the config file was emptied/, expired);
      await waitForAlerts('FleetgateConfigInvalid emptied');

      await reloadConfig(replica, path, 'packs: { ocm: { manifestLimit: 1000 } }');
      await waitForStatus(1, /^failed config: .* needs a restart/, expired);
      await waitForAlerts('FleetgateRestartNeeded');

      await Promise.all(
        replicas.map((replica, index) => reloadConfig(replica, configs[index], 'packs: { ocm: { mode: warn } }')),
      );
      await waitForStatus(0);
    });

    it('finds a rollout that is stalled while the old replicas are ready', () =>
      withCrashingPod({ replicas: 3, readyReplicas: 2 }, () =>
        waitForStatus(1, /^failed replicas: 2 of 2 ready .*; pod new: CrashLoopBackOff/),
      ));

    it('finds rules that no entry sends, in the log and an alert too', async () => {
      const { webhooks }: any = await plane.client.call('GET', `${VALIDATING_PATH}/fleetgate`);
      const webhooksWithoutPlacements = JSON.parse(JSON.stringify(webhooks).replaceAll('"placements"', '"others"'));
      await patchEntries('fleetgate', { op: 'replace', path: '/webhooks', value: webhooksWithoutPlacements });
      const unsent =
        /no entry of the Validating.* sends CREATE, DELETE or UPDATE of placements\.cluster\.open-cluster-management\.io, so .* rules cannot run/;
      await waitForStatus(1, unsent, /^failed entries: .* validate\.fleetgate\.dev differs in rules$/);
      // A reload triggers the self-check, which avoids waiting for its next interval.
      await reloadConfig(replicas[0], configs[0], '{}');
      await waitForAlerts('FleetgateRulesUnreached');
      expect(getLogMessages(replicas[0], 'warn')).toContainEqual(expect.stringMatching(unsent));

      await patchEntries('fleetgate', { op: 'replace', path: '/webhooks', value: webhooks });
      await reloadConfig(replicas[0], configs[0], '{ }');
      await waitUntil('the resolution to be logged', () =>
        getLogMessages(replicas[0], 'info').some((line) => line.startsWith('resolved:')),
      );
    });

    it('alerts when replicas are up but none is ready, and at the first write that fails open', async () => {
      await plane.installCrds(['ocm']);
      await waitUntil(
        'an older scrape',
        async () => (await prometheus.query('up{job="apiserver"} offset 10s == 1')).length > 0,
      );
      for (const replica of replicas) void replica.stop();
      await waitUntil('no endpoints', () => !replicas.some((replica) => balancer.isBackendReady(replica)));
      await balancer.dropConnections();
      await patchObject(`${DEPLOYMENT}/status`, { status: { readyReplicas: 0 } });
      expect((await runStatus()).problems).toContainEqual(expect.stringMatching(/^failed replicas: 0 of 2 ready/));
      const getOutageAlerts = async () =>
        (await prometheus.listFiringAlerts()).filter((name) => /Down|NotReady|FailingOpen/.test(name));
      await expect.poll(getOutageAlerts, POLL_OPTIONS).toEqual(['FleetgateDown', 'FleetgateReplicaNotReady']);
      expect(await prometheus.query('up{job="fleetgate"} == 1')).toHaveLength(2);

      await plane.apply(CLUSTER);
      await expect
        .poll(getOutageAlerts, POLL_OPTIONS)
        .toEqual([
          'FleetgateDown',
          'FleetgateFailingOpen mutate.fleetgate.dev',
          'FleetgateFailingOpen validate.fleetgate.dev',
          'FleetgateReplicaNotReady',
        ]);
    });
  });

  describe('of a kustomize install', () => {
    let installation: Installation;
    afterAll(async () => {
      await installation?.stop();
      await plane.kubectlOk(['delete', WEBHOOK_CONFIGURATION_KINDS, '--all']);
    });

    it('warns of a missing replica and of a certificate that expires soon', async () => {
      installation = await Installation.apply(plane);
      await installation.startReplica(['--cert-lifetime=24h']);
      await waitForStatus(
        0,
        /^warning replicas: 1 of 2 ready/,
        /^warning certificates: the serving certificate expires at/,
      );
    });

    it('reports "unknown" for an installation that has no status entry', async () => {
      const { webhooks }: any = await plane.client.call('GET', `${VALIDATING_PATH}/fleetgate`);
      await patchEntries('fleetgate', { op: 'remove', path: `/webhooks/${webhooks.length - 1}` });
      await waitForStatus(
        2,
        /^warning replicas/,
        /^unchecked dry-run: the Validating.* has no entry status\./,
        /^warning cert/,
      );
    });
  });

  describe('of serve --register', () => {
    let server: Fleetgate;
    async function startRegisteredServer(config, kubeconfig = plane.kubeconfig) {
      const port = await findFreePort();
      const flags = [
        `--kubeconfig=${kubeconfig}`,
        `--register=https://127.0.0.1:${port}`,
        `--config=${writeConfigFile(config)}`,
      ];
      server = await startFleetgate(flags, { port });
    }
    const createCustomRule = (id, apiVersion, kind, plural) => ({
      id,
      message: 'give it a spec',
      kinds: [{ apiVersion, kind, plural }],
      schema: { required: ['spec'] },
    });
    afterEach(async () => {
      await server.kill();
      await plane.kubectlOk(['delete', WEBHOOK_CONFIGURATION_KINDS, '--all']);
    });

    it('gets a report although a rule denies every ConfigMap, and leaks no config values to a direct caller', async () => {
      const exemptions = [{ users: ['secret-user'], reason: 'secret-reason' }];
      const customRules = [createCustomRule('acme/maps', 'v1', 'ConfigMap', 'configmaps')];
      await startRegisteredServer(
        JSON.stringify({ customRules, exemptions, packs: { acme: { failurePolicy: 'Fail' } } }),
      );
      await waitForStatus(0);

      const sendStatusQuery = async (question, dryRun = true) => {
        const metadata = { name: 'a', labels: { 'fleetgate.dev/status': 'fleetgate-local.validate' } };
        const review = createAdmissionReview(
          { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { question } },
          undefined,
          { dryRun },
        );
        return JSON.parse((await server.post('/validate', review)).text).response.status.message;
      };
      for (const question of ['', '{', 'null', '{"validate":[]}', '{"mutate":[null,{"writes":[1]}],"validate":7}']) {
        const message = await sendStatusQuery(question);
        expect(message).toContain('fleetgate status');
        expect(message).not.toContain('secret-');
      }
      expect(await sendStatusQuery('', false)).toContain('[acme/maps]');
    });

    it('names each rule whose resource is not served, as does the log', async () => {
      const policy = createMinimalCrd('acme.dev/v1', 'Policy');
      await plane.installCrds([
        {
          ...policy,
          metadata: { name: 'policies.acme.dev' },
          spec: { ...policy.spec, names: { kind: 'Policy', plural: 'policies' } },
        },
      ]);
      const customRules = [
        createCustomRule('acme/right', 'acme.dev/v1', 'Policy', 'policies'),
        createCustomRule('acme/plural', 'acme.dev/v1', 'Policy', 'policys'),
        createCustomRule('acme/kind', 'acme.dev/v1', 'Polcy', 'policies'),
        createCustomRule('acme/group', 'acme.io/v1', 'Policy', 'policies'),
        createCustomRule('acme/off', 'acme.org/v1', 'Policy', 'policies'),
        createCustomRule('acme/platform', 'machine.openshift.io/v1beta1', 'Machine', 'machines'),
      ];
      await startRegisteredServer(JSON.stringify({ customRules, rules: { 'acme/off': 'off' } }));
      const expected = [
        /acme\/plural: the cluster does not serve policys\.acme\.dev; the plural of Policy is "policies"$/,
        /acme\/kind: the kind of policies\.acme\.dev is "Policy", not "Polcy"$/,
        /acme\/group: the cluster does not serve policies\.acme\.io$/,
        /acme\/platform: the cluster does not serve machines\.machine\.openshift\.io$/,
      ];
      await waitForStatus(1, ...expected);
      expect(getLogMessages(server, 'warn')).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
      expect(await server.fetchMetrics()).toContain('\nfleetgate_routing_problems 3\n');
    });

    it('names the state that the server may not read', async () => {
      await plane.kubectlOk([
        'create',
        'clusterrole',
        'register',
        '--verb=get,create,update,delete',
        `--resource=${WEBHOOK_CONFIGURATION_KINDS}`,
      ]);
      await plane.kubectlOk(['create', 'clusterrolebinding', 'register', '--clusterrole=register', '--user=bob']);
      await plane.installCrds(['ocm']);
      await startRegisteredServer('{}', plane.createUserKubeconfig('bob'));
      await waitForStatus(1, /^failed state: cannot read .*managedclustersets\.cluster\.open-cluster-management\.io/);
    });

    it('detects a differing caBundle, an unresponsive server, and the registration of a crashed server', async () => {
      await startRegisteredServer('{}');
      await patchEntries('fleetgate-local', { op: 'remove', path: '/webhooks/0/clientConfig/caBundle' });
      await waitForStatus(1, /^failed registration: .* the clientConfig of validate\.fleetgate\.dev differs/);
      server.program.child.kill('SIGSTOP');
      expect((await runStatus()).problems).toContainEqual(expect.stringMatching(/^failed dry-run: .* timed out/));
      await server.kill();
      expect((await runStatus()).checks).toContainEqual(
        expect.objectContaining({
          message: `no server responds at ${server.url}`,
          remedy: expect.stringContaining(`delete ${WEBHOOK_CONFIGURATION_KINDS} fleetgate-local`),
        }),
      );
    });
  });
});
