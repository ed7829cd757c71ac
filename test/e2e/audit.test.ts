import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { hasStatus } from '../../src/cluster/api-error.ts';
import { listUniquePages } from '../../src/commands/audit/pages.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { createMinimalCrd } from '../support/crds.ts';
import { describeE2e } from '../support/e2e.ts';
import { runFleetgate, spawnFleetgate } from '../support/fleetgate.ts';
import { DISK_FULL, runOnFullDisk } from '../support/full-disk.ts';
import { findFreePort } from '../support/processes.ts';

const HOOKS_RULE = 'machine-api/unique-hook-names';
const KUBEFED_NAMESPACE = 'kube-federation-system';
const MACHINE_SETS_PATH = '/apis/machine.openshift.io/v1beta1/namespaces/fleet/machinesets';
const TOKEN = Buffer.from('a token that must stay hidden').toString('base64');
const names = Array.from({ length: 600 }, (_, index) => `set-${String(index).padStart(3, '0')}`);
/** Only the first MachineSet is valid. */
const invalidNames = names.slice(1);

/** Returns `stderr` without the line that names the cluster. */
const stripContextLine = (stderr: string) => stderr.replace(/^fleetgate: using context "test" at \S+\n/, '');

function createMachineSet(name: string, hooks: string[]) {
  const labels = { 'machine.openshift.io/cluster-api-cluster': 'prod', set: name };
  const spec = { lifecycleHooks: { preDrain: hooks.map((hook) => ({ name: hook, owner: 'drainer' })) } };
  return {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'MachineSet',
    metadata: { name, namespace: 'fleet' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

function createSecret(name: string, data: object, namespace = KUBEFED_NAMESPACE) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, data };
}

describeE2e('fleetgate audit', () => {
  let plane: ControlPlane;

  async function runAudit(...flags: string[]) {
    const result = await runFleetgate(['audit', '-o', 'json', ...flags], { env: { KUBECONFIG: plane.kubeconfig } });
    const { findings, summary } = JSON.parse(result.stdout);
    const getNamesByRule = (rule: string) =>
      findings.filter((finding) => finding.rule === rule).map(({ name }) => name);
    return { ...result, stderr: stripContextLine(result.stderr), findings, summary, getNamesByRule };
  }

  function writeConfigFlag(settings: object) {
    const file = join(plane.directory, 'config.json');
    writeFileSync(file, JSON.stringify(settings));
    return `--config=${file}`;
  }

  /** Allows alice to list `resources` and to write reports, and returns her `--kubeconfig` flag. */
  async function grantAliceListAccess(...resources: string[]) {
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'alice' } };
    const rules = [
      { apiGroups: ['*'], resources, verbs: ['list'] },
      { apiGroups: ['openreports.io'], resources: ['*'], verbs: ['list', 'create', 'update', 'delete'] },
    ];
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'alice' };
    await plane.apply([
      { ...rbac, kind: 'ClusterRole', rules },
      { ...rbac, kind: 'ClusterRoleBinding', roleRef, subjects: [{ kind: 'User', name: 'alice' }] },
    ]);
    const canList = async (resource: string) =>
      (await plane.kubectl(['auth', 'can-i', 'list', resource], { as: 'alice' })).status === 0;
    await expect
      .poll(async () => [await canList('machines'), await canList('machinesets')], { timeout: 30_000 })
      .toEqual([true, resources.includes('machinesets')]);
    return `--kubeconfig=${plane.createUserKubeconfig('alice')}`;
  }

  beforeAll(async () => {
    // With no watch cache, a continue token expires as soon as etcd is compacted.
    const apiServerFlags = ['--watch-cache=false'];
    plane = await ControlPlane.start({
      crds: ['machine-api-4.10'],
      namespaces: ['fleet', KUBEFED_NAMESPACE],
      apiServerFlags,
    });
    const queue = names.values();
    const createQueuedObjects = async () => {
      for (const name of queue) {
        const body = createMachineSet(name, name === names[0] ? ['drain'] : ['drain', 'drain']);
        await plane.client.call('POST', MACHINE_SETS_PATH, { body });
      }
    };
    await Promise.all(Array.from({ length: 8 }, createQueuedObjects));
  });
  afterAll(() => plane?.stop());

  test('reports each stored violation once across pages, and skips kinds that are not installed', async () => {
    const { status, stderr, summary, getNamesByRule } = await runAudit();
    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect(getNamesByRule(HOOKS_RULE)).toEqual(invalidNames);
    expect(summary).toMatchObject({ checked: 600, failures: [] });
  });

  test('prints text, and prints no error when stdout is closed early', async () => {
    const completeRun = await runFleetgate(['audit', '--kubeconfig', plane.kubeconfig]);
    expect(completeRun.stdout).toMatch(
      /^MachineSet fleet\/set-599\n {2}warning: .*\n {2}error: spec\.template\S+: Duplicate value: "drain"/m,
    );
    expect(completeRun.stdout).toMatch(/\n600 objects checked, 0 not covered, 0 skipped: 599 errors, [^\n]*\n$/);

    const program = spawnFleetgate(['audit', '--kubeconfig', plane.kubeconfig]);
    program.child.stdout.destroy();
    const { status, stderr } = await program.exited;
    expect([status, stripContextLine(stderr)]).toEqual([1, '']);
  });

  test('prints a one-line error when the disk is full', async () => {
    const { status, stderr } = await runOnFullDisk(['audit', '--exit-zero', '--kubeconfig', plane.kubeconfig]);
    expect([status, stripContextLine(stderr)]).toEqual([2, DISK_FULL]);
  });

  test('derives its exit status from modes, exemptions and flags', async () => {
    expect(await runAudit(writeConfigFlag({ rules: { [HOOKS_RULE]: 'warn' } }))).toMatchObject({ status: 0 });
    expect(await runAudit(writeConfigFlag({ rules: { [HOOKS_RULE]: 'warn' } }), '--strict')).toMatchObject({
      status: 1,
    });
    expect(await runAudit(writeConfigFlag({ rules: { [HOOKS_RULE]: 'audit' } }))).toMatchObject({
      status: 0,
      summary: { audited: 599 },
      findings: expect.arrayContaining([
        expect.objectContaining({ rule: HOOKS_RULE, severity: 'audit', wouldRefuse: true }),
      ]),
    });
    expect(await runAudit(writeConfigFlag({ exemptions: [{ namespaces: ['fleet'] }] }))).toMatchObject({
      status: 0,
      findings: [],
    });
    expect(await runAudit('--exit-zero')).toMatchObject({ status: 0, summary: { denied: 599 } });
    expect(await runAudit('-n', 'default')).toMatchObject({ status: 0, summary: { checked: 0 } });
  });

  test('prints a one-line error when it cannot start', async () => {
    const unreachableKubeconfig = plane.writeKubeconfig(undefined, {
      server: `https://127.0.0.1:${await findFreePort()}`,
    });
    for (const [flags, expectedMessage] of [
      [['--kubeconfig', unreachableKubeconfig], 'cannot reach'],
      [['--kubeconfig', plane.writeKubeconfig({ token: 'wrong' })], 'Unauthorized'],
      [['--kubeconfig', plane.kubeconfig, '-n', 'flet'], '"flet" not found'],
    ] as const) {
      const stderr = expect.stringMatching(new RegExp(`^fleetgate: using .*\nfleetgate: .*${expectedMessage}.*\n$`));
      expect(await runFleetgate(['audit', ...flags])).toEqual({ status: 2, stdout: '', stderr });
    }
  });

  test('needs no permission for kinds that are not installed, nor for Secrets when KubeFed is not installed', async () => {
    expect(await runAudit(await grantAliceListAccess('machines', 'machinesets'))).toMatchObject({
      status: 1,
      stderr: '',
    });
  });

  test('neither skips nor duplicates an object when the continue token expires', async () => {
    const { metadata } = (await plane.client.call('GET', MACHINE_SETS_PATH, { query: { limit: '1' } })) as any;
    const pages = listUniquePages(plane.client, MACHINE_SETS_PATH);
    const listed = (await pages.next()).value;

    const createdNamespace = (await plane.client.call('POST', '/api/v1/namespaces', {
      body: { metadata: { name: 'later' } },
    })) as any;
    const body = JSON.stringify({ revision: createdNamespace.metadata.resourceVersion, physical: true });
    await fetch(`${plane.etcdUrl}/v3/kv/compaction`, { method: 'POST', body });
    const stale = plane.client.call('GET', MACHINE_SETS_PATH, { query: { limit: '1', continue: metadata.continue } });
    await expect(stale).rejects.toSatisfy((error) => hasStatus(error, 410));

    for await (const page of pages) listed.push(...page);
    expect(listed.map((object) => object.metadata.name)).toEqual(names);
  });

  describe('--write-reports', () => {
    const MAIN_REPORT_NAME = 'fleetgate-machineset.machine.openshift.io';
    const listReports = async (plural = 'reports') =>
      (await plane.client.call('GET', `/apis/openreports.io/v1alpha1/${plural}`)).items as any[];
    const getReportedNames = (reports: any[]) =>
      reports
        .flatMap(({ results = [] }) => results.filter(({ policy }) => policy === HOOKS_RULE))
        .map((result) => result.resources[0].name)
        .sort();
    const createForeignReport = (name: string, labels = {}) => ({
      apiVersion: 'openreports.io/v1alpha1',
      kind: 'Report',
      metadata: { name, namespace: 'fleet', labels },
      source: 'another tool',
    });
    const teamLabelRule = {
      id: 'acme/labeled',
      message: 'give it a team',
      kinds: [{ apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false }],
      schema: { properties: { metadata: { properties: { labels: { required: ['team'] } } } } },
    };

    test('names the missing CRDs, and still prints the findings', async () => {
      const { status, stderr, getNamesByRule } = await runAudit('--write-reports');
      expect(status).toBe(2);
      expect(stderr).toContain('cannot write reports.openreports.io: its CRD is not installed');
      expect(getNamesByRule(HOOKS_RULE)).toEqual(invalidNames);
    });

    test("writes nothing without the flag, and never overwrites another tool's report", async () => {
      await plane.installCrds(['reports']);
      await runAudit();
      expect(await listReports()).toEqual([]);

      await plane.apply(createForeignReport(MAIN_REPORT_NAME));
      expect(await runAudit('--write-reports')).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('already exists'),
      });
      expect((await listReports()).find(({ metadata }) => metadata.name === MAIN_REPORT_NAME).source).toBe(
        'another tool',
      );
      await plane.kubectlOk(['delete', 'reports', '-n', 'fleet', MAIN_REPORT_NAME]);
    });

    test('writes every finding, in parts, and does not rewrite unchanged reports', async () => {
      const flags = ['--write-reports', writeConfigFlag({ customRules: [teamLabelRule] })];
      expect(await runAudit(...flags)).toMatchObject({ status: 1, stderr: '' });
      const writtenReports = await listReports();
      expect(writtenReports.length).toBeGreaterThan(1);
      expect(getReportedNames(writtenReports)).toEqual(invalidNames);
      const { metadata } = (await plane.client.call('GET', `${MACHINE_SETS_PATH}/set-001`)) as any;
      expect(writtenReports.flatMap(({ results }) => results)).toContainEqual(
        expect.objectContaining({
          policy: HOOKS_RULE,
          result: 'fail',
          resources: [expect.objectContaining({ uid: metadata.uid })],
        }),
      );
      const clusterWide = await listReports('clusterreports');
      expect(clusterWide).toMatchObject([{ metadata: { name: 'fleetgate-namespace' }, summary: { pass: 0 } }]);
      expect(clusterWide[0].results.map(({ resources }) => resources[0].name)).toContain('fleet');

      await runAudit(...flags);
      expect([await listReports(), await listReports('clusterreports')]).toEqual([writtenReports, clusterWide]);
    });

    test("preserves the results of another config's rules", async () => {
      const ownerRule = {
        ...teamLabelRule,
        id: 'acme/owned',
        kinds: [{ apiVersion: 'machine.openshift.io/v1beta1', kind: 'MachineSet', plural: 'machinesets' }],
        schema: { properties: { metadata: { required: ['ownerReferences'] } } },
      };
      await runAudit('--write-reports', writeConfigFlag({ customRules: [teamLabelRule, ownerRule] }));
      const before = [await listReports(), await listReports('clusterreports')];
      expect(before[0].flatMap(({ results }) => results).filter(({ policy }) => policy === ownerRule.id)).toHaveLength(
        600,
      );
      for (const flags of [[], [writeConfigFlag({ rules: { [HOOKS_RULE]: 'off' } })]]) {
        expect(await runAudit('--write-reports', ...flags)).toMatchObject({ stderr: '' });
        expect([await listReports(), await listReports('clusterreports')]).toEqual(before);
      }

      await runAudit(
        '--write-reports',
        writeConfigFlag({ customRules: [{ ...ownerRule, schema: { type: 'object' } }] }),
      );
      expect(JSON.stringify(await listReports())).not.toContain(ownerRule.id);
    });

    test('writes would-be denials as warnings in audit mode', async () => {
      const { status, stdout } = await runFleetgate([
        'audit',
        '--write-reports',
        writeConfigFlag({ mode: 'audit' }),
        '--kubeconfig',
        plane.kubeconfig,
      ]);
      expect(status).toBe(0);
      expect(stdout).toMatch(/^ {2}audit: .*Duplicate value.*would be denied/m);
      const writtenReports = await listReports();
      expect(getReportedNames(writtenReports)).toEqual(invalidNames);
      expect(writtenReports[0].summary.fail).toBe(0);
      expect(writtenReports[0].results.find(({ policy }) => policy === HOOKS_RULE)).toMatchObject({
        result: 'warn',
        properties: { mode: 'audit', wouldRefuse: 'true' },
      });
    });

    test('modifies no report outside the namespace that it is given', async () => {
      const before = [await listReports(), await listReports('clusterreports')];
      expect(await runAudit('--write-reports', '-n', 'default')).toMatchObject({ status: 0 });
      expect([await listReports(), await listReports('clusterreports')]).toEqual(before);
    });

    test('names a kind that it may not read, audits the rest, and preserves the reports of that kind', async () => {
      const { spec } = createMachineSet('one', ['drain', 'drain']).spec.template;
      const metadata = { name: 'machine', namespace: 'default' };
      await plane.apply({ apiVersion: 'machine.openshift.io/v1beta1', kind: 'Machine', metadata, spec });
      const before = await listReports();

      const { status, stderr, getNamesByRule } = await runAudit(
        '--write-reports',
        await grantAliceListAccess('machines'),
      );
      expect(status).toBe(2);
      expect(stderr).toMatch(/^fleetgate: cannot list machinesets.machine.openshift.io: .*forbidden.*\n$/);
      expect(getNamesByRule(HOOKS_RULE)).toEqual(['machine']);
      expect(await listReports()).toEqual([expect.objectContaining({ source: 'fleetgate' }), ...before]);
    });

    test('updates its reports and removes its stale ones, and no others', async () => {
      await plane.apply([
        createForeignReport('theirs'),
        createForeignReport('theirs-too', { 'app.kubernetes.io/managed-by': 'fleetgate' }),
      ]);
      await plane.kubectlOk(['label', 'reports', '-n', 'fleet', MAIN_REPORT_NAME, 'team=blue']);
      await plane.kubectlOk(['delete', 'machine', 'machine']);
      await plane.client.call('DELETE', MACHINE_SETS_PATH, { query: { fieldSelector: 'metadata.name!=set-007' } });

      await runAudit('--write-reports');
      const remaining = await listReports();
      expect(remaining.map(({ metadata }) => metadata.name)).toEqual([MAIN_REPORT_NAME, 'theirs', 'theirs-too']);
      expect(remaining[0]).toMatchObject({ metadata: { labels: { team: 'blue' } }, summary: { fail: 1 } });
      expect(getReportedNames(remaining)).toEqual(['set-007']);
    });
  });

  describe('with KubeFed', () => {
    const UNUSED_SECRET_RULE = 'kubefed/unused-secret';

    beforeAll(async () => {
      await plane.installCrds(['kubefed', createMinimalCrd('types.kubefed.io/v1alpha1', 'FederatedWidget')]);
      const spec = { apiEndpoint: 'https://east.example.com', secretRef: { name: 'east' } };
      await plane.apply([
        {
          apiVersion: 'core.kubefed.io/v1beta1',
          kind: 'KubeFedCluster',
          metadata: { name: 'east', namespace: KUBEFED_NAMESPACE },
          spec,
        },
        createSecret('east', { token: TOKEN }),
        createSecret('west', { token: TOKEN }),
        createSecret('serving-cert', { 'tls.key': TOKEN }),
        createSecret('elsewhere', { token: TOKEN }, 'fleet'),
        {
          apiVersion: 'types.kubefed.io/v1alpha1',
          kind: 'FederatedWidget',
          metadata: { name: 'w', namespace: 'fleet' },
          spec: {},
        },
      ]);
    });

    test('finds the secret that no cluster uses, and shows no value', async () => {
      const { findings, getNamesByRule, stdout } = await runAudit();
      expect(getNamesByRule(UNUSED_SECRET_RULE)).toEqual(['west']);
      expect(findings.find(({ rule }) => rule === UNUSED_SECRET_RULE).message).toContain(
        `kubectl -n ${KUBEFED_NAMESPACE} delete secret west`,
      );
      expect(stdout).not.toContain(TOKEN);
      expect(
        (await runAudit(writeConfigFlag({ packs: { kubefed: { namespace: 'fleet' } } }))).getNamesByRule(
          UNUSED_SECRET_RULE,
        ),
      ).toEqual(['elsewhere']);
    });

    test("preserves the results from another config's KubeFed namespace", async () => {
      await runAudit('--write-reports', writeConfigFlag({ packs: { kubefed: { namespace: 'fleet' } } }));
      await runAudit('--write-reports');
      const listed = await plane.kubectlOk(['get', 'reports', '-A', '-o', 'jsonpath={..resources[0].name}']);
      expect(listed.split(' ')).toEqual(expect.arrayContaining(['elsewhere', 'west']));
    });

    test('discovers a Federated kind, at whatever version it is served', async () => {
      expect((await runAudit()).findings).toContainEqual(
        expect.objectContaining({ kind: 'FederatedWidget', name: 'w' }),
      );
    });

    test("lists Secrets only in KubeFed's namespace", async () => {
      const { stderr } = await runAudit(`--kubeconfig=${plane.createUserKubeconfig('bob')}`);
      const aboutSecrets = stderr.split('\n').filter((line) => line.includes('cannot list secrets'));
      expect(aboutSecrets).toEqual([expect.stringContaining(`in the namespace "${KUBEFED_NAMESPACE}"`)]);
    });

    test('reports no unused Secret when it cannot read the clusters', async () => {
      const { status, stderr, getNamesByRule } = await runAudit(
        await grantAliceListAccess('machines', 'machinesets', 'secrets'),
      );
      expect({ status, unusedSecrets: getNamesByRule(UNUSED_SECRET_RULE) }).toEqual({ status: 2, unusedSecrets: [] });
      expect(stderr.match(/cannot list kubefedclusters/g)).toHaveLength(1);
    });
  });

  describe('with ManifestWorks', () => {
    const getManifestWorksPath = (namespace: string) =>
      `/apis/work.open-cluster-management.io/v1/namespaces/${namespace}/manifestworks`;
    const createManifestWork = (name: string, manifest: object) => ({
      apiVersion: 'work.open-cluster-management.io/v1',
      kind: 'ManifestWork',
      metadata: { name },
      spec: { workload: { manifests: [manifest] } },
    });

    beforeAll(() => plane.installCrds(['ocm'], true));

    test('reports a violation in an embedded object, until that is fixed', async () => {
      const auditAndListPolicies = async (hooks: string[]) => {
        await plane.apply(createManifestWork('sets', createMachineSet('inner', hooks)));
        await runAudit('--write-reports', '-n', 'default');
        return plane.kubectlOk(['get', 'reports', '-o', 'jsonpath={..policy}']);
      };
      expect(await auditAndListPolicies(['drain', 'drain'])).toContain(HOOKS_RULE);
      expect(await auditAndListPolicies(['drain'])).not.toContain(HOOKS_RULE);
    });

    test('stays under 256 MiB when 250 small ones are followed by 250 of 400 KB, and 40 of many values', async () => {
      const createSpec = (index: number) =>
        index < 500 ? 'x'.repeat(index < 250 ? 10 : 400_000) : Array(100_000).fill({});
      const queue = Array(540).keys();
      const createQueuedObjects = async () => {
        for (const index of queue) {
          const manifest = {
            apiVersion: 'acme.com/v1',
            kind: 'Blob',
            metadata: { name: 'b' },
            spec: createSpec(index),
          };
          await plane.client.call('POST', getManifestWorksPath('later'), {
            body: createManifestWork(`w${1000 + index}`, manifest),
          });
        }
      };
      await Promise.all(Array.from({ length: 4 }, createQueuedObjects));
      const hook = join(plane.directory, 'peak.cjs');
      writeFileSync(
        hook,
        "process.on('exit', () => console.error(require('fs').readFileSync('/proc/self/status', 'utf8')));",
      );

      const env = { KUBECONFIG: plane.kubeconfig, NODE_OPTIONS: `--require ${hook}` };
      const { stdout, stderr } = await runFleetgate(['audit', '-n', 'later'], { env });
      expect(stdout).toContain('540 objects checked');
      expect(Number(/VmHWM:\s*(\d+) kB/.exec(stderr)?.[1]) / 1024).toBeLessThan(256);
    });
  });
});
