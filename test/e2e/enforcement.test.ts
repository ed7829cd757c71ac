import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import {
  createExampleConfig,
  createExampleFederatedObject,
  createExampleTypeConfig,
} from '../../src/packs/kubefed/examples.ts';
import { createExampleMachine } from '../../src/packs/machine-api/examples.ts';
import {
  createExampleSetBinding,
  createExampleManagedCluster,
  createExampleManifest,
  createExampleManifestWork,
} from '../../src/packs/ocm/examples.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { runFleetgate, startFleetgate, type Fleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { createTempDirectory, waitUntil } from '../support/processes.ts';
import { createAdmissionReview } from '../support/reviews.ts';

const RULE = 'ocm/binding-name';
const createMisnamedBinding = (name: string) => createExampleSetBinding(name, 'prod');
const getServiceAccountUser = (name: string) => `system:serviceaccount:${name}`;

/** Custom rules with bugs. Each is triggered by the object that has the rule's name. */
const MODULE = `
import { definePack, defineResource, defineRule, forbidden, objectSubject } from 'fleetgate';
const defineKind = (kind, group = '') => ({ group, versions: ['v1'], kind, plural: kind.toLowerCase() + 's', namespaced: true });
const configMap = objectSubject('config-map', [defineKind('ConfigMap')], { type: 'object' });
const defineBrokenRule = (name, runCheck) => defineRule({
  id: 'acme/' + name, summary: name, subject: configMap,
  check: (value, at, { meta }) => (meta.name === name ? runCheck(at) : []),
});
const namespaces = defineResource({ ...defineKind('Namespace'), namespaced: false, keep: () => ({}) });
export default definePack({ name: 'acme', failurePolicy: 'Fail', rules: [
  defineBrokenRule('bare', (at) => forbidden(at, 'no')),
  defineBrokenRule('rejects', () => Promise.reject(new Error('later'))),
  defineRule({ id: 'acme/reads', summary: 'reads', subject: configMap, reads: [namespaces], check: () => [] }),
  defineRule({
    id: 'acme/tidies', summary: 'tidies',
    subject: objectSubject('binding', [defineKind('ManagedClusterSetBinding', 'cluster.open-cluster-management.io')], { type: 'object' }),
    mutate: (binding, at, { meta }) => {
      if (meta.name === 'tidied') binding.spec.clusterSet = meta.name;
      return [];
    },
  }),
] });`;

