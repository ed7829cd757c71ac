import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load, loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeWithTools } from '../support/e2e.ts';
import { FLEETGATE, runFleetgate } from '../support/fleetgate.ts';
import { DEPLOY_DIRECTORY, createKustomization } from '../support/installation.ts';
import { runProgram, createTempDirectory } from '../support/processes.ts';
import { CONTROL_PLANE_TOOLS, getToolPath } from '../support/tools.ts';

const CHART = join(DEPLOY_DIRECTORY, 'chart');
const KUBEFED = 'kube-federation-system';
const COMPONENTS = ['audit', 'kubefed-secrets', 'monitoring'];
const ALL_OPTIONS = `--set=audit.enabled=true,monitoring.enabled=true,rolesIn={${KUBEFED}}`;
const VARIANTS = [
  ['base', 'managed'],
  ['overlays/openshift', 'openshift'],
  ['overlays/cert-manager', 'cert-manager'],
];

const parseObjects = (text) => loadAll(text).filter(Boolean) as any[];
const findByKind = (objects, kind) => objects.find((object) => object.kind === kind);

/**
 * Returns `objects` keyed by identity, without the intended differences: the Namespace, the version check and the
 * mechanism that restarts pods on a config change.
 */
function normalizeObjects(objects) {
  delete findByKind(objects, 'Deployment').spec.template.metadata.annotations;
  const { data, metadata } = findByKind(objects, 'ConfigMap');
  delete metadata.annotations;
  for (const key of ['config.yaml', 'installed.yaml']) data[key] = load(data[key]);
  const commonObjects = objects.filter(
    ({ kind, metadata }) => kind !== 'Namespace' && !metadata.name.includes('-needs-'),
  );
  const renamedObjects = JSON.parse(
    JSON.stringify(commonObjects).replaceAll(`"name":"${metadata.name}"`, '"name":"fleetgate"'),
  );
  return Object.fromEntries(
    renamedObjects.map((object) => [`${object.kind} ${object.metadata.namespace}/${object.metadata.name}`, object]),
  );
}

function writeTempFile(name, text) {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, text);
  return path;
}

