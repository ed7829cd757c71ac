import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import type { Resource } from '../../../src/core/cluster.ts';
import { getListAt, stringAt, valueAt } from '../../../src/core/json.ts';
import { matchesKind } from '../../../src/core/kind.ts';
import { metaOf, getGroupVersionKind } from '../../../src/core/object.ts';
import { getRuleResources } from '../../../src/core/pack.ts';
import { UNKNOWN } from '../../../src/lang/cel/values.ts';
import { clusters } from '../../../src/fleet/resources.ts';
import { NAMESPACE, SECRET } from '../../../src/kinds/kubernetes.ts';
import { CLUSTER, WORK } from '../../../src/kinds/ocm.ts';
import { POLICY } from '../../../src/kinds/policy.ts';
import { defineSecretResource } from '../../../src/packs/kubefed/secrets.ts';
import { createExamplePlacement } from '../../../src/packs/ocm/examples.ts';
import { SavedAnnotations } from '../../../src/commands/snapshot/annotations.ts';
import { sanitizeValue } from '../../../src/commands/snapshot/redact.ts';
import { writeSnapshot } from '../../../src/commands/snapshot/directory.ts';
import { serializeSnapshotFile } from '../../../src/commands/snapshot/format.ts';
import { ResourceRecorder } from '../../../src/commands/snapshot/recorder.ts';
import { SavedState } from '../../../src/commands/snapshot/saved-state.ts';
import { createTempDirectory } from '../../support/processes.ts';
import { runCheck, createFixtureDirectory } from '../check/support.ts';
import { loadObjectPacks } from '../../support/object-packs.ts';

const FIXTURE = join(process.cwd(), 'test/fixtures/snapshot-v1');
const packs = await loadObjectPacks();

function saveSnapshot(resource: Resource, objects: readonly any[], ...others: Resource[]) {
  const recorder = new ResourceRecorder([resource, ...others]);
  for (const object of objects) recorder.add(object);
  const { group, kind, onlyIn, copyLabel } = resource;
  const text = serializeSnapshotFile({ group, resourceKind: kind, onlyIn, copyLabel, ...recorder.getResult() });
  const directory = join(createTempDirectory(), 'hub');
  writeSnapshot(directory, new Map([['resources/a.json', text]]));
  const state = new SavedState(directory);
  return {
    text,
    recorder,
    store: (queriedResource = resource) => state.getStore(queriedResource, queriedResource.onlyIn),
  };
}

const createResource = (keep: (object: any) => object, kind = CLUSTER as object) => ({ ...kind, keep }) as Resource;
const createCluster = (name: string, extraFields = {}, metadata = {}) => ({
  apiVersion: `${CLUSTER.group}/v1`,
  kind: 'ManagedCluster',
  metadata: { name, resourceVersion: '17', labels: { env: 'prod' }, annotations: { owner: 'ann' }, ...metadata },
  ...extraFields,
});

test.each(packs.flatMap(({ rules }) => rules).filter(({ examples }) => examples!.failing.state?.length))(
  '$id gets the same items from a snapshot as from the original objects',
  (rule) => {
    const { failing, passing } = rule.examples!;
    for (const state of [failing.state!, passing.state ?? []]) {
      for (const resource of getRuleResources(rule)) {
        const members = state.filter((object) =>
          matchesKind(resource, getGroupVersionKind(object).group, getGroupVersionKind(object).kind),
        );
        const store = saveSnapshot(resource, members).store();
        expect(store.incomplete).toBeUndefined();
        expect(new Set(store.list())).toEqual(new Set(new StaticState(state).getStore(resource).list()));
      }
    }
  },
);

test('saves only the fields that are read, independent of object and key order', () => {
  const resource = createResource((object) => ({ env: metaOf(object).labels.env }));
  const { text } = saveSnapshot(resource, [createCluster('b', { spec: { a: 1 } }), createCluster('a')]);
  const metadata = { annotations: {}, labels: { env: 'prod' } };
  expect(JSON.parse(text).objects).toEqual(['a', 'b'].map((name) => ({ metadata: { ...metadata, name } })));
  const reversed = { metadata: Object.fromEntries(Object.entries(createCluster('b').metadata).reverse()) };
  expect(saveSnapshot(resource, [createCluster('a', {}, { resourceVersion: '18' }), reversed]).text).toBe(text);
});

