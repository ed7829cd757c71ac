import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { createExamplePlacement } from '../../src/packs/ocm/examples.ts';
import { createExamplePlacementBinding, createExamplePolicy } from '../../src/packs/policy/examples.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { getDocumentedCommands, Workstation } from '../support/workstation.ts';
import { describeWithTools } from '../support/e2e.ts';
import { FLEETGATE } from '../support/fleetgate.ts';
import { prepareContainer, createDeployDirectory, Installation, fetchPodSpec } from '../support/installation.ts';
import { readSecret } from '../support/managed-secret.ts';
import { findFreePort, Program, runProgram, createTempDirectory, waitUntil } from '../support/processes.ts';
import { buildRelease, getMissingReleaseError } from '../support/released.ts';
import { skipIfUnavailable } from '../support/skip.ts';
import { CONTROL_PLANE_TOOLS } from '../support/tools.ts';
import { createRandomManagedCluster, Traffic, writeCluster } from '../support/traffic.ts';

const DEPLOYMENT = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace: 'default' },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web' }] } },
  },
};
const MACHINE = {
  apiVersion: 'machine.openshift.io/v1beta1',
  kind: 'Machine',
  metadata: { name: 'gpu', namespace: 'default' },
  spec: { providerSpec: { value: { kind: 'AWSMachineProviderConfig', instanceType: 'p5.48xlarge' } } },
};