describeE2e('enforcement modes and exemptions', () => {
  const directory = createTempDirectory();
  const config = join(directory, 'config.yaml');
  const BASE_CONFIG = { modules: ['./acme.mjs'], packs: { ocm: { controllers: ['hub-operator-*'] } } };
  let plane: ControlPlane;
  let fleetgate: Fleetgate;

  beforeAll(async () => {
    const namespaces = ['shop', 'east', 'kube-federation-system'];
    plane = await ControlPlane.start({ crds: ['ocm', 'kubefed'], namespaces });
    await plane.apply([
      createMisnamedBinding('stored'),
      createExampleConfig(),
      createExampleTypeConfig('Namespace'),
      createExampleTypeConfig('Deployment'),
    ]);
    await plane.apply({
      ...createExampleManagedCluster(),
      metadata: { name: 'unlabelled', finalizers: ['example.com/hold'] },
    });
    await plane.kubectlOk([
      'create',
      'clusterrolebinding',
      'all',
      '--clusterrole=cluster-admin',
      '--group=system:authenticated',
    ]);
    writeFileSync(join(directory, 'acme.mjs'), MODULE);
    writeFileSync(config, JSON.stringify(BASE_CONFIG));
    fleetgate = await registerFleetgate(plane, ['--config', config]);
  });
  afterAll(async () => {
    await fleetgate?.kill();
    await plane?.stop();
  });

  const createDryRun = (object: object, as?: string) =>
    plane.kubectl(['create', '--dry-run=server', '-o=json', '-f', '-'], { input: JSON.stringify(object), as });
  const waitForLogLine = (msg: string, name: string) =>
    waitUntil(`the line "${msg}"`, () => fleetgate.getLogs().find((line) => line.msg === msg && line.name === name));
  const getMetricValue = async (series: string) =>
    Number(
      (await fleetgate.fetchMetrics())
        .split('\n')
        .find((line) => line.startsWith(`${series} `))
        ?.split(' ')[1],
    );

  async function reloadConfig(settings: object) {
    const countReloads = () => fleetgate.getLogs().filter(({ msg }) => String(msg).startsWith('reloaded')).length;
    const initialCount = countReloads();
    writeFileSync(config, JSON.stringify({ ...BASE_CONFIG, ...settings }));
    await waitUntil('a config reload', () => countReloads() > initialCount);
  }

  test.each([
    ['open-cluster-management-backup:velero', 0],
    ['openshift-adp:velero', 0],
    ['multicluster-engine:any-controller', 0],
    ['shop:velero', 1],
    ['openshift-gitops:argocd-application-controller', 1],
    ['open-cluster-management:multicluster-applications', 1],
  ])('an invalid object from %s exits with %i, regardless of its labels', async (account, status) => {
    const object: any = createMisnamedBinding('restored');
    object.metadata.labels = { 'velero.io/restore-name': 'monday' };
    expect(await createDryRun(object, getServiceAccountUser(account))).toMatchObject({
      status,
      stderr: expect.stringContaining(RULE),
    });
  });

  test('configured controllers get a warning instead of a denial', async () => {
    expect(await createDryRun(createMisnamedBinding('a'), 'hub-operator-2')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(RULE),
    });
  });

  test('does not mutate labels when a finalizer is removed', async () => {
    const patch = [
      'patch',
      'managedcluster',
      'unlabelled',
      '--type=merge',
      '-p={"metadata":{"finalizers":null}}',
      '-o=json',
    ];
    expect(JSON.parse(await plane.kubectlOk(patch)).metadata).not.toHaveProperty('labels');
  });

  test('an invalid manifest in a ManifestWork is denied, and reported by an audit', async () => {
    const hook = { name: 'drain1', owner: 'drainer' };
    const work = createExampleManifestWork([
      createExampleManifest('a'),
      createExampleMachine({ lifecycleHooks: { preDrain: [hook, hook] } }),
    ]);
    const cause =
      /manifests\[1\]\.spec\.lifecycleHooks\.preDrain\[1\]\.name: Duplicate.*machine-api\/unique-hook-names/;
    expect(await plane.tryApply(work)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
    await plane.apply(work, { as: getServiceAccountUser('openshift-adp:velero') });
    await plane.kubectlOk(['label', 'manifestwork', 'web', '-n=east', 'a=b']);
    const audit = await runFleetgate(['audit', '--kubeconfig', plane.kubeconfig, '-n', 'east']);
    expect(audit).toMatchObject({ status: 1, stdout: expect.stringMatching(cause) });
  });

  describe('a bug in a custom rule', () => {
    test.each([
      ['bare', 'must return a list'],
      ['rejects', 'returned a promise'],
    ])('fails the rule %s, and the server keeps running', async (name, text) => {
      const { status, stderr } = await createDryRun(createExampleManifest(name));
      expect([status, stderr]).toEqual([1, expect.stringMatching(`${text}.*acme/${name}`)]);
      expect((await createDryRun(createExampleManifest('sound'))).status).toBe(0);
    });

    test('cannot hide a violation by mutating its input', async () => {
      const { status, stderr } = await createDryRun(createMisnamedBinding('tidied'));
      expect([status, stderr]).toEqual([1, expect.stringMatching(`skipped acme/tidies[^]*${RULE}`)]);
    });
  });

  test('two definitions of a resource share a watch, and 5,000 unknown names share one read', async () => {
    const reads: string[] = [];
    const proxy = await startFaultProxy(
      plane,
      () => undefined,
      (request) => void reads.push(request),
    );
    const file = join(directory, 'joined.yaml');
    writeFileSync(file, JSON.stringify({ ...BASE_CONFIG, rules: { 'kubefed/joined-clusters': 'deny' } }));
    const proxiedServer = await startFleetgate([
      '--config',
      file,
      '--kubeconfig',
      plane.writeKubeconfig(undefined, { server: proxy.url }),
    ]);
    try {
      const getListRequests = () =>
        reads.filter((request) => !request.includes('watch=true')).map((request) => request.split('?')[0]);
      expect(getListRequests().filter((path) => path.endsWith('/v1/namespaces'))).toHaveLength(1);
      reads.length = 0;
      const clusters = Array.from({ length: 5000 }, (_, index) => ({ name: `c${index}` }));
      const reply = await proxiedServer.post(
        '/validate',
        createAdmissionReview(createExampleFederatedObject('Deployment', { placement: { clusters } })),
      );
      expect(JSON.parse(reply.text).response.status.message).toContain('kubefed/joined-clusters');
      expect(getListRequests().filter((path) => path.endsWith('/kubefedclusters'))).toHaveLength(1);
    } finally {
      await proxiedServer.kill();
      proxy.stop();
    }
  });

  describe('a staged rollout', () => {
    const WOULD_DENY_SERIES = `fleetgate_would_refuse_total{rule="${RULE}",writer="user"}`;

    test('audit mode neither warns nor mutates, and reports would-be denials in the log, a metric and an audit', async () => {
      await reloadConfig({ mode: 'audit' });
      expect(await getMetricValue(WOULD_DENY_SERIES)).toBe(0);
      expect(await createDryRun(createMisnamedBinding('unseen'), 'alice')).toMatchObject({ status: 0, stderr: '' });
      expect(await waitForLogLine('would have refused', 'unseen')).toMatchObject({ user: 'alice', rules: [RULE] });
      expect(await getMetricValue(WOULD_DENY_SERIES)).toBe(1);
      const audit = await runFleetgate(['audit', '--kubeconfig', plane.kubeconfig, '--config', config, '-n', 'shop']);
      expect(audit).toMatchObject({ status: 0, stdout: expect.stringMatching(`stored[^]*${RULE}`) });
    });

    test('warn mode returns a warning and does not mutate', async () => {
      await reloadConfig({ mode: 'warn' });
      expect(await createDryRun(createMisnamedBinding('seen'))).toMatchObject({
        status: 0,
        stderr: expect.stringContaining('will be denied'),
      });
      const cluster = await createDryRun(createExampleManagedCluster({}, { name: 'claim' }));
      expect(JSON.parse(cluster.stdout).metadata.labels).toEqual({ name: 'claim' });
    });

    test('one pack can be enforced before the rest', async () => {
      await reloadConfig({ mode: 'audit', packs: { ocm: { ...BASE_CONFIG.packs.ocm, mode: 'deny' } } });
      expect((await createDryRun(createMisnamedBinding('a'))).status).toBe(1);
      expect(
        (
          await createDryRun({
            ...createExampleConfig({ scope: '' }),
            metadata: { name: 'kubefed', namespace: 'shop' },
          })
        ).status,
      ).toBe(0);
    });

    test('an exemption covers one object until it expires, and each use is logged and counted', async () => {
      const exemption = { kinds: ['ManagedClusterSetBinding'], rules: [RULE], reason: 'migration' };
      await reloadConfig({
        exemptions: [
          { ...exemption, names: ['lapsed'], expires: '2020-01-01' },
          { ...exemption, names: ['excepted'], expires: '2999-01-01' },
        ],
      });
      const outcomes = await Promise.all(
        ['lapsed', 'excepted', 'other'].map((name) => createDryRun(createMisnamedBinding(name))),
      );
      expect(outcomes.map(({ status }) => status)).toEqual([1, 0, 1]);
      expect(await waitForLogLine('exempted', 'excepted')).toMatchObject({
        exemption: 1,
        reason: 'migration',
        rules: [RULE],
      });
      expect(await getMetricValue('fleetgate_exemptions_used_total{exemption="1",result="let-through"}')).toBe(1);
    });
  });
});