test('preserves keys that resemble field path syntax or Object.prototype members', () => {
  const spec = JSON.parse('{"*": 1, "[]": {"a/b": 2}, "__proto__": {"constructor": 3}, "list": [[{"a": null}]]}');
  const whole = createResource((object) => ({ spec: object.spec }));
  expect(
    saveSnapshot(whole, [createCluster('a', { spec })])
      .store()
      .get('a'),
  ).toMatchObject({ spec });
  const star = saveSnapshot(
    createResource((object) => ({ star: object.spec['*'] })),
    [createCluster('a', { spec })],
  );
  expect(star.store(whole).incomplete).toBeDefined();
});

describe('a later release', () => {
  const objects = [
    createCluster('a', { spec: { on: true, size: 1, taints: [{ key: 'k' }] } }),
    createCluster('b', { spec: { size: 2 } }),
  ];
  const { store } = saveSnapshot(
    createResource(({ spec }) => ({
      size: spec.on && spec.size,
      keys: getListAt(spec, 'taints').map((taint) => stringAt(taint, 'key')),
    })),
    objects,
  );

  test.each<[string, (object: any) => object]>([
    ['a field', ({ status }) => ({ status })],
    ['whether a field is there', (object) => ({ has: 'status' in object })],
    ['a field of an item of a list', ({ spec }) => ({ effect: valueAt(spec, 'taints', 0, 'effect') })],
    ['a label', (object) => ({ env: metaOf(object).labels.env })],
    ['all annotations', (object) => ({ all: metaOf(object).annotations })],
    ['the keys of a map', ({ spec }) => ({ count: Object.keys(spec).length })],
    ['a field that was read only in other objects', ({ spec }) => ({ size: spec.size })],
  ])('that reads %s finds it unknown', (_name, keep) => {
    expect(store(createResource(keep)).incomplete?.message).toMatch(
      /^the field "\w+" of managedclusters.* was not saved/,
    );
  });

  test('gets only the objects in which every field that it reads was saved', () => {
    expect(store(createResource(({ spec }) => ({ size: spec.size }))).list()).toMatchObject([{ name: 'a', size: 1 }]);
  });

  test('that reads the same fields differently gets a complete result', () => {
    const later = store(createResource(({ spec }) => ({ off: spec.on === undefined })));
    expect(later.incomplete).toBeUndefined();
    expect(later.list()).toMatchObject([{ off: false }, { off: true }]);
  });

  test.each([NAMESPACE, { ...CLUSTER, copyLabel: 'copy' }, { ...CLUSTER, onlyIn: 'a' }])(
    'that reads other objects finds them unknown: %#',
    (kind) => expect(store(createResource(() => ({}), kind)).incomplete?.message).toContain('does not cover'),
  );
});

