import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { KUBEFED } from '../../../src/kinds/kubefed.ts';
import { LAST_APPLIED } from '../../../src/kinds/last-applied.ts';
import { createExampleObject } from '../../../src/packs/shared/examples.ts';
import { createExamplePolicy } from '../../../src/packs/fleet/examples.ts';
import { runCli } from '../../support/cli.ts';
import { createFixtureDirectory, toYaml } from '../check/support.ts';
import { createObject } from './changes.ts';
import {
  createAddOn,
  createPlacementBinding,
  createCluster,
  createDecision,
  east,
  EU,
  FLEET,
  createInstalledAddOn,
  createPlacement,
  createPlacementRule,
  createPruningPolicy,
  PROD,
  createSelectorPlacement,
} from './hub.ts';

const HUB = [...FLEET, PROD, createPruningPolicy(), createPlacementBinding(), createAddOn('prod')];
type Contents = any[] | string;

function runPlan(files: { state?: Contents; old?: Contents; now?: Contents }, ...flags: string[]) {
  const texts = Object.entries(files).map(([name, contents]) => [
    `${name}/hub.yaml`,
    typeof contents === 'string' ? contents : toYaml(...contents),
  ]);
  const args = Object.keys(files).flatMap((name) => (name === 'now' ? name : [`--${name}`, name]));
  return runCli(['plan', ...args, ...flags], { cwd: createFixtureDirectory(Object.fromEntries(texts)) });
}
const getPlanItems = async (...args: Parameters<typeof runPlan>) =>
  JSON.parse((await runPlan(...args, '-o', 'json')).stdout).placements;

test('lists the objects that a Placement withdraws, and fails above --max-loss', async () => {
  const files = { state: HUB, old: [PROD], now: [EU] };
  const [over, within] = await Promise.all([runPlan(files, '--max-loss=0'), runPlan(files, '--max-loss=1')]);
  expect([over.status, within.status]).toEqual([1, 0]);
  expect(over.stdout).toBe(`Placement shop/prod: 3 -> 2 clusters (-1: west)
  withdraws Policy shop/namespaces (enforce; prunes every object that it names)
  uninstalls add-on observability

1 of 1 placement changed: 1 cluster loses something, and no cluster gains anything.
`);
});

test('deletes what is only in --old, and follows a binding', async () => {
  const { stdout } = await runPlan({ state: HUB, old: [PROD, createPlacementBinding()], now: [PROD] });
  expect(stdout).toMatch(/3 -> 3 clusters\n {2}withdraws Policy .* from 3 clusters: east, north, west\n\n/);
});

test("keeps the hub's labels, and removes those of the old file or of the last apply", async () => {
  const createManifest = (labels: object) => ({ ...east, metadata: { name: 'east', labels } });
  expect(
    await getPlanItems({ state: HUB, old: [createManifest({ region: 'eu' })], now: [createManifest({})] }),
  ).toEqual([]);
  const stored = {
    ...east,
    metadata: { ...east.metadata, annotations: { [LAST_APPLIED]: JSON.stringify(createManifest({ env: 'prod' })) } },
  };
  expect(await getPlanItems({ state: [...HUB, stored], now: [createManifest({})] })).toMatchObject([
    { after: ['north', 'west'] },
  ]);
});

test('takes "before" from the decisions, and reports tied clusters as maybe', async () => {
  const two = createPlacement({ env: 'prod' }, { numberOfClusters: 2 });
  const state = [...HUB, two, createDecision('east', 'west')];
  expect(await getPlanItems({ state, now: [two] })).toEqual([]);
  expect(await getPlanItems({ state, now: [createPlacement({ env: 'prod' }, { numberOfClusters: 1 })] })).toMatchObject(
    [
      {
        before: ['east', 'west'],
        after: [],
        maybe: ['east', 'north', 'west'],
        carries: [{ mayLose: ['east', 'west'] }, {}],
      },
    ],
  );
});

