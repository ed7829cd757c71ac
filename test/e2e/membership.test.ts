import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { ControlPlane } from '../support/control-plane.ts';
import { describeWithTools } from '../support/e2e.ts';
import { startFaultProxy, type InjectedFault, type RequestHook } from '../support/fault-proxy.ts';
import { spawnFleetgate } from '../support/fleetgate.ts';
import { DISK_FULL, runOnFullDisk } from '../support/full-disk.ts';
import { findFreePort, waitUntil, type ProcessResult } from '../support/processes.ts';
import { CONTROL_PLANE_TOOLS } from '../support/tools.ts';
import { startTunnel } from '../support/tunnel.ts';

const KUBEFED_NAMESPACE = 'kube-federation-system';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const getClustersPath = (namespace: string) => `/apis/core.kubefed.io/v1beta1/namespaces/${namespace}/kubefedclusters`;
const SECRETS = `/api/v1/namespaces/${KUBEFED_NAMESPACE}/secrets`;
const ROLE = 'kubefed-controller-manager:east-hub';
const JOINED_OBJECTS = [
  'host kubefedclusters east',
  'host secrets east-*',
  `member clusterrolebindings ${ROLE}`,
  `member clusterroles ${ROLE}`,
  'member secrets east-hub',
  'member serviceaccounts east-hub',
];

/** Returns `stderr` without the leading lines that name the contexts. */
const stripContextLines = (stderr: string) =>
  stderr.replace(/^(fleetgate: using context .* as the (host|member)\n)+/, '');

