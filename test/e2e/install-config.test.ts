import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadSetup } from '../../src/config/setup.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { getDocumentedCommands, Workstation } from '../support/workstation.ts';
import { describeWithTools } from '../support/e2e.ts';
import { runFleetgate, startFleetgate } from '../support/fleetgate.ts';
import { prepareContainer, fetchPodSpec } from '../support/installation.ts';
import { CONTROL_PLANE_TOOLS } from '../support/tools.ts';

const UPGRADE = 'helm upgrade fleetgate deploy/chart -n fleetgate --reset-then-reuse-values';

/** Pairs of an invalid config and text that its error message must contain. */
const INVALID_CONFIGS: [object, string][] = [
  [{ rules: { 'ocm/name-lable': 'warn' } }, 'ocm/name-lable'],
  [{ rules: { 'ocn/*': 'warn' } }, 'ocn/*'],
  [{ rules: { '*/name-label': 'warn' } }, '*/name-label'],
  [{ rules: { 'ocm/name-label': 'warning' } }, 'name-label'],
  [{ rules: { 'ocm/name-label': true } }, 'name-label'],
  [{ rule: { 'ocm/name-label': 'warn' } }, 'rule'],
  [{ mode: 'off' }, 'mode'],
  [{ packs: { acm: { mode: 'warn' } } }, 'acm'],
  [{ packs: { ocm: { mood: 'warn' } } }, 'mood'],
  [{ packs: { 'machine-api': { manifestLimit: 1 } } }, 'manifestLimit'],
  [{ packs: { ocm: { controllers: 'alice' } } }, 'controllers'],
  [{ exemptions: [{ user: ['alice'] }] }, 'user'],
  [{ exemptions: [{}] }, 'exemptions'],
  [{ exemptions: [{ reason: 'all of it' }] }, 'exemptions'],
  [{ exemptions: [{ users: [] }] }, 'users'],
  [{ exemptions: [{ users: null, rules: ['ocm/*'] }] }, 'users'],
  [{ exemptions: [{ rules: ['ocm/name-lable'] }] }, 'ocm/name-lable'],
  [{ exemptions: [{ users: ['alice'], expires: 'soon' }] }, 'expires'],
  [{ exemptions: [{ users: ['alice'], expires: '2099-13-01' }] }, 'expires'],
  [{ exemptions: [{ users: ['alice'], expires: '2099-02-30' }] }, 'expires'],
  [{ exemptions: [{ kinds: 'ManagedCluster' }] }, 'kinds'],
  [{ modules: ['missing.mjs'] }, 'module'],
];

