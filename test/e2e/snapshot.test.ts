import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getApiPath } from '../../src/cluster/api-path.ts';
import { CLUSTER, CLUSTER_GROUP, SET_LABEL } from '../../src/kinds/ocm.ts';
import { ROOT_POLICY_LABEL } from '../../src/kinds/policy-copies.ts';
import { POLICY_GROUP } from '../../src/kinds/policy.ts';
import * as kubefed from '../../src/packs/kubefed/examples.ts';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExamplePlacement,
  createExampleClusterSet,
} from '../../src/packs/ocm/examples.ts';
import { wrapInPolicy } from '../../src/packs/policy/examples.ts';
import { listFiles } from '../support/list-files.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeE2e } from '../support/e2e.ts';
import { runFleetgate, startFleetgate } from '../support/fleetgate.ts';
import { createTempDirectory } from '../support/processes.ts';
import { createFixtureDirectory, toYaml } from '../unit/check/support.ts';

const PASSWORD = 'hunter2';
const ENCODED = Buffer.from(PASSWORD).toString('base64');
const CONFIG = ['--config', resolve('examples/own-rules/fleetgate.yaml')];

const mergeMetadata = (object: any, metadata: object) => ({ ...object, metadata: { ...object.metadata, ...metadata } });
const createCluster = (name: string, labels = {}) =>
  createExampleManagedCluster({ hubAcceptsClient: true }, { [SET_LABEL]: 'europe', ...labels }, name);
const createPlacement = (labelSelector: object) =>
  createExamplePlacement({ predicates: [{ requiredClusterSelector: { labelSelector } }] });
const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: PASSWORD } };
const policy = mergeMetadata(wrapInPolicy(secret), { namespace: 'shop' });
const createPlacementBinding = (subject: string) => ({
  apiVersion: `${POLICY_GROUP}/v1`,
  kind: 'PlacementBinding',
  metadata: { name: subject, namespace: 'shop' },
  placementRef: { apiGroup: CLUSTER_GROUP, kind: 'Placement', name: 'web' },
  subjects: [{ apiGroup: POLICY_GROUP, kind: 'Policy', name: subject }],
});
const createDeployment = (namespace: string, spec = {}) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web', namespace },
  spec,
});

const PROD = createPlacement({ matchLabels: { env: 'prod' } });
const createAnnotationSelector = (key: string, name: string) => ({
  ...mergeMetadata(PROD, { name }),
  spec: {
    predicates: [
      {
        requiredClusterSelector: {
          celSelector: { celExpressions: [`managedCluster.metadata.annotations["${key}"].startsWith("r")`] },
        },
      },
    ],
  },
});
const HUB = [
  createAnnotationSelector('rack', 'racked'),
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'billed', labels: { 'cost-centre': '42' } } },
  createExampleClusterSet('europe'),
  createExampleSetBinding('europe'),
  mergeMetadata(createCluster('ams', { env: 'prod' }), {
    annotations: { proxy: `http://ann:${PASSWORD}@proxy:3128`, 'bmc-pass': PASSWORD, rack: 'r7', row: 'r9' },
  }),
  createCluster('ber', { env: 'prod' }),
  createCluster('cph', { env: 'test' }),
  PROD,
  policy,
  createPlacementBinding('web'),
  mergeMetadata(policy, { name: 'shop.web', namespace: 'ams', labels: { [ROOT_POLICY_LABEL]: 'shop.web' } }),
  { ...kubefed.createExampleSecret(), stringData: undefined, data: { token: ENCODED } },
  kubefed.createExampleKubeFedCluster(),
  ...kubefed.NAMESPACE_FEDERATION_STATE,
  kubefed.createExampleFederatedObject('Secret', {
    template: { data: { password: ENCODED } },
    placement: { clusterSelector: {} },
  }),
  kubefed.createExampleFederatedObject('Namespace', { placement: { clusterSelector: {} } }, 'shop'),
];