describeWithTools([...CONTROL_PLANE_TOOLS, 'kube-controller-manager'], 'join and unjoin', () => {
  let host: ControlPlane;
  let member: ControlPlane;
  let proxies: Awaited<ReturnType<typeof startFaultProxy>>[] = [];
  let kubeconfig: string;
  let writes: string[] = [];
  let onWrite: RequestHook | undefined;

  const createConfig = (namespace: string, scope: string) => ({
    apiVersion: 'core.kubefed.io/v1beta1',
    kind: 'KubeFedConfig',
    metadata: { name: 'kubefed', namespace },
    spec: { scope },
  });

  beforeAll(async () => {
    [host, member] = await Promise.all([
      ControlPlane.start({
        crds: ['kubefed'],
        namespaces: [KUBEFED_NAMESPACE, 'team', 'fresh', 'unset'],
        controllers: ['serviceaccount-token'],
      }),
      ControlPlane.start({
        namespaces: [KUBEFED_NAMESPACE, 'team'],
        controllers: ['serviceaccount-token', 'namespace'],
      }),
    ]);
    await host.apply([
      createConfig(KUBEFED_NAMESPACE, 'Cluster'),
      createConfig('team', 'Namespaced'),
      createConfig('fresh', 'Cluster'),
      createConfig('unset', ''),
    ]);
    const recordWrite = (write: string) => (writes.push(write), onWrite?.(write));
    proxies = await Promise.all([startFaultProxy(host, recordWrite), startFaultProxy(member, recordWrite)]);
    kubeconfig = join(host.directory, 'both.kubeconfig');
    addContext('hub', host.writeKubeconfig(undefined, { server: proxies[0].url }));
    addContext('east', member.writeKubeconfig(undefined, { server: proxies[1].url }));
    addContext('down', member.writeKubeconfig(undefined, { server: `https://127.0.0.1:${await findFreePort()}` }));
  });
  afterAll(async () => {
    for (const proxy of proxies) proxy.stop();
    await Promise.all([host?.stop(), member?.stop()]);
  });
  beforeEach(() => void (onWrite = undefined));
  afterEach(async () => {
    for (const [plane, path] of listCollections(KUBEFED_NAMESPACE))
      for (const { metadata } of await listItems(plane, path))
        await plane.client.call('DELETE', `${path}/${metadata.name}`).catch(() => undefined);
  });

  const mergedKubeconfig = {
    'current-context': 'hub',
    clusters: [] as object[],
    users: [] as object[],
    contexts: [] as object[],
  };
  function addContext(name: string, file: string) {
    const { clusters, users } = JSON.parse(readFileSync(file, 'utf8'));
    mergedKubeconfig.clusters.push({ ...clusters[0], name });
    mergedKubeconfig.users.push({ ...users[0], name });
    mergedKubeconfig.contexts.push({ name, context: { cluster: name, user: name } });
    writeFileSync(kubeconfig, JSON.stringify(mergedKubeconfig));
  }

  function startCommand(commandLine: string) {
    writes = [];
    return spawnFleetgate([...commandLine.split(' '), '--kubeconfig', kubeconfig]);
  }
  async function expectSuccess(commandLine: string) {
    const { status, stdout, stderr } = await startCommand(commandLine).exited;
    expect([status, stripContextLines(stderr)]).toEqual([0, '']);
    // Every service account token starts with "eyJ", which is "ZXlK" in base64.
    expect(stdout + stderr).not.toMatch(/eyJ|ZXlK|s3cret/);
    return stdout;
  }
  async function expectFailure(commandLine: string, message: string) {
    const { status, stderr } = await startCommand(commandLine).exited;
    expect(stderr).toContain(message);
    expect(stderr).not.toContain('s3cret');
    expect(stripContextLines(stderr)).toMatch(/^fleetgate: .*\n$/);
    expect(status).toBe(2);
  }
  async function expectFailureWithoutWrites(commandLine: string, message: string) {
    await expectFailure(commandLine, message);
    expect(writes).toEqual([]);
  }
  const injectFaultAtWrite = (count: number, fault: InjectedFault) =>
    (onWrite = () => (writes.length === count ? fault : undefined));

  const listCollections = (namespace: string): [ControlPlane, string][] => [
    [host, getClustersPath(namespace)],
    [host, `/api/v1/namespaces/${namespace}/secrets`],
    ...['secrets', 'serviceaccounts'].map((plural) => [member, `/api/v1/namespaces/${namespace}/${plural}`] as any),
    ...['roles', 'rolebindings'].map((plural) => [member, `${RBAC}/namespaces/${namespace}/${plural}`] as any),
    ...['clusterroles', 'clusterrolebindings'].map((plural) => [member, `${RBAC}/${plural}`] as any),
  ];
  async function listItems(plane: ControlPlane, path: string): Promise<any[]> {
    const query = { labelSelector: '!kubernetes.io/bootstrapping' };
    return (await plane.client.call('GET', path, { query })).items as any[];
  }
  async function listInventory(namespace = KUBEFED_NAMESPACE) {
    const names = listCollections(namespace).map(async ([plane, path]) =>
      (await listItems(plane, path)).map(
        ({ metadata: { name } }) =>
          `${plane === host ? 'host' : 'member'} ${path.split('/').at(-1)} ${name.replace(/-[0-9a-f]{5}$/, '-*')}`,
      ),
    );
    return (await Promise.all(names)).flat().sort();
  }
  const getClusterSpec = async (namespace = KUBEFED_NAMESPACE): Promise<any> =>
    (await host.client.get(`${getClustersPath(namespace)}/east`))?.spec;
  const addSecret = (plane: ControlPlane, name: string, stringData: object) =>
    plane.client.call('POST', SECRETS, { body: { metadata: { name }, stringData } });
  const deleteKubeFedCluster = () => host.client.call('DELETE', `${getClustersPath(KUBEFED_NAMESPACE)}/east`);

  /** Runs kubectl against the member with only the endpoint, CA and token stored in the host. */
  async function runKubectlAsKubeFed(args: string, namespace = KUBEFED_NAMESPACE) {
    const { apiEndpoint, caBundle, secretRef } = await getClusterSpec(namespace);
    const secret: any = await host.client.get(`/api/v1/namespaces/${namespace}/secrets/${secretRef.name}`);
    const cluster = { server: apiEndpoint, 'certificate-authority-data': caBundle };
    const stored = member.writeKubeconfig({ token: atob(secret.data.token) }, cluster);
    return member.kubectl(args.split(' '), { kubeconfig: stored });
  }
  async function expectTokenWorks() {
    expect((await runKubectlAsKubeFed('get --raw /api/v1/namespaces/kube-system/secrets')).stdout).toContain(
      'SecretList',
    );
  }

  it('replays bug 1470046: failed unjoin, rejoin, unjoin, failed join, join', async () => {
    await expectSuccess('join east --secret-name east-12345');
    await expectFailureWithoutWrites(
      'unjoin east --cluster-context eats',
      'has no context "eats" (did you mean "east"?)',
    );
    await expectSuccess('join east --secret-name east-12345');
    expect(writes).toEqual(JOINED_OBJECTS.map(() => expect.stringMatching(/^PUT /)));
    await expectSuccess('join east --secret-name east-12345');
    expect(writes).toEqual([]);
    expect(await listInventory()).toEqual(JOINED_OBJECTS);

    const output = await expectSuccess('unjoin east');
    expect(output).toContain(`kubectl --kubeconfig=${kubeconfig} --context=east delete namespace ${KUBEFED_NAMESPACE}`);
    expect(await listInventory()).toEqual([]);
    expect(await member.client.get(`/api/v1/namespaces/${KUBEFED_NAMESPACE}`)).toMatchObject({
      status: { phase: 'Active' },
    });

    await expectFailureWithoutWrites(
      'join east --secret-name east-12345 --host-cluster-context east',
      'does not serve KubeFedClusters',
    );
    await expectSuccess('join east --secret-name east-12345');
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
  });

  it.each(['reject', 'lose-reply'] as const)('undoes a join whose write fails, at each write: %s', async (fault) => {
    for (let count = 1; count <= JOINED_OBJECTS.length; count++) {
      injectFaultAtWrite(count, fault);
      await expectFailure('join east', 'everything that this join did is undone');
      expect(await listInventory()).toEqual([]);
    }
    onWrite = undefined;
    await expectSuccess('join east');
    expect(writes).toHaveLength(JOINED_OBJECTS.length);
  });

  it('finishes an unjoin whose write failed, at each write', async () => {
    await expectSuccess('join east');
    // Each run completes one more write than the previous run.
    for (let remaining = JOINED_OBJECTS.length; remaining > 0; remaining--) {
      injectFaultAtWrite(remaining === JOINED_OBJECTS.length ? 1 : 2, 'reject');
      await expectFailure('unjoin east', 'injected failure; run unjoin again to finish');
      expect(await listInventory()).toHaveLength(remaining);
    }
    onWrite = undefined;
    await expectSuccess('unjoin east');
    expect(await listInventory()).toEqual([]);
    expect(await expectSuccess('unjoin east')).toContain('"east" is not joined');
  });

  it('keeps a namespace that it created and the objects that others added to it, and can rejoin immediately', async () => {
    const configMapsPath = '/api/v1/namespaces/fresh/configmaps';
    const program = startCommand('join east --kubefed-namespace fresh');
    onWrite = async () => {
      if (writes.length !== 3) return;
      await member.client.call('POST', configMapsPath, { body: { metadata: { name: 'theirs' } } });
      program.child.kill('SIGINT');
    };
    const { status, stdout, stderr } = await program.exited;
    expect(status).toBe(2);
    expect(stdout).toContain('keep Namespace fresh in the member');
    expect(stderr).toContain('interrupted; everything that this join did is undone, except for what is listed as kept');
    expect(await listInventory('fresh')).toEqual([]);
    expect(await member.client.get('/api/v1/namespaces/fresh')).toMatchObject({ status: { phase: 'Active' } });
    expect(await member.client.get(`${configMapsPath}/theirs`)).toBeDefined();

    onWrite = undefined;
    await expectSuccess('join east --kubefed-namespace fresh');
    expect(await listInventory('fresh')).toEqual(JOINED_OBJECTS);
    await expectSuccess('unjoin east --kubefed-namespace fresh');
  });

  /** Runs `commandLine`, and delays its first write that satisfies `matchesWrite` until `action` completes. */
  function runWithConcurrentAction(
    commandLine: string,
    matchesWrite: (write: string) => boolean,
    action: () => Promise<unknown>,
  ) {
    return new Promise<ProcessResult>((resolve, reject) => {
      onWrite = async (write) => {
        if (!matchesWrite(write)) return;
        onWrite = undefined;
        await action().catch(reject);
      };
      void startCommand(commandLine).exited.then(resolve);
    });
  }

  it.each([1, 2, 3, 4, 5, 6])(
    'keeps the objects of a concurrent join that completes before write %i',
    async (count) => {
      const matchesWrite = () => writes.length === count;
      const firstJoin = await runWithConcurrentAction('join east', matchesWrite, () => expectSuccess('join east'));
      expect(firstJoin).toMatchObject({ status: 2, stderr: expect.stringContaining('already exists') });
      expect(await listInventory()).toEqual(JOINED_OBJECTS);
      await expectTokenWorks();
    },
  );

  it('keeps the objects that a concurrent join claims during rollback', async () => {
    // Fails the second write, and delays the deletion of the service account.
    const program = startCommand('join east');
    onWrite = async (write) => {
      if (!write.startsWith('DELETE')) return writes.length === 2 ? 'reject' : undefined;
      onWrite = undefined;
      await startCommand('join east').exited;
    };
    expect((await program.exited).stdout).toContain(
      `keep ServiceAccount ${KUBEFED_NAMESPACE}/east-hub in the member, which another`,
    );
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
  });

  it('keeps the member when a second join finds that every object exists before the first rolls back', async () => {
    let secondJoin: ProcessResult | undefined;
    const program = startCommand('join east');
    onWrite = async (write) => {
      if (!write.startsWith('DELETE')) return write.endsWith('kubefedclusters') ? 'lose-reply' : undefined;
      onWrite = undefined;
      secondJoin = await startCommand('join east').exited;
    };
    expect((await program.exited).status).toBe(2);
    expect(secondJoin).toMatchObject({ status: 0, stdout: expect.stringContaining('"east" is joined') });
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
  });

  it('fails when the KubeFedCluster spec that it validated is rolled back before it is claimed', async () => {
    await expectSuccess('join east');
    const patch = { body: { spec: { caBundle: btoa('previous') } }, contentType: 'application/merge-patch+json' };
    const revertSpec = () => host.client.call('PATCH', `${getClustersPath(KUBEFED_NAMESPACE)}/east`, patch);
    const result = await runWithConcurrentAction('join east', Boolean, revertSpec);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('someone else has changed it') });
  });

  it('does not restore an old token after a concurrent join succeeds', async () => {
    await expectSuccess('join east');
    await deleteKubeFedCluster();
    await member.client.call('DELETE', `/api/v1/namespaces/${KUBEFED_NAMESPACE}/serviceaccounts/east-hub`);
    await waitUntil('the stale token to be deleted', async () => (await listItems(member, SECRETS)).length === 0);
    const matchesWrite = (write: string) => write.endsWith('kubefedclusters');
    expect((await runWithConcurrentAction('join east', matchesWrite, () => expectSuccess('join east'))).status).toBe(2);
    await expectTokenWorks();
  });

  it('does not delete leftover objects that a concurrent join has claimed', async () => {
    await expectSuccess('join east');
    await deleteKubeFedCluster();
    const { stderr } = await runWithConcurrentAction('unjoin east', Boolean, () => expectSuccess('join east'));
    expect(stderr).toContain('someone else has changed it');
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
  });

  async function sendSignalAtWrite(count: number, signal: NodeJS.Signals, commandLine: string) {
    const program = startCommand(commandLine);
    onWrite = () => void (writes.length === count && program.child.kill(signal));
    const result = await program.exited;
    onWrite = undefined;
    return result;
  }

  it.each([
    ['SIGINT', 2],
    ['SIGTERM', 6],
  ] as const)('undoes a join on %s', async (signal, count) => {
    expect(await sendSignalAtWrite(count, signal, 'join east')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('\nfleetgate: interrupted; everything that this join did is undone\n'),
    });
    expect(await listInventory()).toEqual([]);
  });

  it('finishes a join that was killed, and an unjoin that is interrupted', async () => {
    await sendSignalAtWrite(5, 'SIGKILL', 'join east');
    await waitUntil('the last write to be applied', async () => (await listInventory()).length === 5);
    onWrite = (write) => (write.startsWith('POST') ? 'reject' : undefined);
    await expectFailure('join east', 'is undone');
    expect(await listInventory()).toEqual(JOINED_OBJECTS.slice(1));
    onWrite = undefined;
    await expectSuccess('join east');
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
    expect((await sendSignalAtWrite(1, 'SIGINT', 'unjoin east')).status).toBe(0);
    expect(await listInventory()).toEqual([]);
  });

  it('lists the steps that it could not undo, and keeps a concurrently created Secret', async () => {
    onWrite = async (write) => {
      if (write === `POST ${SECRETS}` && writes.length > 2) await addSecret(host, 'raced', { password: 'theirs' });
      return write.startsWith('DELETE') && write.includes('clusterroles/') ? 'reject' : undefined;
    };
    await expectFailure('join east --secret-name raced', `could not undo: create ClusterRole ${ROLE} in the member`);
    expect(await listInventory()).toEqual(['host secrets raced', `member clusterroles ${ROLE}`]);
  });

  it('replaces a leftover credential, and restores it when the join fails', async () => {
    await expectSuccess('join east --secret-name east-12345');
    await deleteKubeFedCluster();
    await member.client.call('DELETE', `/api/v1/namespaces/${KUBEFED_NAMESPACE}/serviceaccounts/east-hub`);
    const { data } = (await host.client.get(`${SECRETS}/east-12345`))!;
    onWrite = (write) => (write.endsWith('kubefedclusters') ? 'reject' : undefined);
    await expectFailure('join east --secret-name east-12345', 'is undone');
    // One PUT claims the Secret, one replaces its token, and one restores the token.
    expect(writes.filter((write) => write === `PUT ${SECRETS}/east-12345`)).toHaveLength(3);
    expect((await host.client.get(`${SECRETS}/east-12345`))?.data).toEqual(data);
    onWrite = undefined;
    await expectSuccess('join east --secret-name east-12345');
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
    await expectFailureWithoutWrites(
      'join west --cluster-context east --secret-name east-12345',
      'is used by cluster "east"',
    );

    await deleteKubeFedCluster();
    await expectSuccess('unjoin east');
    expect(await listInventory()).toEqual([]);
  });

  it('never overwrites or deletes any other Secret', async () => {
    const database = await addSecret(host, 'database', { token: 'a', password: 'b' });
    const github = await addSecret(host, 'github', { token: 'for something else' });
    const unrelatedSecret = await addSecret(member, 'west-hub', { password: 'c' });
    await expectFailureWithoutWrites('join east --secret-name database', "is not a member's credential");
    await expectFailureWithoutWrites('join west --cluster-context east', "is not the service account's token");
    await expectSuccess('unjoin west --cluster-context east --secret-name github');
    expect(await expectSuccess('join east --secret-name github')).toContain(`keep Secret ${KUBEFED_NAMESPACE}/github`);
    await expectTokenWorks();
    await host.kubectlOk([
      'patch',
      'kubefedcluster',
      'east',
      '-n',
      KUBEFED_NAMESPACE,
      '--type=merge',
      '-p',
      '{"spec":{"secretRef":{"name":"database"}}}',
    ]);
    await expectFailureWithoutWrites('join east', 'which join may not change');
    await expectSuccess('unjoin east');
    expect(await listItems(host, SECRETS)).toMatchObject([
      { metadata: database.metadata },
      { metadata: github.metadata },
    ]);
    expect(await listItems(member, SECRETS)).toMatchObject([{ metadata: unrelatedSecret.metadata }]);
  });

  it('repairs a joined cluster whose Secret is missing and whose CA has changed', async () => {
    await expectSuccess('join east');
    await host.client.call('DELETE', `${SECRETS}/${(await getClusterSpec()).secretRef.name}`);
    await host.client.call('PATCH', `${getClustersPath(KUBEFED_NAMESPACE)}/east`, {
      body: { spec: { caBundle: readFileSync(host.caFile, 'base64') } },
      contentType: 'application/merge-patch+json',
    });
    await expectSuccess('join east');
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
    await expectTokenWorks();
  });

  it('restricts the account of a Namespaced control plane to its namespace, alongside a Cluster one', async () => {
    await expectSuccess('join east --kubefed-namespace team');
    const healthCheck = 'kubefed-controller-manager:team:healthcheck-east-hub';
    expect((await listInventory('team')).filter((line) => line.includes('role'))).toEqual([
      `member clusterrolebindings ${healthCheck}`,
      `member clusterroles ${healthCheck}`,
      `member rolebindings ${ROLE}`,
      `member roles ${ROLE}`,
    ]);
    expect((await runKubectlAsKubeFed('get --raw /api/v1/namespaces/team/secrets', 'team')).status).toBe(0);
    expect((await runKubectlAsKubeFed('get --raw /api/v1/nodes', 'team')).status).toBe(0);
    expect((await runKubectlAsKubeFed('get --raw /api/v1/secrets', 'team')).stderr).toContain('Forbidden');
    await expectSuccess('join east');
    await expectSuccess('unjoin east --kubefed-namespace team');
    expect(await listInventory('team')).toEqual(JOINED_OBJECTS.filter((line) => line.includes(ROLE)));
    await expectTokenWorks();
  });

  it('checks the member, the control plane and permissions before the first write', async () => {
    await expectFailureWithoutWrites('join east --cluster-context down', 'the member (context "down"): cannot reach');
    await expectFailureWithoutWrites('join east --kubefed-namespace default', 'so no control plane');
    await expectFailureWithoutWrites('join east --kubefed-namespace unset', 'has scope ""');
    await member.kubectlOk([
      ...['create', 'clusterrole', 'joiner', '--verb=get,create,delete'],
      '--resource=namespaces,secrets,serviceaccounts,clusterroles,clusterrolebindings',
    ]);
    await member.kubectlOk(['create', 'clusterrolebinding', 'joiner', '--clusterrole=joiner', '--user=alice']);
    await host.kubectlOk([
      'create',
      'role',
      'reader',
      '-n',
      KUBEFED_NAMESPACE,
      '--verb=get,list',
      '--resource=secrets,kubefedclusters,kubefedconfigs',
    ]);
    await host.kubectlOk(['create', 'rolebinding', 'reader', '-n', KUBEFED_NAMESPACE, '--role=reader', '--user=bob']);
    addContext('alice', member.createUserKubeconfig('alice'));
    addContext('bob', host.createUserKubeconfig('bob'));
    await expectFailure(
      'join east --cluster-context alice --host-cluster-context bob',
      'you may not escalate clusterroles or bind clusterroles; in the host (context "bob") you may not create secrets',
    );
    await expectSuccess('join east');
    await expectFailureWithoutWrites(
      'unjoin east --host-cluster-context bob --host-cluster-name hub',
      'you may not delete secrets',
    );
  });

  it('prints the context and server of both clusters', async () => {
    expect((await startCommand('join east --dry-run').exited).stderr).toBe(
      `fleetgate: using context "hub" at ${proxies[0].url} as the host\n` +
        `fleetgate: using context "east" at ${proxies[1].url} as the member\n`,
    );
  });

  it('finishes a join whose output cannot be written', async () => {
    const result = await runOnFullDisk(['join', 'east', '--kubeconfig', kubeconfig]);
    expect([result.status, stripContextLines(result.stderr)]).toEqual([2, DISK_FULL]);
    expect(await listInventory()).toEqual(JOINED_OBJECTS);
  });

  it('writes nothing in a dry run', async () => {
    expect((await expectSuccess('join east --dry-run')).match(/^would create/gm)).toHaveLength(JOINED_OBJECTS.length);
    expect(writes).toEqual([]);
    await expectSuccess('join east');
    expect((await expectSuccess('unjoin east --dry-run')).match(/^would delete/gm)).toHaveLength(JOINED_OBJECTS.length);
    expect(writes).toEqual([]);
  });

  it('distinguishes the member from another cluster, and skips it only with --force', async () => {
    await expectSuccess('join east');
    await expectFailureWithoutWrites('join east --cluster-context hub', 'is already joined at');
    await expectFailureWithoutWrites('unjoin east --cluster-context hub', 'check --cluster-context');
    await expectFailureWithoutWrites('unjoin east --host-cluster-name other', 'give --host-cluster-name "hub"');
    await expectFailureWithoutWrites('unjoin east --cluster-context down', '--force');
    addContext('direct', member.kubeconfig);
    expect(await expectSuccess('unjoin east --cluster-context direct --dry-run')).toContain('delete ServiceAccount');
    expect(await expectSuccess('unjoin east --cluster-context down --force')).toContain('may still contain');
    expect(await listInventory()).toEqual(JOINED_OBJECTS.slice(2));
    injectFaultAtWrite(1, 'reject');
    expect(await expectSuccess('unjoin east --force')).toContain('could not delete ClusterRoleBinding');
    expect(await listInventory()).toEqual([JOINED_OBJECTS[2]]);
    onWrite = undefined;
    await expectSuccess('unjoin east');
    expect(await listInventory()).toEqual([]);
  });

  it("joins the host to itself, and does not suggest deleting the control plane's namespace", async () => {
    await expectSuccess('join hub');
    expect(await expectSuccess('unjoin hub')).not.toContain('delete namespace');
    expect(await listInventory()).toEqual([]);
  });

  it("copies the context's CA file and proxy, and unsafe settings only with the matching flag", async () => {
    const tunnel = await startTunnel(member.port);
    const proxyURL = `http://${tunnel.address}`;
    const withPassword = `http://me:s3cret@${tunnel.address}`;
    const noData = { 'certificate-authority-data': undefined };
    const common = {
      apiEndpoint: member.url,
      caBundle: readFileSync(member.caFile, 'base64'),
      secretRef: { name: 's' },
    };
    const cases = [
      ['proxied', { ...noData, 'certificate-authority': member.caFile, 'proxy-url': proxyURL }, { proxyURL }],
      ['password', { 'proxy-url': withPassword }, { proxyURL: withPassword }, '--allow-proxy-password'],
      [
        'insecure',
        { ...noData, 'insecure-skip-tls-verify': true },
        { disabledTLSValidations: ['*'] },
        '--allow-insecure-tls',
      ],
    ] as const;
    for (const [context, cluster, spec, flag] of cases) {
      addContext(context, member.writeKubeconfig(undefined, cluster));
      const commandLine = `join east --cluster-context ${context} --secret-name s`;
      const otherFlag = context === 'password' ? '--allow-insecure-tls' : '--allow-proxy-password';
      for (const rejectedCommand of flag ? [commandLine, `${commandLine} ${otherFlag}`] : [])
        await expectFailureWithoutWrites(rejectedCommand, `or pass ${flag}`);
      await expectSuccess(flag ? `${commandLine} ${flag}` : commandLine);
      expect(await getClusterSpec()).toEqual({ ...common, ...spec });
      await deleteKubeFedCluster();
    }
    tunnel.stop();

    addContext('plain', member.writeKubeconfig(undefined, { server: `http://127.0.0.1:${member.port}` }));
    await expectFailureWithoutWrites('join east --cluster-context plain --allow-insecure-tls', 'has an http server');

    const server = `https://localhost:${member.port}`;
    addContext('renamed', member.writeKubeconfig(undefined, { server, 'tls-server-name': 'kubernetes' }));
    await expectFailure('join east --cluster-context renamed', 'reached only with tls-server-name');
  });
});