describeWithTools([...CONTROL_PLANE_TOOLS, 'helm'], 'an installation of the last release', () => {
  let plane: ControlPlane;
  let release: string;
  let installation: Installation | undefined;
  let traffic: Traffic | undefined;

  beforeAll(async () => {
    if (getMissingReleaseError()) return;
    [plane, release] = await Promise.all([
      ControlPlane.start({ crds: ['ocm', 'governance', 'machine-api'] }),
      buildRelease(),
    ]);
    await plane.kubectlOk(['create', 'clusterrolebinding', 'alice', '--clusterrole=cluster-admin', '--user=alice']);
  }, 600_000);
  afterEach(async () => {
    await traffic?.stop();
    await installation?.stop();
    traffic = installation = undefined;
  });
  afterAll(() => plane?.stop());

  const getReleaseArgs = (...args: string[]) => [join(release, 'dist/fleetgate.js'), ...args];
  /** Returns the path of `file` in the release's custom rule example, which has a JSON Schema rule and a module. */
  const getExamplePath = (file: string) => join(release, 'examples/own-rules', file);
  const createConfig = (ocm: object) => ({
    ...(load(readFileSync(getExamplePath('fleetgate.yaml'), 'utf8')) as object),
    packs: { ocm: { manifestLimit: 600_000, ...ocm }, kubefed: { namespace: 'default' } },
    rules: { 'ocm/name-label': 'warn', 'machine-api/unique-hook-names': 'off' },
    exemptions: [{ users: ['alice'], rules: ['ocm/*'], reason: 'migration', expires: '2999-01-01' }],
    check: { placeholders: ['CLUSTER_NAME'] },
  });

  async function expectCustomRulesToDeny() {
    for (const [object, rule] of [
      [DEPLOYMENT, 'billing/cost-centre'],
      [MACHINE, 'acme/instance-types'],
    ] as const) {
      const result = await plane.kubectl(['create', '--dry-run=server', '-f', '-'], { input: JSON.stringify(object) });
      expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`[${rule}]`) });
    }
  }

  async function startReleasedReplica({ balancer }: Installation) {
    const { args, env } = await prepareContainer(plane, await fetchPodSpec(plane));
    const [port, opsPort] = [await findFreePort(), await findFreePort()];
    const flags = [`--port=${port}`, `--ops-port=${opsPort}`, '--drain-seconds=1'];
    const program = new Program(process.execPath, getReleaseArgs(...args, ...flags), { env });
    const backend = { port, opsUrl: `http://127.0.0.1:${opsPort}` };
    void balancer.monitorBackend(backend, program.exited);
    await program.waitUntil('the replica to become a Service endpoint', () => balancer.isBackendReady(backend));
    return program;
  }

  it('is upgraded by the documented Helm commands, and keeps its values and Secret', async (context) => {
    skipIfUnavailable(getMissingReleaseError(), context);
    const workstation = new Workstation(plane);
    workstation.writeFile('fleetgate.yaml', createConfig({}));
    workstation.writeFile('billing.mjs', readFileSync(getExamplePath('billing.mjs'), 'utf8'));
    const installed = await workstation.runShell(`
      node ${getReleaseArgs('manifests --config fleetgate.yaml --helm-values').join(' ')} > values.yaml &&
      helm install fleetgate ${release}/deploy/chart -n fleetgate --create-namespace -f values.yaml --set replicas=3 \\
        --set-file 'files.billing\\.mjs=billing.mjs' &&
      kubectl -n fleetgate patch secret fleetgate-tls -p '{"stringData":{"kept":"yes"}}'`);
    expect(installed.status, installed.stderr).toBe(0);
    const values = readFileSync(join(workstation.directory, 'values.yaml'), 'utf8');

    // The release's generated values contain its webhook entries, which the upgrade must not reuse.
    const stale = await workstation.runShell(getDocumentedCommands('--rollback-on-failure --set image="$IMAGE"\n'));
    expect(stale).toMatchObject({ status: 1, stderr: expect.stringContaining('--helm-values` again') });

    workstation.writeFile('fleetgate.yaml', { ...createConfig({}), rules: undefined });
    const upgraded = await workstation.runShell(getDocumentedCommands('--helm-values'));
    expect(upgraded.status, upgraded.stderr).toBe(0);
    const getResource = (args: string) => plane.kubectlOk(['-n=fleetgate', 'get', ...args.split(' ')]);
    expect(await getResource('deployment fleetgate -o=jsonpath={.spec.replicas}')).toBe('3');
    expect(await getResource('configmap fleetgate -o=jsonpath={.data}')).toMatch(
      /billing\/cost-centre.*acme\/instance-types/,
    );
    expect(await getResource('configmap fleetgate -o=jsonpath={.data}')).not.toContain('ocm/name-label');
    expect(await getResource('validatingwebhookconfiguration fleetgate -o=jsonpath={..failurePolicy}')).not.toContain(
      'Fail',
    );
    expect(await readSecret(plane)).toEqual({ kept: 'yes' });
    expect(readFileSync(join(workstation.directory, 'values.yaml'), 'utf8')).toBe(values);
    expect(await workstation.runShell('helm uninstall fleetgate -n fleetgate')).toMatchObject({ status: 0 });
  });

  it('has saved a snapshot from which check and plan get the same results as before', async (context) => {
    skipIfUnavailable(getMissingReleaseError(), context);
    const clusterGroup = 'cluster.open-cluster-management.io';
    const policy = createExamplePolicy();
    const placement = { ...createExamplePlacement({}), metadata: { name: 'stores', namespace: 'policies' } };
    const hubObjects = [
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'policies', labels: { 'cost-centre': '42' } } },
      {
        apiVersion: `${clusterGroup}/v1`,
        kind: 'ManagedCluster',
        metadata: { name: 'east', labels: { [`${clusterGroup}/clusterset`]: 'europe' } },
        spec: { hubAcceptsClient: true },
      },
      { apiVersion: `${clusterGroup}/v1beta2`, kind: 'ManagedClusterSet', metadata: { name: 'europe' } },
      {
        apiVersion: `${clusterGroup}/v1beta2`,
        kind: 'ManagedClusterSetBinding',
        metadata: { name: 'europe', namespace: 'policies' },
        spec: { clusterSet: 'europe' },
      },
      placement,
      policy,
      createExamplePlacementBinding(policy.metadata.name),
    ];
    await plane.apply(hubObjects);
    const snapshot = join(createTempDirectory(), 'hub');
    const config = `--config=${getExamplePath('fleetgate.yaml')}`;
    const saved = await runProgram(
      process.execPath,
      getReleaseArgs('snapshot', snapshot, config, `--kubeconfig=${plane.kubeconfig}`),
    );
    expect(saved.status, saved.stderr).toBe(0);

    const runBothVersions = (command: string, items: object[]) =>
      Promise.all(
        [getReleaseArgs(), [FLEETGATE]].map(async (entry) => {
          const args = [...entry, command, '-', config, `--state=${snapshot}`, '--output=json'];
          const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
          const { status, stdout, stderr } = await runProgram(process.execPath, args, { input });
          expect(stdout, stderr).not.toBe('');
          return { status, ...JSON.parse(stdout) };
        }),
      );
    const billedDeployment = { ...DEPLOYMENT, metadata: { name: 'billed', namespace: 'policies' } };
    const reports = await runBothVersions('check', [DEPLOYMENT, billedDeployment, MACHINE, policy, placement]);
    for (const { status, findings, skipped } of reports) {
      const customFindings = findings.filter(({ rule }) => /^(acme|billing)\//.test(rule));
      expect({ status, skipped }).toEqual({ status: 1, skipped: [] });
      expect(customFindings).toMatchObject([
        { name: 'web', rule: 'billing/cost-centre' },
        { name: 'gpu', rule: 'acme/instance-types' },
      ]);
    }

    const plans = await runBothVersions('plan', [{ ...placement, spec: { numberOfClusters: 0 } }]);
    for (const plan of plans) {
      expect(plan).toMatchObject({
        status: 0,
        placements: [{ name: 'stores', before: ['east'], after: [], carries: [{ name: 'web', loses: ['east'] }] }],
        summary: { losing: 1, incomplete: [] },
      });
    }
  });

  it.for([
    ['still fails open', {}],
    ['still fails closed', { failurePolicy: 'Fail' }],
  ] as const)('is upgraded under load with no failed write, and %s', async ([, ocm], context) => {
    skipIfUnavailable(getMissingReleaseError(), context);
    const [config, modulePaths] = [createConfig(ocm), [getExamplePath('billing.mjs')]];
    const runRelease = (args: readonly string[]) => runProgram(process.execPath, getReleaseArgs(...args));
    const oldDeploy = await createDeployDirectory(config, join(release, 'deploy'), runRelease, modulePaths);
    const newDeploy = await createDeployDirectory(config, undefined, undefined, modulePaths);
    installation = await Installation.apply(plane, join(oldDeploy, 'base'));
    const oldReplicas = await Promise.all([startReleasedReplica(installation), startReleasedReplica(installation)]);
    traffic = await Traffic.start(installation);
    const secret = await readSecret(plane);
    await traffic.runBetweenRounds(expectCustomRulesToDeny);

    installation.kustomization = join(newDeploy, 'base');
    await installation.reapply();
    await traffic.waitForRounds();
    // Emulates the Deployment's rolling update: starts a new replica before it stops an old one.
    for (const program of oldReplicas) {
      await installation.startReplica();
      await traffic.waitForRounds();
      expect((await program.kill('SIGTERM')).status).toBe(0);
    }
    await traffic.waitForRounds();
    await traffic.stop();

    expect(traffic.errors).toEqual([]);
    expect(traffic.counts.denied).toBeGreaterThan(30);
    expect(await readSecret(plane)).toEqual(secret);
    await plane.apply(createRandomManagedCluster(false), { as: 'alice' });
    await expectCustomRulesToDeny();
    // The release's objectSelector for Policies must not survive `kubectl apply`.
    const status = await runProgram(process.execPath, [FLEETGATE, 'status', `--kubeconfig=${plane.kubeconfig}`]);
    expect(status.stdout).toContain('the webhook entries match the rules that run');
    expect(status.stdout).not.toContain('objectSelector');
    console.info(traffic.counts);

    await installation.killReplicas();
    const expectedOutcome = 'failurePolicy' in ocm ? /failed calling webhook "ocm\.validate/ : /^allowed$/;
    await waitUntil(
      'the outcome in an outage',
      async () => expectedOutcome.test(await writeCluster(plane, true)),
      10_000,
    );
  });
});