test('scores clusters as the prioritizers do', async () => {
  const createSizedCluster = (name: string, cpu: string) =>
    createCluster(name, {}, {}, { allocatable: { cpu }, capacity: { cpu } });
  const configurations = [{ scoreCoordinate: { builtIn: 'ResourceAllocatableCPU' }, weight: -1 }];
  const smallest = createPlacement({}, { numberOfClusters: 1, prioritizerPolicy: { mode: 'Exact', configurations } });
  const rule = createPlacementRule({ clusterReplicas: 1, resourceHint: { type: 'cpu', order: 'desc' } });
  const state = [
    ...FLEET,
    createSizedCluster('east', '8'),
    createSizedCluster('north', '500m'),
    createSizedCluster('west', '16'),
    smallest,
    rule,
  ];
  expect(await getPlanItems({ state }, '--all')).toMatchObject([
    { after: ['north'], maybe: [] },
    { after: ['west'], maybe: [] },
  ]);
});

test('uninstalls a manual add-on that is given to a Placement which does not exist', async () => {
  const { stdout } = await runPlan({
    state: [...FLEET, createAddOn(), createInstalledAddOn('east')],
    now: [createAddOn('prd')],
  });
  expect(stdout).toContain('1 -> 0 clusters (-1: east)\n  uninstalls add-on observability');
});

test('names a file that it cannot apply, and deletes nothing for it', async () => {
  const { status, stdout } = await runPlan(
    { state: HUB, old: [PROD], now: [createPlacement({ env: '${ENV}' })] },
    '--max-loss=9',
  );
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^Incomplete plan.*\nThis plan is incomplete.*\n {2}now\/hub.yaml: a Placement has placeholders/,
  );
});

test('deletes nothing for a mistyped kind', async () => {
  const { stdout } = await runPlan({ state: HUB, old: [PROD], now: [{ ...PROD, kind: 'placement' }] });
  expect(stdout).toMatch(/^Incomplete plan.*\nThis plan is incomplete/);
});

test('plans from the files alone, where claims are not known', async () => {
  const byClaim = createSelectorPlacement({
    claimSelector: { matchExpressions: [{ key: 'platform', operator: 'Exists' }] },
  });
  const { stdout } = await runPlan({ now: [...FLEET, byClaim] });
  expect(stdout).toMatch(/3 maybe: east, north, west[^]*from the files alone/);
});

test('reports why a cluster is not selected', async () => {
  const tainted = createCluster(
    'west',
    { env: 'prod', region: 'us' },
    { taints: [{ key: 'repair', effect: 'NoSelect' }] },
  );
  const { stdout } = await runPlan(
    { state: [...HUB, tainted, createPlacement({ region: 'eu' }, {}, 'eu')] },
    '--cluster=west',
  );
  expect(stdout).toContain('shop/eu leaves out west: its label "region" is "us", not "eu"');
  expect(stdout).toContain(
    'shop/prod leaves out west: it has the taint "repair" (NoSelect), which is not tolerated\n  delivers add-on',
  );
  expect(await runPlan({ state: HUB }, '--cluster=wst')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"west"'),
  });
});

test("narrows a federated object by its namespace's placement", async () => {
  const member = createExampleObject(KUBEFED.cluster, { name: 'east', namespace: 'kubefed' }, {});
  const createFederatedNamespace = (placement: object) =>
    createExampleObject(KUBEFED.federatedNamespace, { name: 'shop', namespace: 'shop' }, { placement });
  const all = createFederatedNamespace({ clusterSelector: {} });
  const { stdout } = await runPlan({
    state: [member, all, { ...all, kind: 'FederatedSecret' }],
    now: [createFederatedNamespace({ clusters: [] })],
  });
  expect(stdout).toMatch(
    /deletes Namespace shop \(with all that is in it\)\nFederatedSecret .*\n {2}deletes Secret shop\/shop/,
  );
});

