import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { describeE2e } from '../support/e2e.ts';
import { runFleetgate } from '../support/fleetgate.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';
import { waitUntil } from '../support/processes.ts';
import { createFixtureDirectory } from '../unit/check/support.ts';
import {
  createBinding,
  createConfigMap,
  createNamespace,
  createPolicy,
  createTemplate,
  createWork,
  formatRaw,
  createMustHave,
  createMustNotHave,
} from '../unit/fleet/changes.ts';
import { createAddOn, createPlacementBinding, EU, FLEET, createPruningPolicy, PROD } from '../unit/fleet/hub.ts';

const CUSTOM_PACK = `import { definePack, defineRule, forbidden, objectSubject } from 'fleetgate';
const kind = { group: '', versions: ['v1'], kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
const subject = objectSubject('map', [kind], { type: 'object' });
const keeps = (name) => defineRule({ id: 'acme/' + name, summary: 'Keep it.', subject, operations: ['DELETE'],
  check: (_map, at, { meta }) => (meta.name === name ? [forbidden(at.child('metadata', 'name'), 'keep it')] : []) });
export default definePack({ name: 'acme', rules: [keeps('guarded'), keeps('advised')] });`;

const [KEPT, BILLING] = [createConfigMap('shop/kept'), createNamespace('billing')];

