import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  createExampleKubeFedCluster,
  createExampleConfig,
  createExampleFederatedObject,
  createExampleSecret,
  createExampleTypeConfig,
} from '../../src/packs/kubefed/examples.ts';
import type { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeE2e, describeWithTools } from '../support/e2e.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';
import { waitUntil } from '../support/processes.ts';
import { toLegacyApiGroup } from '../unit/kubefed/fixtures.ts';

const KUBEFED_NAMESPACE = 'kube-federation-system';
const CONTROLLER = `system:serviceaccount:${KUBEFED_NAMESPACE}:kubefed-controller`;
const SAMPLES = process.env.FLEETGATE_SAMPLES;

const createFederatedSecret = (name: string) =>
  createExampleFederatedObject('Secret', { template: { type: 'Opaque' } }, name);

describeE2e('KubeFed', () => {
  let cluster: GatedCluster;
  let plane: ControlPlane;

  beforeAll(async () => {
    cluster = await startGatedCluster({ crds: ['kubefed'], namespaces: [KUBEFED_NAMESPACE, 'shop', 'test-namespace'] });
    ({ plane } = cluster);
    await plane.apply([createExampleConfig(), createExampleTypeConfig('Secret')]);
  });
  afterAll(() => cluster?.stop());

  const runKubectlInKubeFedNamespace = (...args: string[]) => plane.kubectl(['-n', KUBEFED_NAMESPACE, ...args]);
  const setNamespacePropagation = (value: string) =>
    plane.apply(createExampleTypeConfig('Namespace', { propagation: value }));

  /**
   * Repeats a server-side dry run until its stderr satisfies `isExpected`. Warnings use only the cache, which lags
   * writes.
   */
  async function waitForDryRun(args: string[], object: object, isExpected: (stderr: string) => boolean) {
    const runDryRun = () => plane.kubectl([...args, '--dry-run=server', '-f', '-'], { input: JSON.stringify(object) });
    await waitUntil(
      `kubectl ${args.join(' ')} to show the change`,
      async () => isExpected((await runDryRun()).stderr),
      15_000,
    );
  }
  const waitUntilDenied = () =>
    waitForDryRun(['create'], createFederatedSecret('probe'), (text) => text.includes('is invalid'));

  test('applies defaults to a new KubeFedConfig', async () => {
    const { spec } = JSON.parse(
      (await runKubectlInKubeFedNamespace('get', 'kubefedconfig', 'kubefed', '-o=json')).stdout,
    );
    expect(spec).toMatchObject({ leaderElect: { leaseDuration: '15s' }, clusterHealthCheck: { failureThreshold: 3 } });
    expect(spec.featureGates).toHaveLength(3);
    expect(await plane.apply(createExampleConfig())).toMatchObject({
      stdout: expect.stringContaining('unchanged'),
      stderr: '',
    });
  });

  test('denies an empty scope', async () => {
    const object = { ...createExampleConfig({ scope: '' }), metadata: { name: 'kubefed', namespace: 'shop' } };
    const { status, stderr } = await plane.tryApply(object);
    expect(status).toBe(1);
    expect(stderr).toMatch(/spec\.scope: Required value: .*kubefed\/config-scope/);
  });

  test('admits a type config and a dependent object applied from one file', async () => {
    for (let round = 0; round < 5; round++) {
      await waitUntilDenied();
      const { stdout } = await plane.apply([
        createExampleTypeConfig('Namespace'),
        createFederatedSecret(`together-${round}`),
      ]);
      expect(stdout.match(/created/g)).toHaveLength(2);
      const { stderr } = await runKubectlInKubeFedNamespace('delete', 'federatedtypeconfig', 'namespaces');
      expect(stderr).toMatch(/Warning: .*\(of 1 type\).*kubefed\/namespaces-type-kept/);
    }
  });

  test('disabling and enabling namespaces take effect immediately, and the suggested command works', async () => {
    await setNamespacePropagation('Enabled');
    await plane.apply(createFederatedSecret('before'));
    expect((await setNamespacePropagation('Disabled')).stderr).toContain('kubefed/namespaces-type-kept');
    await waitUntilDenied();

    const { status, stderr } = await plane.tryApply(createFederatedSecret('after'));
    expect(status).toBe(1);
    expect(stderr).toMatch(/spec: Forbidden: .*kubefed\/namespace-federation/);
    await plane.kubectlOk(['-n', 'shop', 'label', 'federatedsecret', 'before', 'team=shop']);
    await plane.kubectlOk(['-n', 'shop', 'delete', 'federatedsecret', 'before']);

    const [, command = ''] = /run: kubectl (.* patch .*\}')/.exec(stderr) ?? [];
    await plane.kubectlOk(command.replaceAll("'", '').split(' '));
    await plane.apply(createFederatedSecret('after'));
  });

  function defineEditorTests(program: 'kubectl' | 'oc') {
    test(`${program} edit reopens on an invalid scope`, async () => {
      const steps = [
        (text: string) => text.replace('  scope: Cluster', '  scope: ""'),
        (text: string) => text.replace('  scope: ""', '  scope: Namespaced'),
        (text: string) =>
          text.replace('  scope: Namespaced', '  scope: Cluster').replace(/failureThreshold: \d/, '$&0'),
      ];
      const { status, buffers } = await plane.edit(['-n', KUBEFED_NAMESPACE, 'kubefedconfig', 'kubefed'], steps, {
        program,
      });
      expect(buffers[1]).toMatch(/^# \* spec\.scope: Required value: .*kubefed\/config-scope/m);
      expect(buffers[2]).toMatch(/^# \* spec\.scope: Invalid value: "Namespaced": .*kubefed\/immutable-scope/m);
      expect([status, buffers.length]).toEqual([0, 3]);
    });

    test(`${program} edit reopens while namespaces are not federated`, async () => {
      await setNamespacePropagation('Enabled');
      await plane.apply(createFederatedSecret(program));
      await setNamespacePropagation('Disabled');
      await waitUntilDenied();
      const steps = [(text: string) => text.replace('type: Opaque', 'type: Other')];
      const { status, buffers } = await plane.edit(['-n', 'shop', 'federatedsecret', program], steps, { program });
      expect(buffers[1]).toMatch(/^# \* spec: Forbidden: .*kubefed\/namespace-federation/m);
      expect(status).toBe(1);
    });
  }
  defineEditorTests('kubectl');
  describeWithTools(['oc'], 'oc', () => defineEditorTests('oc'));

  test('denies an empty scope and a missing namespaces type config in kubefed.k8s.io', async () => {
    const kinds = { KubeFedConfig: 'core', FederatedTypeConfig: 'core', FederatedSecret: 'types' };
    // Kubernetes requires this annotation on every CRD in a k8s.io group.
    const annotations = { 'api-approved.kubernetes.io': 'unapproved, for tests' };
    const crds = Object.entries(kinds)
      .map(([kind, prefix]) => createMinimalCrd(`${prefix}.kubefed.k8s.io/v1beta1`, kind))
      .map((definition) => ({ ...definition, metadata: { ...definition.metadata, annotations } }));
    await plane.installCrds(crds);

    const getApplyError = async (object: object) => (await plane.tryApply(toLegacyApiGroup(object))).stderr;
    expect(await getApplyError(createExampleConfig({ scope: '' }))).toMatch(/is invalid: .*kubefed\/config-scope/);
    expect(await getApplyError(createFederatedSecret('old'))).toMatch(/is invalid: .*kubefed\/namespace-federation/);
    await plane.apply([createExampleTypeConfig('Namespace'), createFederatedSecret('old')].map(toLegacyApiGroup));
    await plane.kubectlOk(['delete', 'crd', ...crds.map(({ metadata }) => metadata.name)]);
  });

  test("KubeFed's controller may rewrite a stored object, but not store an empty scope", async () => {
    await plane.kubectlOk([
      'create',
      'clusterrolebinding',
      'kubefed',
      '--clusterrole=cluster-admin',
      `--user=${CONTROLLER}`,
    ]);
    await setNamespacePropagation('Disabled');
    await waitUntilDenied();
    const { stderr } = await plane.apply(createExampleFederatedObject('Secret', { placement: {} }, 'after'), {
      as: CONTROLLER,
    });
    expect(stderr).toMatch(/Warning: .*kubefed\/namespace-federation/);
    const denial = await plane.tryApply(createExampleConfig({ scope: '' }), { as: CONTROLLER });
    expect(denial.stderr).toMatch(/is invalid: .*kubefed\/config-scope/);
  });

  test("warns about a KubeFedCluster's missing or leftover Secret, and never denies a deletion", async () => {
    const member = createExampleKubeFedCluster();
    expect((await plane.apply(member)).stderr).toMatch(
      /Warning: .*"east-token": there is no Secret.*kubefed\/cluster-secret/,
    );
    await plane.apply({ ...createExampleSecret(), stringData: { token: '' } });
    await waitForDryRun(['label', 'a=b'], member, (text) => text.includes('nothing under the key "token"'));
    await plane.apply(createExampleSecret());
    await waitForDryRun(['label', 'a=b'], member, (text) => text === '');

    const { status, stderr } = await runKubectlInKubeFedNamespace('delete', 'kubefedcluster', 'east');
    expect(status).toBe(0);
    expect(stderr).toMatch(/run: kubectl -n kube-federation-system delete secret east-token.*kubefed\/leftover-secret/);

    // Delete the Secret first, as kubefedctl does.
    await plane.apply(member);
    expect(await runKubectlInKubeFedNamespace('delete', 'secret', 'east-token')).toMatchObject({
      status: 0,
      stderr: '',
    });
    await waitForDryRun(['delete'], member, (text) => text === '');
  });

  test.runIf(SAMPLES)("admits all of KubeFed's upstream samples", async () => {
    const samplesDirectory = join(SAMPLES!, 'kubefed');
    const configFiles = ['kubefedconfig.yaml', 'federatedtypeconfigs.yaml'];
    const objectFiles = new Set([
      'federatednamespace.yaml',
      ...readdirSync(samplesDirectory).filter((file) => !configFiles.includes(file)),
    ]);
    const toFilenameFlags = (names: Iterable<string>) =>
      [...names].map((name) => `--filename=${join(samplesDirectory, name)}`);
    // KubeFed has a sample of this kind, but installs no CRD for it.
    await plane.installCrds([createMinimalCrd('types.kubefed.io/v1beta1', 'FederatedClusterRoleBinding', 'Cluster')]);
    await runKubectlInKubeFedNamespace('delete', 'kubefedconfigs,federatedtypeconfigs', '--all');

    await plane.kubectlOk(['apply', '-n', KUBEFED_NAMESPACE, ...toFilenameFlags(configFiles)]);
    const created = await plane.kubectlOk(['apply', ...toFilenameFlags(objectFiles)]);
    expect(created.match(/created/g)).toHaveLength(objectFiles.size);
  });
});