test("escapes Markdown and terminal control codes in users' text", async () => {
  const files = { state: HUB, now: [createPlacement({}, {}, '@all `![x](y)\u001b[2J\n# z')] };
  expect((await runPlan(files, '-o', 'markdown')).stdout).toContain('`` shop/@all `![x](y)\\u001b[2J\\u000a# z ``');
  expect((await runPlan(files)).stdout).toContain('\\u001b[2J\\u000a# z: 0 -> 3 clusters, created');
});

test('fails --max-loss if the files contain no cluster', async () => {
  const { status, stderr } = await runPlan(
    { old: [PROD, createPruningPolicy(), createPlacementBinding()], now: [EU] },
    '--max-loss=5',
  );
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('the files contain no cluster') });
});

test('reports that deletions require --old', async () => {
  expect((await runPlan({ state: HUB, now: [PROD] })).stdout).toContain('Give --old to see what is deleted');
  expect((await runPlan({ state: HUB })).stdout).not.toContain('--old');
});

test('names a mistyped field, and shows what happens without it', async () => {
  const state = [...HUB, EU];
  const { stdout } = await runPlan({
    state,
    old: [EU],
    now: [createSelectorPlacement({ labelSelector: { matchLabel: { region: 'eu' } } })],
  });
  expect(stdout).toMatch(/2 -> 3 clusters[^]*The hub may reject these files.*\n {2}now\/hub.yaml: .*"matchLabels"/);
});

describe('an edited Policy', () => {
  const informing = createPruningPolicy({ remediationAction: 'inform' });
  const forbidding = JSON.parse(JSON.stringify(createPruningPolicy()).replace('musthave', 'mustnothave'));

  test.each([
    ['a renamed object', createExamplePolicy('tills'), 'which the Policy no longer names'],
    ['mustnothave', forbidding, 'which is under mustnothave, wherever it matches'],
  ])('is a loss through %s', async (_, now, cause) => {
    for (const old of [{}, { old: [createPruningPolicy()] }]) {
      const { status, stdout } = await runPlan({ state: HUB, ...old, now: [now] }, '--max-loss=2');
      expect(status).toBe(1);
      expect(stdout).toContain(`on 3 clusters: east, north, west\n  that deletes Namespace till, ${cause}\n`);
    }
  });

  test('is an update, and no loss, when it starts to enforce or names more', async () => {
    const enforced = await runPlan({ state: [...HUB, informing], now: [createPruningPolicy()] }, '--max-loss=0');
    expect(enforced).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('shop/namespaces (inform -> enforce;'),
    });
    expect(await getPlanItems({ state: HUB, now: [createExamplePolicy('till', 'stock')] })).toMatchObject([
      { carries: [{}, { update: { clusters: ['east', 'north', 'west'], deletes: [] } }] },
    ]);
    expect(await getPlanItems({ state: HUB, now: [createPruningPolicy(), createPlacementBinding()] })).toEqual([]);
  });

  test('is updated only where a new binding enforces it', async () => {
    const override = { subFilter: 'restricted', bindingOverrides: { remediationAction: 'enforce' } };
    const now = [createPlacement({ region: 'us' }, {}, 'us'), createPlacementBinding('us', override, 'canary')];
    expect((await runPlan({ state: [...HUB, informing], now })).stdout).toMatch(
      /inform -> enforce.* on 1 cluster: west\n/,
    );
  });
});

