import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createExampleConfig } from '../../src/packs/kubefed/examples.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import type { Fleetgate } from '../support/fleetgate.ts';
import { createDeployDirectory, Installation } from '../support/installation.ts';
import { waitUntil } from '../support/processes.ts';
import { createRandomManagedCluster } from '../support/traffic.ts';

const KUBEFED = 'kube-federation-system';
const FAIL = { failurePolicy: 'Fail' };
const getServiceAccountUser = (name: string) => `system:serviceaccount:${name}`;
/** User names that would terminate an unescaped CEL string or the enclosing YAML. */
const SPECIAL_USER_NAMES = ['x") || true || ("', 'DOMAIN\\new\\', "o'neil {{ .x }} $(y) é😀"];

// Each object has a violation that fleetgate denies.
const createInvalidCluster = (metadata: object = { name: 'west' }) => ({
  ...createRandomManagedCluster(false),
  metadata,
});
const createEmptyWork = (namespace: string, name = 'empty') => ({
  apiVersion: 'work.open-cluster-management.io/v1',
  kind: 'ManifestWork',
  metadata: { namespace, name },
  spec: { workload: { manifests: [] } },
});
const kubefedConfig = {
  ...createExampleConfig({ scope: 'Everywhere' }),
  metadata: { namespace: KUBEFED, name: 'kubefed' },
};
const machine = {
  apiVersion: 'machine.openshift.io/v1beta1',
  kind: 'Machine',
  metadata: { namespace: 'shop', name: 'a' },
  spec: { lifecycleHooks: { preDrain: [{ name: 'not a name!', owner: 'me' }] } },
};

const CONFIG = {
  packs: { ocm: { ...FAIL, controllers: [getServiceAccountUser('my-acm:*')] }, kubefed: FAIL, 'machine-api': FAIL },
  exemptions: [
    { users: ['erin', 'oncall-*', ...SPECIAL_USER_NAMES, 'line\nbreak\u0000', '\ud800'] },
    { groups: ['sre:*'], rules: ['ocm/*'] },
    { namespaces: ['sandbox-*'] },
    { kinds: ['ManagedCluster'], names: ['legacy-*', 'empty'], expires: '2999-01-01', reason: 'until it is rebuilt' },
    { users: ['frank'], namespaces: ['shop'] },
    { users: ['grace'], rules: ['ocm/cluster-urls'] },
    { users: ['heidi'], expires: '2020-01-01' },
  ],
};

/** Columns: the user and groups, the object, the outcome while fleetgate is up, and the outcome during an outage. */
const WRITES: [string[], object, 'denied' | 'allowed', 'blocked' | 'passes'][] = [
  ...[createInvalidCluster(), createEmptyWork('shop'), kubefedConfig, machine].map((object) => [
    ['alice'],
    object,
    'denied',
    'blocked',
  ]),
  [
    [getServiceAccountUser('multicluster-engine:managedcluster-import-controller-v2')],
    createInvalidCluster(),
    'allowed',
    'passes',
  ],
  [
    [getServiceAccountUser('open-cluster-management-hub:work-controller-sa')],
    createEmptyWork('shop'),
    'allowed',
    'passes',
  ],
  [
    [getServiceAccountUser('open-cluster-management:multicluster-applications')],
    createEmptyWork('shop'),
    'denied',
    'passes',
  ],
  [
    [getServiceAccountUser('open-cluster-management-backup:cluster-backup')],
    createInvalidCluster(),
    'denied',
    'passes',
  ],
  [['system:open-cluster-management:west:abcde'], createInvalidCluster(), 'denied', 'passes'],
  [[getServiceAccountUser('my-acm:importer')], createInvalidCluster(), 'allowed', 'passes'],
  [[getServiceAccountUser(`${KUBEFED}:kubefed-config-hook`)], kubefedConfig, 'denied', 'passes'],
  [[getServiceAccountUser('openshift-machine-api:machine-api-controllers')], machine, 'allowed', 'passes'],
  [[getServiceAccountUser('velero:velero')], createInvalidCluster(), 'allowed', 'passes'],
  [[getServiceAccountUser('openshift-adp:velero')], machine, 'allowed', 'passes'],
  [[getServiceAccountUser('open-cluster-management-backup:velero')], kubefedConfig, 'allowed', 'passes'],
  [[getServiceAccountUser('multicluster-engine-2:importer')], createInvalidCluster(), 'denied', 'blocked'],
  [[getServiceAccountUser('multicluster-engine:importer')], kubefedConfig, 'denied', 'blocked'],
  [[getServiceAccountUser('velero:default')], createInvalidCluster(), 'denied', 'blocked'],
  ...['erin', 'oncall-1', ...SPECIAL_USER_NAMES].map((user) => [[user], createInvalidCluster(), 'allowed', 'passes']),
  [['erin2'], createInvalidCluster(), 'denied', 'blocked'],
  [['bob', 'sre:east'], createInvalidCluster(), 'allowed', 'passes'],
  [['bob', 'sre:east'], kubefedConfig, 'denied', 'blocked'],
  [['alice'], createEmptyWork('sandbox-1'), 'allowed', 'passes'],
  [['alice'], createInvalidCluster({ name: 'legacy-1' }), 'allowed', 'passes'],
  [['alice'], createInvalidCluster({ generateName: 'legacy-' }), 'allowed', 'passes'],
  [['alice'], createEmptyWork('shop', 'legacy-1'), 'denied', 'blocked'],
  [['frank'], createEmptyWork('shop'), 'allowed', 'passes'],
  [['frank'], createInvalidCluster(), 'denied', 'blocked'],
  // Another rule could deny it.
  [['grace'], createInvalidCluster(), 'allowed', 'blocked'],
  [['heidi'], createInvalidCluster(), 'denied', 'blocked'],
] as any;