describeWithTools([...CONTROL_PLANE_TOOLS, 'helm'], 'the manifests', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start({ namespaces: [KUBEFED] });
    await plane.installCrds([
      ...['Certificate', 'Issuer'].map((kind) => createMinimalCrd('cert-manager.io/v1', kind)),
      ...['PrometheusRule', 'ServiceMonitor'].map((kind) => createMinimalCrd('monitoring.coreos.com/v1', kind)),
    ]);
  });
  afterAll(() => plane?.stop());

  const runHelm = (...args) =>
    runProgram(getToolPath('helm'), args, {
      env: { KUBECONFIG: plane.kubeconfig, HELM_CACHE_HOME: join(plane.directory, 'helm') },
    });
  async function runHelmOk(...args) {
    const { status, stdout, stderr } = await runHelm(...args);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  const renderChart = (...flags) => runHelmOk('template', 'fleetgate', CHART, '-n', 'fleetgate', ...flags);

  async function expectUninstalled() {
    const kinds = 'validatingwebhookconfiguration,mutatingwebhookconfiguration,validatingadmissionpolicy,clusterrole';
    const remaining = await plane.kubectlOk(['get', `${kinds},clusterrolebinding,role,rolebinding`, '-A', '-o=name']);
    expect(remaining).not.toContain('fleetgate');
    expect(await plane.kubectlOk(['get', 'namespace', KUBEFED, '-o=jsonpath={.status.phase}'])).toBe('Active');
  }

  it.each(VARIANTS)(
    '%s and the chart agree, are accepted, and meet the restricted Pod Security level',
    async (directory, certificates) => {
      const kustomized = await plane.kubectlOk(['kustomize', createKustomization(directory, COMPONENTS)]);
      const templated = await renderChart(ALL_OPTIONS, `--set=certificates=${certificates}`);
      expect(normalizeObjects(parseObjects(templated))).toEqual(normalizeObjects(parseObjects(kustomized)));
      for (const input of [kustomized, templated])
        await plane.kubectlOk(['apply', '--server-side', '--warnings-as-errors', '-f', '-'], { input });

      const objects = parseObjects(kustomized);
      const createPod = (spec) =>
        plane.client.call('POST', '/api/v1/namespaces/fleetgate/pods', {
          body: { metadata: { name: 'probe' }, spec },
          query: { dryRun: 'All' },
        });
      for (const owner of [findByKind(objects, 'Deployment'), findByKind(objects, 'CronJob').spec.jobTemplate]) {
        const { spec } = owner.spec.template;
        await createPod(spec);
        await expect(createPod({ ...spec, securityContext: {} })).rejects.toThrow('violates PodSecurity "restricted');
      }
      expect(kustomized).not.toMatch(/runAsUser|fsGroup/);

      const roles = objects.filter(
        ({ kind, metadata }) => kind.endsWith('Role') && metadata.name !== 'fleetgate-audit',
      );
      expect(roles.some(({ rules }) => rules.some(({ verbs }) => verbs.includes('update')))).toBe(directory === 'base');
    },
  );

  it('are all removed by `kubectl delete -k`, and KubeFed keeps its namespace', async () => {
    const directory = createKustomization('base', COMPONENTS);
    await plane.kubectlOk(['apply', '--server-side', '-k', directory]);
    await plane.kubectlOk(['delete', '--wait=false', '-k', directory]);
    await expectUninstalled();
  });

  it('are installed in any namespace, upgraded with a config and uninstalled by Helm', async () => {
    const release = ['fleetgate', CHART, '-n', '42', ALL_OPTIONS];
    const getValidatingConfiguration = () =>
      plane.kubectlOk(['get', 'validatingwebhookconfiguration', 'fleetgate', '-o=json']);
    const secret = '/api/v1/namespaces/42/secrets/fleetgate-tls';
    await runHelmOk('install', ...release, '--create-namespace');
    expect(await getValidatingConfiguration()).toContain('managedclusters');
    const patch = { body: { data: { kept: 'eA==' } }, contentType: 'application/merge-patch+json' };
    await plane.client.call('PATCH', secret, patch);
    const inject = JSON.stringify([{ op: 'add', path: '/webhooks/0/clientConfig/caBundle', value: 'eA==' }]);
    await plane.kubectlOk(['patch', 'validatingwebhookconfiguration', 'fleetgate', '--type=json', '-p', inject]);

    const config = writeTempFile(
      'config.yaml',
      'packs: { ocm: { manifestLimit: 2000000 }, kubefed: { federatedGroups: [a.example] } }',
    );
    const values = (await runFleetgate(['manifests', '--config', config, '--helm-values'])).stdout;
    const modes = writeTempFile('modes.yaml', 'config: { rules: { ocm/name-label: off } }');
    await runHelmOk('upgrade', ...release, '-f', writeTempFile('values.yaml', values), '-f', modes);
    const upgraded = await getValidatingConfiguration();
    expect(upgraded).toContain('a.example');
    expect(upgraded).not.toContain('RELEASE_NAMESPACE');
    expect(JSON.parse(upgraded).webhooks[0].clientConfig).toMatchObject({
      caBundle: 'eA==',
      service: { namespace: '42' },
    });
    expect((await plane.client.call('GET', secret)).data).toEqual(patch.body.data);
    const { data }: any = await plane.client.call('GET', '/api/v1/namespaces/42/configmaps/fleetgate');
    expect(load(data['config.yaml'])).toEqual({
      ...(load(readFileSync(config, 'utf8')) as object),
      rules: { 'ocm/name-label': 'off' },
    });

    await runHelmOk('uninstall', 'fleetgate', '-n', '42');
    await expectUninstalled();
  });

  it('are uninstalled by Helm when no replica becomes ready', async () => {
    const flags = ['-n', 'doomed', '--create-namespace', '--atomic', '--timeout=2s'];
    expect((await runHelm('install', 'fleetgate', CHART, ...flags)).stderr).toContain('has been uninstalled');
    await expectUninstalled();
  });

  it('include custom rules and modules in the chart', async () => {
    const exampleDirectory = join(DEPLOY_DIRECTORY, '../examples/own-rules');
    const { stdout } = await runFleetgate([
      'manifests',
      '--config',
      join(exampleDirectory, 'fleetgate.yaml'),
      '--helm-values',
    ]);
    const values = ['-f', writeTempFile('values.yaml', stdout)];
    expect((await runHelm('template', CHART, ...values)).stderr).toContain("--set-file 'files.billing\\.mjs=");
    const objects = parseObjects(
      await renderChart(...values, `--set-file=files.billing\\.mjs=${exampleDirectory}/billing.mjs`),
    );
    expect(findByKind(objects, 'ConfigMap').data['billing.mjs']).toBe(
      readFileSync(join(exampleDirectory, 'billing.mjs'), 'utf8'),
    );
    expect(JSON.stringify(findByKind(objects, 'ValidatingWebhookConfiguration'))).toContain('"deployments"');
    const broken = await runHelm('template', CHART, ...values, '--set=files.billing\\.mjs=export default');
    expect(broken.stderr).toContain('is not the module that the values were generated from');
  });

  it("make a replica listen on the pod's addresses and on loopback, where kubectl port-forward connects", async (context) => {
    // A separate network namespace emulates the pod's, and isolates the ports from the host network.
    const runInNetworkNamespace = (script, ...args) =>
      runProgram('unshare', ['--map-root-user', '--net', 'sh', '-c', script, ...args]);
    const network = 'ip link set lo up && ip address add 192.0.2.1/32 dev lo';
    if ((await runInNetworkNamespace(network)).status !== 0) context.skip('no network namespace can be made here');

    const [{ args }] = findByKind(parseObjects(await renderChart()), 'Deployment').spec.template.spec.containers;
    const host = args.find((arg) => arg.startsWith('--host')).replace('$(POD_IP)', '192.0.2.1');
    const probe = `for (const host of ['192.0.2.1', '127.0.0.1'])
      console.log(await fetch('http://' + host + ':8080/healthz').then(({ status }) => status, () => 'refused'))`;
    const { stdout } = await runInNetworkNamespace(
      `${network} && { "$0" "$1" serve "$2" --cert-dir="$3" & echo $!; } |
        { read pid; grep -q '"ready"'; "$0" --input-type=module -e "$4"; kill -9 $pid; }`,
      ...[process.execPath, FLEETGATE, host, createTempDirectory(), probe],
    );
    expect(stdout).toBe('200\n200\n');
  });

  it.each([
    ['config.packs.ocm.enabled=false', '--helm-values'],
    ['generated.version=0.0.1', 'fleetgate 0.0.1'],
    ['rolesIn={elsewhere}', 'packs.kubefed.namespace'],
    ['certificates=other', 'cert-manager'],
  ])('are not rendered with %s', async (setting, expectedText) => {
    expect(await runHelm('template', CHART, '--set', setting)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(expectedText),
    });
  });
});