describe('an entry of a kustomization', () => {
  function planListing(old: string, now: string) {
    const createTree = (root: string, entries: string) => ({
      [`${root}/kustomization.yaml`]: `resources: [${entries}]`,
      [`${root}/policy.yaml`]: toYaml(createPruningPolicy()),
      [`${root}/binding.yaml`]: toYaml(createPlacementBinding()),
      [`${root}/placements/kustomization.yaml`]: 'resources: [prod.yaml]',
      [`${root}/placements/prod.yaml`]: toYaml(PROD),
    });
    const cwd = createFixtureDirectory({
      ...createTree('main/hub', old),
      ...createTree('hub', now),
      'state.yaml': toYaml(...FLEET),
    });
    return runCli(['plan', 'hub', 'state.yaml', '--old=main/hub', '--old=state.yaml', '--max-loss=0'], { cwd });
  }
  const ALL = 'policy.yaml, binding.yaml, placements';

  test.each(['policy.yaml, placements', 'policy.yaml, binding.yaml'])(
    'counts, although its file stays: %s',
    async (fewer) => {
      const [removed, added] = await Promise.all([planListing(ALL, fewer), planListing(fewer, ALL)]);
      expect(removed).toMatchObject({ status: 1, stdout: expect.stringContaining('withdraws Policy shop/namespaces') });
      expect(added).toMatchObject({ status: 0, stdout: expect.stringContaining('applies Policy shop/namespaces') });
    },
  );

  test.each([
    [ALL.replace('binding', 'bindng'), 'it lists "bindng.yaml", which does not exist'],
    [`${ALL}, https://git.example.test/base`, 'resources[3] is a URL'],
  ])('makes the plan incomplete when it is new and cannot be read: %s', async (entries, reason) => {
    const { status, stdout } = await planListing(ALL, entries);
    expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringMatching(/^Incomplete plan/) });
    expect(stdout).toContain(`hub/kustomization.yaml: ${reason}`);
    expect((await planListing(entries, entries)).status).toBe(0);
  });
});

test('evaluates CEL on every annotation value that is not withheld', async () => {
  const annotated = { ...east, metadata: { ...east.metadata, annotations: { token: 'r7', rack: '(withheld)' } } };
  const createAnnotationPlacement = (key: string) =>
    createSelectorPlacement(
      { celSelector: { celExpressions: [`managedCluster.metadata.annotations["${key}"].startsWith("r")`] } },
      {},
      key,
    );
  expect(
    await getPlanItems(
      { state: [...FLEET, annotated, createAnnotationPlacement('rack'), createAnnotationPlacement('token')] },
      '--all',
    ),
  ).toMatchObject([
    { after: [], maybe: ['east'] },
    { after: ['east'], maybe: [] },
  ]);
});

test('marks the plan of an overlay incomplete when its base is outside the given paths', async () => {
  const cwd = createFixtureDirectory({
    'base/kustomization.yaml': 'resources: [prod.yaml]',
    'base/prod.yaml': toYaml(EU),
    'overlay/kustomization.yaml': 'resources: [../base]',
    'state.yaml': toYaml(...HUB),
  });
  const planPaths = async (...paths: string[]) =>
    (await runCli(['plan', ...paths, '--state=state.yaml'], { cwd })).stdout;
  expect(await planPaths('overlay')).toMatch(
    /is incomplete.*\n {2}overlay\/kustomization.yaml: it includes files from outside/,
  );
  expect(await planPaths('overlay', 'base')).toMatch(/^Placement shop\/prod: 3 -> 2 clusters(?![^]*incomplete)/);
});

test('does not treat a FederatedTypeConfig as a mistyped federated object', async () => {
  const { stdout } = await runCli(['plan', 'examples/state.yaml', '-o', 'json']);
  expect(JSON.parse(stdout).summary).toMatchObject({ incomplete: [], faults: [] });
});