describe('even if a rule reads it, a snapshot contains no', () => {
  const createWholeObjectResource = (kind: object) => createResource((object) => object, kind);
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'a', namespace: 'fed', annotations: { copy: 'hunter2' } },
    data: { token: 'hunter2' },
  };
  const createPolicyTemplate = (spec: object) => ({
    objectDefinition: { apiVersion: `${POLICY.group}/v1`, kind: 'ConfigurationPolicy', metadata: {}, spec },
  });
  const createPolicy = (spec: object) => ({
    kind: 'Policy',
    spec: { 'policy-templates': [createPolicyTemplate(spec)] },
  });

  test.each<[string, object, object]>([
    ["Secret's value", SECRET, secret],
    ['manifest', WORK, { spec: { workload: { manifests: [{ kind: 'ConfigMap', data: { hunter2: 1 } }] } } }],
    ["policy's object", POLICY, createPolicy({ 'object-templates': [{ objectDefinition: { spec: 'hunter2' } }] })],
    ["policy's text", POLICY, createPolicy({ 'object-templates-raw': 'hunter2' })],
    ['federated template', WORK, { kind: 'FederatedSecret', spec: { template: { data: { a: 'hunter2' } } } }],
    ['resource version', CLUSTER, { metadata: { resourceVersion: 'hunter2' } }],
    ['timestamp', CLUSTER, { status: { conditions: [{ lastTransitionTime: 'hunter2' }] } }],
  ])('%s, and that rule is skipped', (_name, kind, object) => {
    const { text, recorder, store } = saveSnapshot(createWholeObjectResource(kind), [object]);
    expect(text).not.toContain('hunter2');
    expect(recorder.needsWithheld).toBe(true);
    expect(store().incomplete?.message).toContain('withholds');
  });

  test("Secret's value, but records that the value exists", () => {
    const long = createResource(({ data }) => ({ isLong: data.token.length > 8 }), { ...SECRET, onlyIn: 'fed' });
    const { text, store } = saveSnapshot(defineSecretResource('fed'), [secret], long);
    expect(text).not.toContain('hunter2');
    expect(store().list()).toMatchObject([{ keys: ['token'], hasToken: true }]);
    expect(store(long).list()).toEqual([]);
    expect(store(long).incomplete).toBeDefined();
  });

  test('deletion timestamp, but records that the object is being deleted', () => {
    const { text, store } = saveSnapshot(
      createResource(() => ({})),
      [createCluster('a', {}, { deletionTimestamp: '2027-01-01T00:00:00Z' })],
    );
    expect(text).not.toContain('2027');
    expect(store().get('a')).toMatchObject({ deleting: true });
  });

  test('last-applied annotation, and reports it as unknown, not absent', () => {
    const key = 'kubectl.kubernetes.io/last-applied-configuration';
    const all = createResource((object) => ({
      owner: metaOf(object).annotations.owner,
      annotations: metaOf(object).annotations,
    }));
    const { text, store } = saveSnapshot(all, [
      createCluster('a', {}, { annotations: { [key]: 'hunter2', owner: 'ann' } }),
    ]);
    expect(text).not.toMatch(/hunter2|last-applied/);
    expect(store().get('a')).toMatchObject({ annotations: { owner: 'ann' } });
    expect(store(createResource((object) => ({ applied: metaOf(object).annotations[key] }))).incomplete).toBeDefined();
  });

  test.each([
    ['https://ann:hunter2@host:6443/a', 'https://***:***@host:6443/a'],
    ['https://ann:hun/t@er2@host', 'https://***:***@host'],
    ['see https://hunter2@host/a and "http://host?key=hunter2"', 'see https://***@host/a and "http://host?***"'],
    ['https://host/#token=hunter2', 'https://host/#***'],
    ['https://host/docs#top', 'https://host/docs#top'],
    ['docker://host:5000/image@sha256:ab', 'docker://host:5000/image@sha256:ab'],
  ])('credential in %s', (text, saved) => expect(sanitizeValue({ list: [text] })).toEqual({ list: [saved] }));
});

describe('format version 1', () => {
  test('remains readable', () => {
    const state = new SavedState(FIXTURE);
    const labeled = state.getStore(createResource((object) => ({ labels: metaOf(object).labels })));
    expect(labeled.incomplete).toBeUndefined();
    expect(labeled.list()).toMatchObject([{ name: 'ams-1', labels: { env: 'prod' } }]);
    const secrets = createResource(({ data }) => ({ hasToken: data.token !== '' }), { ...SECRET, onlyIn: 'fed' });
    expect(state.getStore(secrets, 'fed').list()).toMatchObject([{ name: 'member', hasToken: true }]);
  });

  test('is usable by check, which skips what the snapshot does not cover', async () => {
    const createBinding = (name: string) => ({
      apiVersion: `${CLUSTER.group}/v1beta2`,
      kind: 'ManagedClusterSetBinding',
      metadata: { name, namespace: 'apps' },
      spec: { clusterSet: name },
    });
    const placement = createExamplePlacement({ clusterSets: ['asia'] });
    const files = { 'a.yaml': createBinding('europe'), 'b.yaml': createBinding('europa'), 'c.yaml': placement };
    const { findings, skipped } = await runCheck(files, ['.', '--state', FIXTURE]);
    expect(findings).toMatchObject([{ file: 'b.yaml', message: expect.stringContaining('"europe"') }]);
    expect(JSON.stringify(skipped)).toContain('the snapshot does not cover managedclustersetbindings');

    const extraStateDirectory = createFixtureDirectory({
      'a.yaml': { ...createBinding('europa'), kind: 'ManagedClusterSet', spec: {} },
    });
    expect((await runCheck(files, ['.', '--state', FIXTURE, '--state', extraStateDirectory])).findings).toEqual([]);
  });
});