describeE2e('losses that a change causes on clusters', () => {
  let cluster: GatedCluster;
  let plane: GatedCluster['plane'];
  let directory: string;
  const DRY_RUN = '--dry-run=server';
  const runKubectlInShop = (command: string) => plane.kubectl([...command.split(' '), '-n', 'shop']);

  beforeAll(async () => {
    directory = createFixtureDirectory({
      'keep.mjs': CUSTOM_PACK,
      'config.yaml': {
        modules: ['./keep.mjs'],
        rules: { 'fleet/losses': 'deny', 'acme/guarded': 'deny', 'acme/*': 'deny' },
      },
      'old/prod.yaml': PROD,
      'new/prod.yaml': EU,
      'work.yaml': createWork([KEPT]),
      'old-namespace/all.yaml': createNamespace('east'),
    });
    const flags = ['--config', join(directory, 'config.yaml')];
    cluster = await startGatedCluster({
      crds: ['ocm', 'governance', 'addons'],
      namespaces: ['shop', 'east', 'empty'],
      flags,
    });
    ({ plane } = cluster);
    await plane.apply([...FLEET, PROD, createPruningPolicy(), createPlacementBinding(), createAddOn('prod')]);
    await waitUntil('fleetgate to see the hub', async () =>
      (await runKubectlInShop(`delete placement prod ${DRY_RUN}`)).stderr.includes('add-on from 3'),
    );
  });
  afterAll(() => cluster?.stop());

  it('plans from the hub and from its snapshot, and changes nothing', async () => {
    const kinds = 'managedclusters,placements,policies,placementbindings,clustermanagementaddons';
    const getStoredObjects = () => plane.kubectlOk(['get', kinds, '-A', '-o=json']);
    const before = await getStoredObjects();
    const runCommand = (...args: string[]) => runFleetgate(args, { cwd: directory });
    const { status, stdout } = await runCommand('plan', 'new', '--old', 'old', '--kubeconfig', plane.kubeconfig);
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /^Placement shop\/prod: 3 -> 2 clusters \(-1: west\)\n {2}withdraws Policy .*prunes.*\n {2}uninstalls add-on/,
    );
    expect(await getStoredObjects()).toBe(before);
    expect((await runCommand('snapshot', 'saved', '--kubeconfig', plane.kubeconfig)).status).toBe(0);
    expect(await runCommand('plan', 'new', '--old', 'old', '--state', 'saved')).toMatchObject({ status: 0, stdout });
  });

  it('warns about a rule that the config does not name, and admits the write', async () => {
    const renamed = JSON.parse(JSON.stringify(createPruningPolicy()).replace('"till"', '"tills"'));
    const { status, stderr } = await plane.tryApply(renamed);
    expect(status).toBe(0);
    expect(stderr).toMatch(/^Warning: .*pruning deletes the Namespace "till".*\[fleet\/pruned-objects\]$/m);
  });

  it('warns about an object that leaves raw text', async () => {
    const createRaw = (...objects: object[]) =>
      createPolicy(
        [createTemplate(formatRaw(...objects.map((object) => createMustHave(object))), {}, 'raw')],
        {},
        'raw',
      );
    await plane.apply([createRaw(KEPT, BILLING)]);
    expect(await plane.tryApply(createRaw(KEPT))).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/raw: pruning deletes the Namespace "billing".*\[fleet\/pruned-objects\]$/m),
    });
  });

  it('denies a binding that brings mustnothave to clusters', async () => {
    await plane.apply([createPolicy([createTemplate([createMustNotHave(BILLING)])])]);
    await waitUntil(
      'fleetgate to see the Policy',
      async () =>
        (await plane.kubectl(['create', DRY_RUN, '-f-'], { input: JSON.stringify(createBinding()) })).status !== 0,
    );
    expect(await plane.tryApply(createBinding())).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/lets 1 Policy delete objects under mustnothave on 3 clusters.*\[fleet\/losses\]/),
    });
  });

  it("denies the removal of a ManifestWork's objects, which plan finds on the hub without --old", async () => {
    await plane.apply([createWork([KEPT, BILLING])]);
    expect(await plane.tryApply(createWork([KEPT]))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/this change deletes 1 object from 1 cluster.*\[fleet\/losses\]/),
    });
    expect((await plane.kubectl(['delete', 'manifestwork', 'web', '-n', 'east'])).stderr).toMatch(
      /deletes 2 objects.*\[fleet\/losses\]/,
    );
    const runPlan = (...args: string[]) =>
      runFleetgate(['plan', ...args, '--max-loss=0', '--kubeconfig', plane.kubeconfig], { cwd: directory });
    expect(await runPlan('work.yaml')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('deletes Namespace billing'),
    });
    expect((await runPlan('--old=old-namespace')).stdout).toContain('ManifestWork east/web: deleted');
  });

  it('denies the deletion of a Namespace that has placed Policies, until it is acknowledged', async () => {
    const deleteNamespace = (name: string, ...flags: string[]) =>
      plane.kubectl(['delete', 'namespace', name, '--wait=false', ...flags]);
    expect(await deleteNamespace('shop')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/this deletion takes 1 Policy .* and 1 add-on from 3 clusters.*\[fleet\/losses\]/),
    });
    expect(await deleteNamespace('empty')).toMatchObject({ status: 0, stderr: '' });
    await plane.kubectlOk(['annotate', 'namespace', 'shop', 'fleetgate.dev/acknowledge=fleet/losses']);
    expect(await deleteNamespace('shop', DRY_RUN)).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^Warning: .*\[fleet\/losses\]$/m),
    });
  });

  it('denies a loss until it is acknowledged, and then still warns', async () => {
    const denied = await plane.tryApply(EU);
    expect(denied.status).toBe(1);
    expect(denied.stderr).toMatch(/takes 1 Policy .* and 1 add-on from 1 cluster.*\[fleet\/losses\]/);
    const annotations = { 'fleetgate.dev/acknowledge': 'fleet/losses' };
    const admitted = await plane.tryApply({ ...EU, metadata: { ...EU.metadata, annotations } });
    expect(admitted).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^Warning: .*from 1 cluster.*\[fleet\/losses\]$/m),
    });
  });

  it('denies a deletion in the same way', async () => {
    const denied = await runKubectlInShop('delete placementbinding namespaces');
    expect(denied).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/this deletion takes 1 Policy.*\[fleet\/losses\]/),
    });
    await runKubectlInShop('annotate placementbinding namespaces fleetgate.dev/acknowledge=fleet/losses');
    expect((await runKubectlInShop('delete placementbinding namespaces')).status).toBe(0);
  });

  it('lets a custom rule deny a deletion only when the config names it', async () => {
    for (const name of ['guarded', 'advised']) await runKubectlInShop(`create configmap ${name}`);
    expect(await runKubectlInShop('delete configmap guarded')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('[acme/guarded]'),
    });
    expect(await runKubectlInShop('delete configmap advised')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('(allowed'),
    });
  });

  it('blocks no deletion while it is down', async () => {
    await cluster.fleetgate.kill();
    expect((await runKubectlInShop('delete configmap guarded')).status).toBe(0);
  });
});