describe('a file that is not read as plain objects', () => {
  const application = createObject('argoproj.io/v1alpha1', 'Application', 'shop/web', {
    spec: { source: { helm: { valueFiles: ['values.yaml'] } } },
  });
  const chart = { 'Chart.yaml': 'name: hub', 'templates/app.yaml': '{{ include "app" . }}' };

  /** Writes `shared` to both trees, and the old and the new text to `path`. */
  function planTrees(shared: Record<string, string>, path: string, oldText: string, newText: string) {
    const createTree = (root: string, text: string) =>
      Object.entries({ ...shared, [path]: text }).map(([file, content]) => [`${root}/${file}`, content]);
    const cwd = createFixtureDirectory(
      Object.fromEntries([
        ...createTree('old', oldText),
        ...createTree('new', newText),
        ['state.yaml', toYaml(...HUB)],
      ]),
    );
    return runCli(['plan', 'new', '--old=old', '--state=state.yaml', '--max-loss=0'], { cwd });
  }

  test.each<[string, Record<string, string>, string, string, string, string]>([
    [
      'a resource with no extension',
      { 'kustomization.yaml': 'resources: [prod]' },
      'prod',
      toYaml(PROD),
      toYaml(EU),
      '3 -> 2 clusters',
    ],
    ["a chart's helper", chart, 'templates/_helpers.tpl', 'a', 'b', 'its chart has changed'],
    ['an unchanged chart', chart, 'templates/_helpers.tpl', 'a', 'a', ''],
    [
      "an Application's values",
      { 'app.yaml': toYaml(application) },
      'values.yaml',
      'a: 1',
      'a: 2',
      'may be a values file',
    ],
    ['a CI workflow', { 'app.yaml': toYaml(application) }, '.github/ci.yaml', 'a: 1', 'a: 2', ''],
    [
      "a kustomization's helmCharts",
      {},
      'kustomization.yaml',
      'helmCharts: [{version: 1}]',
      'helmCharts: [{version: 2}]',
      'its helmCharts has changed',
    ],
    ['--old with no manifests', {}, 'prod.yaml', 'moved: true', toYaml(PROD), '--old has no manifests'],
  ])('%s', async (_, shared, path, oldText, newText, expected) => {
    const { status, stdout } = await planTrees(shared, path, oldText, newText);
    expect({ status, stdout }).toEqual({ status: expected ? 1 : 0, stdout: expect.stringContaining(expected) });
  });

  test("a chart's helper behind a symbolic link", async () => {
    const cwd = createFixtureDirectory({
      'old/chart/Chart.yaml': 'name: hub',
      'old/helpers.tpl': 'a',
      'new/chart/Chart.yaml': 'name: hub',
      'new/helpers.tpl': 'b',
    });
    for (const root of ['old', 'new']) symlinkSync('../helpers.tpl', join(cwd, root, 'chart/_helpers.tpl'));
    const { status, stdout } = await runCli(['plan', 'new', '--old=old', '--max-loss=0'], { cwd });
    expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining('its chart has changed') });
  });
});

test('check --state keeps the labels that controllers wrote on a cluster, as plan does', async () => {
  const stored = [
    ...HUB,
    createCluster('east', { env: 'prod', vendor: 'OpenShift' }),
    createPlacement({ vendor: 'OpenShift' }, {}, 'vendor'),
    createPlacementBinding('vendor', {}, 'vendor'),
  ];
  const createManifest = (labels: object) => ({ ...east, metadata: { name: 'east', labels } });
  const cwd = createFixtureDirectory({
    'state.yaml': toYaml(...stored),
    'old.yaml': toYaml(
      createManifest({ env: 'prod', vendor: 'OpenShift' }),
      createPlacement({ vendor: 'OpenShift' }, {}, 'vendor'),
    ),
    'kept.yaml': toYaml(
      createManifest({ rack: 'r7' }),
      createPlacement({ vendor: 'OpenShift', rack: 'r7' }, {}, 'vendor'),
    ),
    'dropped.yaml': toYaml(createManifest({ rack: 'r7' })),
  });
  const listRules = async (...args: string[]) =>
    JSON.parse((await runCli(['check', ...args, '--state=state.yaml', '-o=json'], { cwd })).stdout).findings.map(
      ({ rule }: any) => rule,
    );
  expect(await listRules('kept.yaml')).toEqual([]);
  // The old file shows that `vendor` is removed, so no cluster is left with the label that the Placement selects.
  expect(await listRules('kept.yaml', '--old=old.yaml')).toContain('fleet/selector-labels');
  expect(await listRules('dropped.yaml', '--old=old.yaml')).toEqual(['fleet/losses']);
});