describeE2e('fleetgate snapshot', () => {
  let plane: ControlPlane;
  let live: string[];
  const hub = join(createTempDirectory(), 'hub');
  const takeSnapshot = (directory = hub, sourceArgs = live) =>
    runFleetgate(['snapshot', directory, ...sourceArgs, ...CONFIG]);
  const readSnapshotFiles = (cwd = hub) =>
    Object.fromEntries(listFiles(cwd).map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));

  /**
   * Runs the command against the cluster and the snapshot, asserts that the outputs are equal, and returns the parsed
   * output.
   */
  async function expectSameOutput(args: readonly string[], files: Record<string, unknown>) {
    const cwd = createFixtureDirectory(files);
    const fromCluster = await runFleetgate([...args, '-o', 'json', ...live], { cwd });
    const fromSnapshot = await runFleetgate([...args, '-o', 'json', '--state', hub], { cwd });
    expect(fromSnapshot).toMatchObject({ status: fromCluster.status, stdout: fromCluster.stdout, stderr: '' });
    return JSON.parse(fromSnapshot.stdout);
  }

  beforeAll(async () => {
    plane = await ControlPlane.start({
      crds: ['ocm', 'governance', 'kubefed'],
      namespaces: ['shop', 'ams', 'kube-federation-system'],
    });
    live = ['--kubeconfig', plane.writeKubeconfig()];
    await plane.installCrds([createMinimalCrd(`${CLUSTER_GROUP}/v1beta1`, 'PlacementDecision', 'Namespaced', {})]);
    await plane.apply(toYaml(...JSON.parse(JSON.stringify(HUB))));
    await plane.apply({
      apiVersion: `${CLUSTER_GROUP}/v1beta1`,
      kind: 'PlacementDecision',
      metadata: { name: 'web-1', namespace: 'shop', labels: { [`${CLUSTER_GROUP}/placement`]: 'web' } },
      // Intentionally stale, so that the plan shows whether it was read.
      status: { decisions: ['ams', 'ber', 'cph'].map((clusterName) => ({ clusterName, reason: '' })) },
    });
    expect(await takeSnapshot()).toMatchObject({ status: 0, stderr: expect.not.stringContaining('skipped') });
  });
  afterAll(() => plane?.stop());

  test('check reports the same findings from the snapshot as from the cluster', async () => {
    const { findings } = await expectSameOutput(['check', '.', ...CONFIG], {
      'valid.yaml': toYaml(
        createCluster('dub'),
        createDeployment('billed'),
        kubefed.createExampleKubeFedCluster(),
        createPlacementBinding('web'),
      ),
      'binding.yaml': createPlacementBinding('wbe'),
      'custom.yaml': createDeployment('shop'),
      'secret.yaml': mergeMetadata(kubefed.createExampleKubeFedCluster({ secretRef: { name: 'none' } }), {
        name: 'west',
      }),
      'set.yaml': createExampleSetBinding('europa'),
      'typo.yaml': createDeployment('billed', { replica: 1 }),
    });
    const files = findings.map(({ file }: any) => file);
    expect(files).toEqual(
      expect.arrayContaining(['binding.yaml', 'custom.yaml', 'secret.yaml', 'set.yaml', 'typo.yaml']),
    );
  });

  test('plan reports the same changes from the snapshot as from the cluster', async () => {
    const planWebPlacement = async (args: string[], files: Record<string, unknown>) =>
      (await expectSameOutput(['plan', ...args], files)).placements.find(
        ({ kind, name }: any) => kind === 'Placement' && name === 'web',
      );
    expect(
      await planWebPlacement(['.'], { 'a.yaml': createPlacement({ matchLabels: { env: 'test' } }) }),
    ).toMatchObject({
      before: ['ams', 'ber', 'cph'],
      after: ['cph'],
      carries: [{ kind: 'Policy', name: 'web', remediation: 'enforce' }],
    });
    // kubectl removes a previously applied label that the file no longer has.
    expect(await planWebPlacement(['.'], { 'a.yaml': createCluster('ber') })).toMatchObject({ after: ['ams'] });
    expect(
      await planWebPlacement(['new', '--old', 'old'], {
        'new/a.yaml': PROD,
        'old/a.yaml': toYaml(PROD, createExampleSetBinding('europe')),
      }),
    ).toMatchObject({ after: [] });
    expect(
      await planWebPlacement(['.'], { 'a.yaml': toYaml(PROD, policy, createCluster('ber', { env: 'prod' })) }),
    ).toBeUndefined();
    expect((await expectSameOutput(['plan', '--all'], {})).placements.map(({ kind }: any) => kind)).toContain(
      'FederatedSecret',
    );
  });

  test('serve validates against the snapshot', async () => {
    const server = await startFleetgate(['--state', hub]);
    const object = createExampleSetBinding('europa');
    const request = {
      uid: '1',
      operation: 'CREATE',
      kind: { group: CLUSTER_GROUP, version: 'v1beta2', kind: object.kind },
      namespace: 'shop',
      object,
    };
    const reply = await server.post('/validate', {
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
      request,
    });
    await server.stop();
    expect(reply.text).toMatch(/Not found: \W+europa/);
    expect(reply.text).not.toContain('europe');
  });

  test('saves the annotations that a selector reads or the config lists, and treats others as unknown', async () => {
    const runPlan = async (state: string) => {
      const cwd = createFixtureDirectory({
        'a.yaml': toYaml(createAnnotationSelector('rack', 'a'), createAnnotationSelector('row', 'b')),
      });
      const { stdout } = await runFleetgate(['plan', '.', '-o', 'json', '--state', state], { cwd });
      return JSON.parse(stdout).placements;
    };
    expect(await runPlan(hub)).toMatchObject([
      { name: 'a', after: ['ams'] },
      { name: 'b', after: [], maybe: ['ams'] },
    ]);

    const cwd = createFixtureDirectory({ 'config.yaml': { snapshot: { annotations: ['row'] } } });
    expect(await runFleetgate(['snapshot', 'hub', ...live, '--config', 'config.yaml'], { cwd })).toMatchObject({
      status: 0,
    });
    expect(await runPlan(join(cwd, 'hub'))).toMatchObject([{ after: ['ams'] }, { after: ['ams'] }]);
  });

  test('contains no secrets, replicated Policies or volatile fields', () => {
    const files = readSnapshotFiles();
    const resources = Object.keys(files)
      .filter((name) => name.startsWith('resources/'))
      .map((name) => files[name])
      .join('');
    expect(resources).toContain('"proxy": "(withheld)"');
    expect(resources).not.toMatch(/last-applied|resourceVersion|managedFields|"uid"|\d{4}-\d\d-\d\dT|shop\.web/);
    expect(Object.values(files).join('')).not.toMatch(new RegExp(`${PASSWORD}|${ENCODED}`));
    expect(Object.keys(files)).toEqual(
      expect.arrayContaining(['schemas/apps.openapi', `schemas/${CLUSTER_GROUP}.openapi`]),
    );
  });

  test('fails on an unreadable resource, and preserves the previous snapshot', async () => {
    const before = readSnapshotFiles();
    const result = await takeSnapshot(hub, ['--kubeconfig', plane.createUserKubeconfig('alice')]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(/cannot list \S+: .*forbidden/) });
    expect(readSnapshotFiles()).toEqual(before);
  });

  test('a later snapshot differs only in changed fields that rules read', async () => {
    const before = readSnapshotFiles();
    const patchCluster = (body: object) =>
      plane.client.call('PATCH', getApiPath(CLUSTER, { name: 'cph' }), {
        body,
        contentType: 'application/merge-patch+json',
      });
    await patchCluster({ spec: { leaseDurationSeconds: 30 } });
    expect((await takeSnapshot()).status).toBe(0);
    expect(readSnapshotFiles()).toEqual(before);

    await patchCluster({ metadata: { labels: { env: 'staging' } } });
    await takeSnapshot();
    const file = `resources/managedcluster.${CLUSTER_GROUP}.json`;
    expect(readSnapshotFiles()).toEqual({ ...before, [file]: before[file]!.replace('"test"', '"staging"') });
  });
});