describeWithTools([...CONTROL_PLANE_TOOLS, 'helm'], 'a config change with the documented commands', () => {
  let plane: ControlPlane;
  let workstation: Workstation;
  beforeAll(async () => {
    plane = await ControlPlane.start();
    workstation = new Workstation(plane);
  });
  afterAll(() => plane?.stop());

  const getResource = (args: string) => plane.kubectlOk(['-n=fleetgate', 'get', ...args.split(' ')]);
  const getFailurePolicies = () =>
    getResource('validatingwebhookconfiguration fleetgate -o=jsonpath={..failurePolicy}');
  const getLiveConfig = async () => load(await getResource('configmap fleetgate -o=jsonpath={.data.config\\.yaml}'));
  async function runShellOk(commands: string, env?: NodeJS.ProcessEnv) {
    const { status, stdout, stderr } = await workstation.runShell(commands, env);
    expect(status, stderr).toBe(0);
    return stdout;
  }
  /** Asserts that a replica starts from `podSpec` and the currently stored volumes. */
  async function expectToStart(podSpec: unknown) {
    const { args, env } = await prepareContainer(plane, podSpec);
    await (await startFleetgate(args.slice(1), { env, certDir: null, waitFor: '/healthz' })).kill();
  }

  describe('with Helm', () => {
    beforeAll(async () => {
      workstation.writeFile('values.yaml', 'replicas: 3\naudit: { enabled: true }\n');
      await runShellOk(`${getDocumentedCommands('helm install').trim()} -f values.yaml`);
    });
    afterAll(() => runShellOk('helm uninstall fleetgate -n fleetgate'));

    async function expectValuesKept() {
      expect(await getResource('deployment fleetgate -o=jsonpath={.spec.replicas}')).toBe('3');
      expect(await getResource('cronjob fleetgate-audit -o=jsonpath={..image}')).toMatch(/^example\.test/);
      expect(readFileSync(join(workstation.directory, 'values.yaml'), 'utf8')).toContain('replicas: 3');
    }

    it.each(INVALID_CONFIGS)('%j fails the upgrade, as it would stop a replica', async (config, expectedText) => {
      workstation.writeFile('bad.yaml', config);
      await expect(loadSetup(join(workstation.directory, 'bad.yaml'))).rejects.toThrow();
      workstation.writeFile('bad-values.yaml', { config });
      const { status, stderr } = await workstation.runShell(`${UPGRADE} -f bad-values.yaml`);
      expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(expectedText) });
    });

    it('changes nothing when the config file is invalid', async () => {
      workstation.writeFile('fleetgate.yaml', { rules: { 'ocm/name-lable': 'warn' } });
      expect((await workstation.runShell(getDocumentedCommands('--helm-values'))).stderr).toContain('ocm/name-label');
      expect(await getLiveConfig()).toEqual({});
      expect(await getResource('secrets -l owner=helm -o=name')).toMatch(/^\S+\.v1\n$/);
    });

    it('sets and removes modes and exemptions with no new manifests and no restart', async () => {
      const podSpec = await fetchPodSpec(plane);
      await runShellOk(getDocumentedCommands('config.mode=warn'));
      workstation.writeFile(
        'modes.yaml',
        `config:
          packs: { ocm: { mode: audit } }
          rules: { ocm/name-label: off, kubefed/*: deny }
          exemptions: [{ names: [east], kinds: [ManagedCluster], rules: [ocm/*], expires: 2099-01-31, reason: why }]`,
      );
      await runShellOk(`${UPGRADE} -f modes.yaml`);
      expect(await getLiveConfig()).toMatchObject({
        mode: 'warn',
        packs: { ocm: { mode: 'audit' } },
        rules: { 'ocm/name-label': 'off' },
        exemptions: [{ expires: '2099-01-31' }],
      });
      expect(await fetchPodSpec(plane)).toEqual(podSpec);
      expect(await getResource('deployment fleetgate -o=jsonpath={.metadata.generation}')).toBe('1');
      await expectToStart(podSpec);

      await runShellOk(`${UPGRADE} --set config.mode=null,config.exemptions=null,config.rules.ocm/name-label=null`);
      expect(await getLiveConfig()).toEqual({ packs: { ocm: { mode: 'audit' } }, rules: { 'kubefed/*': 'deny' } });
      await expectValuesKept();
    });

    it.each([
      ['rejected', 'rules: { ocm/name-lable: warn }'],
      ['emptied', ''],
    ])('starts a replica with the installed config when the ConfigMap is %s', async (problem, text) => {
      const installed = await getLiveConfig();
      const edit = JSON.stringify({ data: { 'config.yaml': text } });
      await plane.kubectlOk(['-n=fleetgate', 'patch', 'configmap/fleetgate', '-p', edit]);
      const { args, env } = await prepareContainer(plane, await fetchPodSpec(plane));
      await runShellOk(`${UPGRADE} --force-conflicts`);
      expect(await getLiveConfig()).toEqual(installed);
      const replica = await startFleetgate(args.slice(1), { env, certDir: null, waitFor: '/healthz' });
      const metrics = await replica.fetchMetrics();
      await replica.kill();
      expect(metrics).toContain(`fleetgate_config_problem{problem="${problem}"} 1`);
    });

    it('replaces the whole config with the contents of a config file', async () => {
      const failClosedConfig = { packs: { ocm: { failurePolicy: 'Fail' } }, rules: { 'ocm/name-label': 'off' } };
      for (const config of [
        failClosedConfig,
        { packs: failClosedConfig.packs, mode: 'warn' },
        { rules: { 'ocm/*': 'warn' } },
        failClosedConfig,
      ]) {
        workstation.writeFile('fleetgate.yaml', dump(config));
        await runShellOk(getDocumentedCommands('--helm-values'));
        expect(await getLiveConfig()).toEqual(config);
        expect((await getFailurePolicies()).includes('Fail')).toBe(config === failClosedConfig);
      }
      await expectValuesKept();
    });

    it('rejects a mode change that would outdate the webhooks of a fail-closed pack', async () => {
      const { status, stderr } = await workstation.runShell(getDocumentedCommands('config.mode=warn'));
      expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/Fail \(ocm\).*--helm-values/) });
    });

    it('keeps the config and the values through an upgrade of the image', async () => {
      const config = await getLiveConfig();
      await runShellOk(getDocumentedCommands('--rollback-on-failure --set image="$IMAGE"\n'), {
        IMAGE: 'example.test/fleetgate:2',
      });
      expect(await getResource('deployment fleetgate -o=jsonpath={..image}')).toBe('example.test/fleetgate:2');
      expect(await getLiveConfig()).toEqual(config);
      await expectValuesKept();
    });

    it('works as a subchart, which `enabled` can disable', async () => {
      const dependencies = [{ name: 'fleetgate', version: '*', condition: 'fleetgate.enabled' }];
      workstation.writeFile('hub/Chart.yaml', { apiVersion: 'v2', name: 'hub', version: '1.0.0', dependencies });
      const { generated } = load(readFileSync(join(workstation.directory, 'generated-values.yaml'), 'utf8')) as any;
      workstation.writeFile('hub/values.yaml', { global: { region: 'east' }, fleetgate: { enabled: true, generated } });
      await runShellOk('mkdir hub/charts && cp -r deploy/chart hub/charts/fleetgate');
      const renderCommand = 'helm template fleetgate hub -n fleetgate';
      const accepted = await runShellOk(
        `${renderCommand} | kubectl apply --server-side --force-conflicts --dry-run=server -o=yaml -f -`,
      );
      expect(accepted).toContain('ocm.validate.fleetgate.dev');
      expect((await runShellOk(`${renderCommand} --set fleetgate.enabled=false`)).trim()).toBe('');
      expect((await workstation.runShell(`${renderCommand} --kube-version=1.29.4`)).stderr).toContain('1.30 or later');
    });
  });

  describe('with kustomize', () => {
    const writeConfig = (config: object) => workstation.writeFile('deploy/base/config.yaml', config);
    const invalidConfig = { rules: { 'ocm/name-lable': 'warn' } };

    it('generates the webhooks from the config', async () => {
      workstation.writeFile('my-fleetgate/kustomization.yaml', { resources: ['../deploy/base'] });
      for (const mode of ['deny', 'warn']) {
        writeConfig({ mode, packs: { ocm: { failurePolicy: 'Fail' } } });
        await runShellOk(getDocumentedCommands('kubectl apply -k'));
        expect((await getFailurePolicies()).includes('Fail')).toBe(mode === 'deny');
      }
    });

    it('applies nothing when the config is invalid', async () => {
      const podSpec = await fetchPodSpec(plane);
      writeConfig(invalidConfig);
      expect(await workstation.runShell(getDocumentedCommands('kubectl apply -k'))).toMatchObject({
        status: 2,
        stdout: '',
      });
      expect(await fetchPodSpec(plane)).toEqual(podSpec);
    });

    it('lets running pods restart after an invalid config is applied without validation, and no new pod start', async () => {
      const runningPodSpec = await fetchPodSpec(plane);
      writeConfig(invalidConfig);
      await runShellOk('kubectl apply -k my-fleetgate');
      await expectToStart(runningPodSpec);
      const { args, env } = await prepareContainer(plane, await fetchPodSpec(plane));
      expect(await runFleetgate(args, { env })).toMatchObject({ status: 2, stderr: expect.stringContaining('lable') });
      expect(await getResource('deployment fleetgate -o=jsonpath={..maxUnavailable}')).toBe('0');
    });
  });
});