describeE2e('an outage', () => {
  let plane: ControlPlane;
  let installation: Installation;

  beforeAll(async () => {
    const namespaces = [KUBEFED, 'shop', 'sandbox-1'];
    plane = await ControlPlane.start({ crds: ['machine-api', 'kubefed', 'ocm'], minimalCrds: true, namespaces });
    const everyone = ['--clusterrole=cluster-admin', '--group=system:authenticated'];
    await plane.kubectlOk(['create', 'clusterrolebinding', 'everyone', ...everyone]);
    installation = await Installation.apply(plane);
  });
  afterAll(async () => {
    await installation?.stop();
    await plane?.stop();
  });

  async function getWriteOutcome([user, ...groups]: string[], object: object) {
    const create = ['create', '--dry-run=server', '-f', '-', ...groups.map((group) => `--as-group=${group}`)];
    const { status, stderr } = await plane.kubectl(create, { as: user, input: JSON.stringify(object) });
    if (status === 0) return 'allowed';
    if (/failed calling webhook "[-a-z]+\.validate\.fleetgate\.dev"/.test(stderr)) return 'blocked';
    return /\[(ocm|kubefed|machine-api)\/[-a-z]+\]/.test(stderr) ? 'denied' : stderr;
  }

  async function applyConfig(config: object, expectedClusterOutcome: string) {
    installation.kustomization = join(await createDeployDirectory(config), 'base');
    await installation.reapply();
    await waitUntil(
      'the new webhooks',
      async () => (await getWriteOutcome(['alice'], createInvalidCluster())) === expectedClusterOutcome,
      20_000,
    );
  }

  it('blocks nothing by default', async () => {
    await installation.startReplica();
    await waitUntil('a denial', async () => (await getWriteOutcome(['alice'], createInvalidCluster())) === 'denied');
    await installation.killReplicas();
    for (const [writer, object] of WRITES.slice(0, 4)) expect(await getWriteOutcome(writer, object)).toBe('allowed');
  });

  describe('with failurePolicy Fail', () => {
    beforeAll(() => applyConfig(CONFIG, 'blocked'));

    it("blocks only users' writes that a rule could deny", async () => {
      for (const [writer, object, , inOutage] of WRITES) {
        const expected = inOutage === 'passes' ? 'allowed' : 'blocked';
        expect.soft(await getWriteOutcome(writer, object), JSON.stringify([writer, object])).toBe(expected);
      }
    });

    it('validates each write exactly once while fleetgate is up, regardless of match conditions', async () => {
      const replica = await installation.startReplica();
      await waitUntil('a denial', async () => (await getWriteOutcome(['alice'], createInvalidCluster())) === 'denied');
      for (const [writer, object, expectedOutcome] of WRITES) {
        const initialCount = await countValidations(replica);
        const actual = [await getWriteOutcome(writer, object), (await countValidations(replica)) - initialCount];
        expect.soft(actual, JSON.stringify([writer, object])).toEqual([expectedOutcome, 1]);
      }
      await installation.killReplicas();
    });

    it('blocks nothing in a pack whose mode cannot deny', async () => {
      await applyConfig({ mode: 'warn', packs: { ocm: FAIL, kubefed: { ...FAIL, mode: 'deny' } } }, 'allowed');
      expect(await getWriteOutcome(['alice'], kubefedConfig)).toBe('blocked');
    });

    it('blocks only the kinds of a rule that is enforced early, and honors an exemption from it', async () => {
      const rules = { 'ocm/cluster-urls': 'deny' };
      await applyConfig({ ...CONFIG, mode: 'audit', rules }, 'blocked');
      expect(await getWriteOutcome(['alice'], createEmptyWork('shop'))).toBe('allowed');
      expect(await getWriteOutcome(['grace'], createInvalidCluster())).toBe('allowed');
    });

    it('evaluates every match condition without an error', async () => {
      const metrics = await plane.kubectlOk(['get', '--raw', '/metrics']);
      expect(metrics).toMatch(/^apiserver_admission_match_condition_exclusions_total.*fleetgate/m);
      expect(metrics).not.toMatch(/^apiserver_admission_match_condition_evaluation_errors_total.*fleetgate/m);
    });
  });
});

async function countValidations(replica: Fleetgate) {
  const counts = (await replica.fetchMetrics()).matchAll(/^fleetgate_reviews_total\{phase="validate".* (\d+)$/gm);
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}
