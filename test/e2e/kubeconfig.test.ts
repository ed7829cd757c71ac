import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { KubeClient } from '../../src/cluster/client.ts';
import { loadKubeconfig } from '../../src/cluster/kubeconfig.ts';
import { loadPodConfig } from '../../src/cluster/pod-config.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import { startFaultProxy, type RequestHook } from '../support/fault-proxy.ts';
import { runFleetgate, startFleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { findFreePort, Program, createTempDirectory } from '../support/processes.ts';
import { getToolPath } from '../support/tools.ts';
import { startTunnel } from '../support/tunnel.ts';

const SELF_SUBJECT_REVIEWS_PATH = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
const REVIEW = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
const EXEC_API_VERSION = 'client.authentication.k8s.io/v1';
const NO_CA = { 'certificate-authority-data': undefined };
const NO_PROXIES = Object.fromEntries(
  ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]).map((name) => [name, '']),
);

describeE2e('a kubeconfig', () => {
  const directory = createTempDirectory();
  const writeTestFile = (name: string, content: string | object, mode = 0o600) => {
    writeFileSync(join(directory, name), typeof content === 'string' ? content : JSON.stringify(content), { mode });
    return join(directory, name);
  };
  const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
  let plane: ControlPlane;
  let faultProxy: Awaited<ReturnType<typeof startFaultProxy>>;
  let onRequest: RequestHook | undefined;
  let tokens: Record<string, string>;
  let erin: { cert: string; private: string };

  /** Writes a kubeconfig in `directory`, so that relative paths resolve to the test files. */
  const writeKubeconfig = (user?: object, cluster?: object) =>
    plane.writeKubeconfig(user, cluster, join(directory, 'config'));
  const getUserInfo = async (client: KubeClient) =>
    ((await client.call('POST', SELF_SUBJECT_REVIEWS_PATH, { body: REVIEW })) as any).status.userInfo;
  async function getFleetgateUserInfo(KUBECONFIG: string) {
    vi.stubEnv('KUBECONFIG', KUBECONFIG);
    const client = new KubeClient(loadKubeconfig({}));
    return getUserInfo(client).finally(() => client.close());
  }
  const runKubectlReview = (KUBECONFIG: string, env = {}) =>
    plane.kubectl(['create', '--raw', SELF_SUBJECT_REVIEWS_PATH, '-f', writeTestFile('review', REVIEW)], {
      kubeconfig: KUBECONFIG,
      env,
    });
  async function expectSameUserAsKubectl(username: string, KUBECONFIG: string) {
    const { stdout, stderr } = await runKubectlReview(KUBECONFIG);
    expect(stderr).toBe('');
    const user = await getFleetgateUserInfo(KUBECONFIG);
    expect(user).toEqual(JSON.parse(stdout).status.userInfo);
    expect(user.username).toBe(username);
  }

  beforeAll(async () => {
    erin = await generate([{ name: 'commonName', value: 'erin' }], {
      keyType: 'ec',
      algorithm: 'sha256',
      extensions: [{ name: 'extKeyUsage', clientAuth: true }],
    });
    writeTestFile('erin.key', erin.private);
    const apiServerFlags = [`--client-ca-file=${writeTestFile('erin.crt', erin.cert)}`];
    plane = await ControlPlane.start({ crds: ['ocm', 'reports'], minimalCrds: true, apiServerFlags });
    const readToken = (path: string) => readJson(path).users[0].user.token;
    const [alice, bob] = (['alice', 'bob'] as const).map((name) => readToken(plane.createUserKubeconfig(name)));
    tokens = { admin: readToken(plane.kubeconfig), alice, bob };
    writeTestFile('alice.token', `${alice}\n`);
    writeTestFile('ca.crt', readFileSync(plane.caFile, 'utf8'));
    const handleRequest: RequestHook = (request) => onRequest?.(request);
    faultProxy = await startFaultProxy(plane, handleRequest, handleRequest);
  });
  afterAll(async () => {
    faultProxy?.stop();
    await plane?.stop();
  });
  afterEach(() => {
    onRequest = undefined;
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });

  describe('of several files', () => {
    const createNamedConfig = (name: string, server: string, user = name) => ({
      clusters: [{ name, cluster: { server, 'certificate-authority': 'ca.crt' } }],
      users: [{ name: user, user: { token: tokens.admin } }],
      contexts: [{ name, context: { cluster: name, user } }],
      'current-context': name,
    });

    test("audits and writes to the first file's cluster, and names it", async () => {
      const metadata = { name: 'east' };
      await plane.apply({ apiVersion: 'cluster.open-cluster-management.io/v1', kind: 'ManagedCluster', metadata });
      const prodRequests: string[] = [];
      onRequest = (request) => void prodRequests.push(request);
      const files = [
        writeTestFile('staging', createNamedConfig('staging', plane.url)),
        writeTestFile('prod', createNamedConfig('prod', faultProxy.url)),
      ];
      const env = { KUBECONFIG: files.join(':') };

      const { stdout, stderr } = await runFleetgate(['audit', '--write-reports', '-o', 'json'], { env });
      expect(stderr).toBe(`fleetgate: using context "staging" at ${plane.url}\n`);
      expect(JSON.parse(stdout).summary.checked).toBe(1);
      expect(await plane.kubectlOk(['get', 'clusterreports', '-o', 'name'], { env })).toContain('managedcluster');
      expect(prodRequests).toEqual([]);

      expect((await runFleetgate(['audit', '--context', 'prod'], { env })).stderr).toContain(
        `"prod" at ${faultProxy.url}`,
      );
      expect(prodRequests).not.toEqual([]);
    });

    test('uses the first entry of each name, with paths relative to its file, and skips missing and empty files', async () => {
      mkdirSync(join(directory, 'users'));
      writeTestFile('users/bob.token', tokens.bob);
      const first = writeTestFile('users/config', { users: [{ name: 'me', user: { tokenFile: 'bob.token' } }] });
      const second = writeTestFile('second', createNamedConfig('hub', plane.url, 'me'));
      const third = writeTestFile('third', createNamedConfig('hub', faultProxy.url, 'me'));
      onRequest = () => 'reject';
      const files = [join(directory, 'absent'), '', writeTestFile('empty', ''), first, second, second, third];
      await expectSameUserAsKubectl('bob', files.join(':'));
    });

    test('falls back to ~/.kube/config only when KUBECONFIG is not set', async () => {
      mkdirSync(join(directory, '.kube'));
      plane.writeKubeconfig(undefined, {}, join(directory, '.kube/config'));
      const runAudit = (KUBECONFIG: string) => runFleetgate(['audit'], { env: { HOME: directory, KUBECONFIG } });
      expect((await runAudit('')).stderr).toBe(`fleetgate: using context "test" at ${plane.url}\n`);
      expect(await runAudit('typo')).toMatchObject({ status: 2, stderr: expect.stringContaining('no existing file') });
    });
  });

  test.each([
    ['tokenFile', 'alice', () => writeKubeconfig({ tokenFile: 'alice.token' })],
    ['tokenFile beside a token', 'alice', () => writeKubeconfig({ tokenFile: 'alice.token', token: tokens.bob })],
    ['a token beside a missing tokenFile', 'bob', () => writeKubeconfig({ tokenFile: 'absent', token: tokens.bob })],
    [
      'certificate files',
      'erin',
      () => writeKubeconfig({ 'client-certificate': 'erin.crt', 'client-key': 'erin.key' }),
    ],
    [
      'certificate data',
      'erin',
      () => writeKubeconfig({ 'client-certificate-data': btoa(erin.cert), 'client-key-data': btoa(erin.private) }),
    ],
    [
      'impersonation',
      'zoë',
      () =>
        writeKubeconfig({
          token: tokens.admin,
          as: 'zoë',
          'as-uid': '7',
          'as-groups': ['ops', 'a, b'],
          'as-user-extra': { 'acme.com/Team (EU)': ['x', 'y'] },
        }),
    ],
    [
      'insecure-skip-tls-verify',
      'admin',
      () => writeKubeconfig(undefined, { ...NO_CA, 'insecure-skip-tls-verify': true }),
    ],
    [
      'a CA file that is not self-signed',
      'admin',
      () => {
        const [leaf] = readFileSync(plane.caFile, 'utf8').split(/(?<=END CERTIFICATE-----\n)/);
        return writeKubeconfig(undefined, { ...NO_CA, 'certificate-authority': writeTestFile('leaf.crt', leaf) });
      },
    ],
    ...['kubernetes', '10.0.0.1'].map((name) => [
      `tls-server-name ${name}`,
      'admin',
      () => writeKubeconfig(undefined, { server: `https://localhost:${plane.port}/`, 'tls-server-name': name }),
    ]),
  ] as [string, string, () => string][])(
    'authenticates as the same user as kubectl with %s',
    (_, username, writeConfig) => expectSameUserAsKubectl(username, writeConfig()),
  );

  test.each([
    [{}, { 'tls-server-name': 'another' }, "is not in the cert's altnames"],
    [{}, { 'tls-server-name': '10.9.9.9' }, "is not in the cert's list"],
    [{}, NO_CA, 'self-signed certificate'],
    [{}, { 'insecure-skip-tls-verify': true }, 'both a certificate-authority and insecure-skip-tls-verify'],
    [{}, { 'certificate-authority': 'ca.crt' }, 'both certificate-authority and certificate-authority-data'],
    [{}, { 'proxy-url': 'ftp://127.0.0.1' }, 'proxy-url of cluster "test"'],
    [{ token: undefined, tokenFile: 'absent' }, {}, 'tokenFile of user "test"'],
    [{ 'as-groups': ['ops'] }, {}, 'need "as"'],
    [{ 'client-certificate': 'erin.crt' }, {}, 'no client-key'],
    [{ username: 'a', password: 'b' }, {}, 'both a token and a username'],
    [{ token: undefined, 'auth-provider': { name: 'gcp' } }, {}, 'auth-provider "gcp"'],
    [{ exec: { apiVersion: EXEC_API_VERSION, command: 'absent' } }, {}, 'set interactiveMode'],
  ])('is rejected, as by kubectl, with %j and %j', async (user, cluster, expectedMessage) => {
    const path = writeKubeconfig({ token: tokens.admin, ...user }, cluster);
    expect((await runKubectlReview(path)).status).toBe(1);
    await expect(getFleetgateUserInfo(path)).rejects.toThrow(expectedMessage);
  });

  test('reaches `kubectl proxy` over http, under its path, and sends it no credentials', async () => {
    const port = await findFreePort();
    const flags = [`--kubeconfig=${plane.createUserKubeconfig('bob')}`, `--port=${port}`, '--api-prefix=/hub/'];
    const proxy = new Program(getToolPath('kubectl'), ['proxy', ...flags]);
    await proxy.waitUntil('kubectl proxy', () => proxy.stdout.includes('Starting to serve'));
    const path = writeKubeconfig({ token: tokens.alice }, { server: `http://127.0.0.1:${port}/hub` });
    const kubectlOutput = await plane.kubectlOk(['auth', 'whoami', '-o', 'json'], { kubeconfig: path });
    expect(await getFleetgateUserInfo(path)).toEqual({ ...JSON.parse(kubectlOutput).status.userInfo, username: 'bob' });
    await proxy.kill();
  });

  test('selects the same proxy as kubectl', async () => {
    const tunnel = await startTunnel(plane.port);
    const http = `http://me:s3cret@${tunnel.address}`;
    // Loopback addresses are proxied only with `proxy-url`. 0.0.0.0 is not exempt, but also connects to loopback.
    const nonLoopbackCluster = { server: `https://0.0.0.0:${plane.port}`, 'tls-server-name': 'kubernetes' };
    for (const [cluster, variables, expected] of [
      [{ 'proxy-url': http }, { NO_PROXY: '*' }, btoa('me:s3cret')],
      [{ 'proxy-url': `socks5://${tunnel.address}` }, {}, 'socks5'],
      [nonLoopbackCluster, { HTTPS_PROXY: http }, `CONNECT 0.0.0.0:${plane.port}`],
      [nonLoopbackCluster, { https_proxy: tunnel.address, no_proxy: '10.0.0.0/8,0.0.0.0:1' }, 'CONNECT'],
      [nonLoopbackCluster, { HTTPS_PROXY: http, NO_PROXY: 'example.com, 0.0.0.0/8' }, undefined],
      [nonLoopbackCluster, { HTTP_PROXY: http }, undefined],
      [{}, { HTTPS_PROXY: http }, undefined],
    ] as const) {
      const path = writeKubeconfig(undefined, cluster);
      const env = { ...NO_PROXIES, ...variables };
      const runAudit = () => runFleetgate(['audit', '-n', 'default', '--kubeconfig', path], { env });
      for (const runCommand of [() => runKubectlReview(path, env), runAudit]) {
        const { status, stderr } = await runCommand();
        expect(status, stderr).toBe(0);
        expect(stderr).not.toContain('s3cret');
        expect(tunnel.requests.splice(0)[0]).toEqual(expected && expect.stringContaining(expected));
      }
    }
    tunnel.stop();
  });

  test("verifies an https proxy with the cluster's CA, as kubectl does", async () => {
    const trusted = { cert: readFileSync(plane.caFile), key: readFileSync(join(plane.directory, 'apiserver.key')) };
    const trustedProxy = await startTunnel(plane.port, trusted);
    await expectSameUserAsKubectl(
      'admin',
      writeKubeconfig(undefined, { 'proxy-url': `https://${trustedProxy.address}` }),
    );
    expect(trustedProxy.requests).toHaveLength(2);
    trustedProxy.stop();

    const untrustedProxy = await startTunnel(plane.port, { cert: erin.cert, key: erin.private });
    const path = writeKubeconfig(undefined, { 'proxy-url': `https://${untrustedProxy.address}` });
    expect((await runKubectlReview(path)).status).toBe(1);
    await expect(getFleetgateUserInfo(path)).rejects.toThrow('certificate');
    expect(untrustedProxy.requests).toEqual([]);
    untrustedProxy.stop();
  });

  test.each([
    ['http', undefined],
    ['socks5', undefined],
    ['http', '10.0.0.1'],
  ])('reuses a connection through a %s proxy when tls-server-name is %s', async (scheme, serverName) => {
    const tunnel = await startTunnel(plane.port);
    const path = writeKubeconfig(undefined, {
      'proxy-url': `${scheme}://${tunnel.address}`,
      'tls-server-name': serverName,
    });
    const client = new KubeClient(loadKubeconfig({ kubeconfig: path }));
    for (let index = 0; index < 3; index++) await getUserInfo(client);
    expect(tunnel.requests).toHaveLength(1);
    client.close();
    tunnel.stop();
  });

  describe('with an exec plugin', () => {
    const readPluginRuns = () => readFileSync(join(directory, 'runs'), 'utf8').trim().split(/\n+/);
    const writePluginOutput = (status: object) =>
      writeTestFile('reply', { kind: 'ExecCredential', apiVersion: EXEC_API_VERSION, status });
    function installPlugin(status: object, fields = {}) {
      rmSync(join(directory, 'runs'), { force: true });
      writePluginOutput(status);
      writeTestFile('plugin', '#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$1/runs"\ncat "$1/$REPLY_FILE"\n', 0o700);
      const env = [{ name: 'REPLY_FILE', value: 'reply' }];
      const exec = {
        apiVersion: EXEC_API_VERSION,
        command: './plugin',
        args: [directory],
        env,
        interactiveMode: 'IfAvailable',
      };
      return { exec: { ...exec, ...fields } };
    }

    test('resolves the command relative to the kubeconfig, and passes the same exec info as kubectl', async () => {
      const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'hub' } }];
      const cluster = { ...NO_CA, 'certificate-authority': 'ca.crt', 'tls-server-name': 'kubernetes', extensions };
      await expectSameUserAsKubectl(
        'bob',
        writeKubeconfig(installPlugin({ token: tokens.bob }, { provideClusterInfo: true }), cluster),
      );
      const [kubectlExecInfo, fleetgateExecInfo] = readPluginRuns().map((line) => JSON.parse(line));
      expect(fleetgateExecInfo).toEqual(kubectlExecInfo);
      expect(fleetgateExecInfo.spec.cluster.config).toEqual({ audience: 'hub' });
    });

    test('uses its client certificate, and skips it when the user has a token', async () => {
      const user = installPlugin({ clientCertificateData: erin.cert, clientKeyData: erin.private });
      await expectSameUserAsKubectl('erin', writeKubeconfig(user));
      await expectSameUserAsKubectl('alice', writeKubeconfig({ ...user, token: tokens.alice }));
      expect(readPluginRuns()).toHaveLength(2);
    });

    test('runs it once, and again when its token has expired or is rejected', async () => {
      const path = writeKubeconfig(installPlugin({ token: tokens.admin }));
      await runFleetgate(['audit', '--kubeconfig', path]);
      expect(readPluginRuns()).toHaveLength(1);

      installPlugin({ token: 'revoked' });
      const client = new KubeClient(loadKubeconfig({ kubeconfig: path }));
      await expect(getUserInfo(client)).rejects.toThrow('Unauthorized');
      writePluginOutput({ token: tokens.alice, expirationTimestamp: '2020-01-01T00:00:00Z' });
      await Promise.all([getUserInfo(client), getUserInfo(client)]);
      writePluginOutput({ token: tokens.bob });
      expect(await getUserInfo(client)).toMatchObject({ username: 'bob' });
      expect(readPluginRuns()).toHaveLength(3);
      client.close();
    });

    test.each([
      [{ command: 'absent-plugin', installHint: 'Ask\nthe admin' }, 'no such file or directory; Ask the admin'],
      [{ command: 'false' }, 'failed with status 1'],
      [{ command: 'echo', args: ['hunter2'] }, 'did not print JSON'],
      [{ apiVersion: `${EXEC_API_VERSION}beta1` }, 'did not print an ExecCredential'],
      [{ interactiveMode: 'Always' }, 'standard input is not a terminal'],
    ])('fails, as kubectl does, with %j', async (fields, expectedMessage) => {
      const path = writeKubeconfig(installPlugin({ token: tokens.admin }, fields));
      expect((await runKubectlReview(path)).status).toBe(1);
      const { status, stderr } = await runFleetgate(['audit', '--kubeconfig', path]);
      expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(expectedMessage) });
      expect(stderr).not.toContain('hunter2');
    });
  });

  test('is not needed in a pod, whose token is read again as it is replaced', async () => {
    vi.stubEnv('KUBERNETES_SERVICE_HOST', '127.0.0.1');
    vi.stubEnv('KUBERNETES_SERVICE_PORT', String(plane.port));
    writeTestFile('token', tokens.alice);
    writeTestFile('namespace', 'fleetgate');
    const root = createTempDirectory();
    mkdirSync(join(root, 'var/run/secrets/kubernetes.io'), { recursive: true });
    symlinkSync(directory, join(root, 'var/run/secrets/kubernetes.io/serviceaccount'));
    const client = new KubeClient(loadPodConfig(root));
    expect(client.config.namespace).toBe('fleetgate');
    expect(await getUserInfo(client)).toMatchObject({ username: 'alice' });
    writeTestFile('token', tokens.bob);
    vi.setSystemTime(Date.now() + 61_000);
    expect(await getUserInfo(client)).toMatchObject({ username: 'bob' });
    client.close();
  });

  test('is named in the log of serve', async () => {
    const server = await startFleetgate(['--kubeconfig', plane.kubeconfig]);
    const { stdout, stderr } = await server.stop();
    expect(stdout).toContain(JSON.stringify(`using context "test" at ${plane.url}`));
    expect(stderr).toBe('');
  });

  describe('of a server that responds with 429', () => {
    const writeThrottledKubeconfig = () => writeKubeconfig(undefined, { server: faultProxy.url });
    function throttleAlternateRequests() {
      const waiting = new Set<string>();
      onRequest = (request) => (waiting.delete(request) ? undefined : (waiting.add(request), 0));
    }

    test('retries the requests of an audit', async () => {
      const runAudit = (path: string) => runFleetgate(['audit', '--write-reports', '--kubeconfig', path]);
      await plane.kubectlOk(['delete', 'clusterreports', '--all']);
      throttleAlternateRequests();
      const { status, stdout, stderr } = await runAudit(writeThrottledKubeconfig());
      expect(stderr).toBe(`fleetgate: using context "test" at ${faultProxy.url}\n`);
      expect({ status, stdout }).toEqual({ ...(await runAudit(plane.kubeconfig)), stderr: undefined });
    });

    test('retries a watch', async () => {
      throttleAlternateRequests();
      const client = new KubeClient(loadKubeconfig({ kubeconfig: writeThrottledKubeconfig() }));
      const events = client.watch('/api/v1/namespaces', { resourceVersion: '0' }, AbortSignal.timeout(30_000));
      expect((await events.next()).value).toMatchObject({ type: 'ADDED' });
      await events.return(undefined);
    });

    test('retries an access review, so that the webhook admits a valid ManagedCluster', async () => {
      const server = await registerFleetgate(plane, ['--kubeconfig', writeThrottledKubeconfig()]);
      let accessReviews = 0;
      onRequest = (request) => (request.includes('subjectaccessreviews') && ++accessReviews === 1 ? 1 : undefined);
      const { status, stderr } = await plane.tryApply({
        apiVersion: 'cluster.open-cluster-management.io/v1',
        kind: 'ManagedCluster',
        metadata: { name: 'west' },
        spec: { hubAcceptsClient: true },
      });
      await server.stop();
      expect({ status, stderr, accessReviews }).toEqual({ status: 0, stderr: '', accessReviews: 2 });
    });

    test('retries as often as kubectl, and not past the deadline', async () => {
      let requestCount = 0;
      onRequest = () => (requestCount++, 0);
      await expect(getFleetgateUserInfo(writeThrottledKubeconfig())).rejects.toMatchObject({ status: 429 });
      expect(requestCount).toBe(11);

      requestCount = 0;
      await plane.kubectl(['get', '--raw', '/api'], { kubeconfig: writeThrottledKubeconfig() });
      expect(requestCount).toBe(11);

      requestCount = 0;
      onRequest = () => (requestCount++, 600);
      const client = new KubeClient(loadKubeconfig({ kubeconfig: writeThrottledKubeconfig() }));
      await expect(client.get('/api', { signal: AbortSignal.timeout(2000) })).rejects.toMatchObject({ status: 429 });
      expect(requestCount).toBe(1);
    });
  });
});