describe("a cluster's annotations", () => {
  const annotations = { 'bmc-pass': 'hunter2', ci: 'ghp_short', rack: 'r7', 'acme.dev/zone': 'z1' };
  const east = createCluster('east', {}, { annotations });
  const createSelector = (expression: string) =>
    createExamplePlacement({
      predicates: [{ requiredClusterSelector: { celSelector: { celExpressions: [expression] } } }],
    });
  const createTemplate = (text: string) => ({
    apiVersion: `${POLICY.group}/v1`,
    kind: 'Policy',
    spec: { any: [text] },
  });
  const lookup = '(lookup "cluster.open-cluster-management.io/v1" "ManagedCluster" "" .ManagedClusterName)';

  test('are unknown unless something reads them, and the cluster is still usable', () => {
    const { text, recorder, store } = saveSnapshot(clusters, [east]);
    expect(text).not.toMatch(/hunter2|ghp_|r7|z1/);
    expect([recorder.needsWithheld, store().incomplete]).toEqual([false, undefined]);
    expect(store().get('east')).toMatchObject({ annotations: { 'bmc-pass': UNKNOWN, ci: UNKNOWN, rack: UNKNOWN } });
  });

  test('are saved if a selector reads them by key, and are otherwise withheld', () => {
    const saved = new SavedAnnotations();
    saved.addReferencedKeys(createSelector('managedCluster.metadata.annotations.rack == "r7"'));
    const recorder = new ResourceRecorder([clusters], false, saved);
    recorder.add(east);
    expect(recorder.needsWithheld).toBe(false);
    expect(metaOf(recorder.getResult().objects[0]).annotations).toEqual({
      'bmc-pass': '(withheld)',
      ci: '(withheld)',
      rack: 'r7',
      'acme.dev/zone': '(withheld)',
    });
  });

  test('are saved for the rule that reads them by key, and are unknown to a later rule', () => {
    const readRack = createResource((object) => ({ rack: metaOf(object).annotations.rack }));
    const { text, store } = saveSnapshot(readRack, [east], clusters);
    expect(text).not.toMatch(/hunter2|ghp_|z1/);
    expect(store().get('east')).toMatchObject({ rack: 'r7' });
    const later = store(createResource((object) => ({ ci: metaOf(object).annotations.ci })));
    expect(later.incomplete?.message).toContain('withholds the value of the field "ci"');
  });

  test('are not saved for a rule that reads all of them', () => {
    const { text, recorder, store } = saveSnapshot(
      createResource((object) => ({ annotations: metaOf(object).annotations })),
      [east],
    );
    expect(text).not.toMatch(/hunter2|ghp_/);
    expect(recorder.needsWithheld).toBe(true);
    expect(store().incomplete).toBeDefined();
  });

  test.each<[string, string[], any, string[]]>([
    ['a configured key', ['rack'], {}, ['rack']],
    ['a configured prefix', ['acme.dev/*'], {}, ['acme.dev/zone']],
    ['a CEL field', [], createSelector('managedCluster.metadata.annotations.rack == "ci"'), ['rack']],
    [
      'a CEL index',
      [],
      createSelector("managedCluster.metadata.annotations['acme.dev/zone'] == 'ci'"),
      ['acme.dev/zone'],
    ],
    ['an optional CEL index', [], createSelector('managedCluster.metadata.annotations[?"rack"].hasValue()'), ['rack']],
    ['a CEL label', [], createSelector('managedCluster.metadata.labels["ci"] == "a"'), []],
    ['a template field', [], createTemplate(`{{hub ${lookup}.metadata.annotations.rack hub}}`), ['rack']],
    [
      'a template index',
      [],
      createTemplate(`{{hub index ${lookup}.metadata.annotations "acme.dev/zone" hub}}`),
      ['acme.dev/zone'],
    ],
    ['a template dig', [], createTemplate(`{{hub dig "metadata" "annotations" "rack" "ci" ${lookup} hub}}`), ['rack']],
    ["another kind's annotation", [], createTemplate('{{ (lookup "v1" "Node" "" "a").metadata.annotations.ci }}'), []],
  ])('%s', (_name, configuredKeys, reader, expectedKeys) => {
    const saved = new SavedAnnotations(configuredKeys);
    saved.addReferencedKeys(reader);
    const result = metaOf(saved.withholdUnreadValues(east, [clusters])).annotations;
    expect(Object.keys(result).filter((key) => result[key] !== '(withheld)')).toEqual(expectedKeys);
  });
});
