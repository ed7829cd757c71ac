import { describe, expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { toCacheItem } from '../../../src/core/cluster.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { getRuleResources } from '../../../src/core/pack.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { KUBEFED } from '../../../src/kinds/kubefed.ts';
import { createExampleObject } from '../../../src/packs/shared/examples.ts';
import { clusterNamespaces } from '../../../src/packs/fleet/cluster-namespaces.ts';
import { destroyedClusters } from '../../../src/packs/fleet/destroyed-clusters.ts';
import { createExamplePolicy } from '../../../src/packs/fleet/examples.ts';
import { federatedNamespaces } from '../../../src/packs/fleet/federated-namespaces.ts';
import { losses } from '../../../src/packs/fleet/losses.ts';
import { prunedObjects } from '../../../src/packs/fleet/pruned-objects.ts';
import { selectorLabels } from '../../../src/packs/fleet/selector-labels.ts';
import { unreachableClusters } from '../../../src/packs/fleet/unreachable-clusters.ts';
import { testRule } from '../../../src/testing.ts';
import {
  createBinding,
  createConfigMap,
  createNamespace,
  createObject,
  createOperatorTemplate,
  createPolicy,
  createReplicaSet,
  createTemplate,
  createWork,
  createDependency,
  formatRaw,
  createMustHave,
  createMustNotHave,
} from './changes.ts';
import {
  createAddOn,
  createPlacementBinding,
  createCluster,
  east,
  EU,
  FLEET,
  createGitOpsCluster,
  createInstalledAddOn,
  createPlacement,
  createPlacementRule,
  createPruningPolicy,
  createPolicySet,
  PROD,
  createEmptyReplicaSet,
  createSelectorPlacement,
  set,
  setBinding,
  setSubject,
} from './hub.ts';

const LOSSES_PACK = { name: 'fleet', rules: [losses, clusterNamespaces] };

async function getMessages(rule: any, oldObject: any, object: any, state: any[] = []) {
  const { findings, skipped } = await testRule(rule === losses ? LOSSES_PACK : rule, {
    oldObject,
    object,
    state: [...state, ...(oldObject ? [oldObject] : [])],
  });
  expect(skipped).toEqual([]);
  return findings.map(({ field, message }) => `${field}: ${message}`).join('\n');
}
const expectMessage = (text: string, expected: string) =>
  expected ? expect(text).toContain(expected) : expect(text).toBe('');

describe('fleet/losses', () => {
  const POLICY = '1 Policy (1 enforced, 1 with pruning)';
  const placed = [...FLEET, PROD, createPruningPolicy(), createPlacementBinding()];
  const createTaintedCluster = (effect: string) => ({ ...east, spec: { taints: [{ key: 'repair', effect }] } });
  const createEnvironmentRule = (env: string) => createPlacementRule({ clusterSelector: { matchLabels: { env } } });
  const createLimitedPlacement = (numberOfClusters: number) => createPlacement({ env: 'prod' }, { numberOfClusters });
  const createBaselineSet = (exclusions: object[] = []) => createPolicySet({ policies: ['namespaces'], exclusions });
  const byCel = createSelectorPlacement({
    celSelector: { celExpressions: ['managedCluster.metadata.labels.env == "prod"'] },
  });

  test.each<[string, any, any, any[], string]>([
    [
      'a narrower selector',
      PROD,
      EU,
      [...placed, createAddOn('prod')],
      `spec.predicates: this change takes ${POLICY} and 1 add-on from 1 cluster;`,
    ],
    ['a wider one', EU, PROD, placed, ''],
    ['a Placement that delivers nothing', PROD, EU, FLEET, ''],
    [
      'a Policy that another Placement also delivers',
      PROD,
      EU,
      [...placed, createPlacement({}, {}, 'all'), createPlacementBinding('all', {}, 'all')],
      '',
    ],
    ['a lower limit', createLimitedPlacement(3), createLimitedPlacement(1), placed, 'at least 2 clusters'],
    ['a higher limit', createLimitedPlacement(1), createLimitedPlacement(2), placed, ''],
    ['a deleted Placement', PROD, undefined, placed, `this deletion takes ${POLICY} from 3 clusters`],
    [
      'a label',
      east,
      createCluster('east', { env: 'dev' }),
      placed,
      `metadata.labels: this change takes ${POLICY} from 1 cluster`,
    ],
    ['a label that CEL reads', east, createCluster('east', { env: 'dev' }), [...placed, byCel], POLICY],
    ['a label that nothing reads', east, createCluster('east', { env: 'prod' }), placed, ''],
    [
      'a move to another set',
      east,
      createCluster('east', { env: 'prod', 'cluster.open-cluster-management.io/clusterset': 'x' }),
      placed,
      POLICY,
    ],
    ['a taint', east, createTaintedCluster('NoSelect'), placed, 'spec.taints'],
    ['a taint for new placements', east, createTaintedCluster('NoSelectIfNew'), placed, ''],
    ['a new cluster', undefined, createCluster('south', { env: 'prod' }), placed, ''],
    ['a deleted cluster', east, undefined, placed, 'from 1 cluster'],
    ['a deleted set', set, undefined, placed, 'from 3 clusters'],
    ['a deleted set binding', setBinding, undefined, placed, 'from 3 clusters'],
    [
      'a mistyped reference',
      createPlacementBinding(),
      createPlacementBinding('prd'),
      placed,
      `placementRef: this change takes ${POLICY} from 3`,
    ],
    [
      'a binding made restricted',
      createPlacementBinding(),
      createPlacementBinding('prod', { subFilter: 'restricted' }),
      placed,
      'from 3',
    ],
    ['a disabled Policy', createPruningPolicy(), createPruningPolicy({ disabled: true }), placed, 'spec.disabled'],
    [
      'an informing Policy',
      createPlacementBinding(),
      undefined,
      [...placed, createPruningPolicy({ remediationAction: 'inform' })],
      'takes 1 Policy from',
    ],
    [
      'an exclusion',
      createBaselineSet(),
      createBaselineSet([{ policyName: 'namespaces', clusterNames: ['west'] }]),
      [...placed, createPlacementBinding('prod', setSubject)],
      'from 1 cluster',
    ],
    [
      'a PlacementRule',
      createEnvironmentRule('prod'),
      createEnvironmentRule('dev'),
      [...FLEET, createPruningPolicy(), createPlacementBinding('legacy')],
      'from 3 clusters',
    ],
    ['an add-on made manual', createAddOn('prod'), createAddOn(), placed, ''],
    [
      'a manual add-on given to a Placement',
      createAddOn(),
      createAddOn('prod'),
      [...FLEET, EU, createInstalledAddOn('east'), createInstalledAddOn('west')],
      '1 add-on from 1 cluster',
    ],
    [
      "a ManifestWorkReplicaSet's reference",
      createEmptyReplicaSet('prod'),
      createEmptyReplicaSet('prd'),
      placed,
      '1 ManifestWorkReplicaSet from 3',
    ],
    ["a ManifestWorkReplicaSet's deleted Placement", PROD, undefined, [...FLEET, createEmptyReplicaSet('prod')], ''],
    [
      'a GitOpsCluster',
      createGitOpsCluster('prod'),
      createGitOpsCluster('prd'),
      placed,
      '1 Argo CD registration from 3',
    ],
  ])('%s', async (_, oldObject, object, state, expected) => {
    const text = await getMessages(losses, oldObject, object, state);
    expectMessage(text, expected);
    expect(text).not.toMatch(/\beast|west|north|namespaces/);
  });
});

test.each<[object, any[], string]>([
  [{ tolerations: [] }, [createPruningPolicy(), createPlacementBinding()], 'unreachable and'],
  [{ tolerations: [] }, [], ''],
  [{ tolerations: [], numberOfClusters: 1 }, [createGitOpsCluster('prod')], ''],
  [{ tolerations: [{ operator: 'Exists', tolerationSeconds: 600 }] }, [createGitOpsCluster('prod')], ''],
])('fleet/unreachable-clusters on %j', async (spec, state, expected) => {
  expectMessage(await getMessages(unreachableClusters, undefined, createPlacement({}, spec), state), expected);
});

test.each<[any, string]>([
  [createPlacement({ env: 'prd' }), 'did you mean "prod"'],
  [createPlacementRule({ clusterSelector: { matchLabels: { Env: 'prod' } } }), 'did you mean "env"'],
  [
    createSelectorPlacement({
      labelSelector: { matchExpressions: [{ key: 'env', operator: 'In', values: ['dev', 'prod'] }] },
    }),
    '',
  ],
  [
    createSelectorPlacement({ labelSelector: { matchExpressions: [{ key: 'opt-out', operator: 'DoesNotExist' }] } }),
    '',
  ],
  [
    createSelectorPlacement({
      labelSelector: { matchExpressions: [{ key: 'regin', operator: 'NotIn', values: ['us'] }] },
    }),
    'excludes none',
  ],
])('fleet/selector-labels, case %#', async (object, expected) => {
  expectMessage(await getMessages(selectorLabels, undefined, object, FLEET), expected);
  expect(await getMessages(selectorLabels, undefined, object)).toBe('');
});

describe('fleet/pruned-objects', () => {
  const createInformPolicy = (name: string) => ({
    ...createExamplePolicy(name),
    spec: { ...(createExamplePolicy(name) as any).spec, remediationAction: 'inform' },
  });
  const renamed = JSON.parse(
    JSON.stringify(createPruningPolicy()).replace('{"name":"namespaces"}', '{"name":"other"}'),
  );
  const kept = JSON.parse(JSON.stringify(createExamplePolicy('tills')).replace('DeleteAll', 'None'));
  test.each<[string, any, any, any[], string]>([
    ['a removed object', createExamplePolicy('a', 'b'), createExamplePolicy('a'), [], 'the Namespace "b"'],
    ['another order', createExamplePolicy('a', 'b'), createExamplePolicy('b', 'a'), [], ''],
    ['a renamed template', createPruningPolicy(), renamed, [], 'is removed or renamed'],
    ['pruning switched off', createPruningPolicy(), kept, [], ''],
    [
      'a name that becomes a template',
      createPruningPolicy(),
      createExamplePolicy('{{ "till" }}'),
      [],
      'pruning may delete',
    ],
    ['inform', createInformPolicy('a'), createInformPolicy('b'), [], ''],
    [
      'a binding that enforces',
      createInformPolicy('a'),
      createInformPolicy('b'),
      [createPlacementBinding('prod', { bindingOverrides: { remediationAction: 'enforce' } })],
      '"a"',
    ],
  ])('%s', async (_, oldObject, object, state, expected) =>
    expectMessage(await getMessages(prunedObjects, oldObject, object, state), expected),
  );
});

test('fleet/federated-namespaces follows selectors, labels and deletions', async () => {
  const createMember = (env: string) =>
    createExampleObject(KUBEFED.cluster, { name: 'east', namespace: 'kubefed', labels: { env } }, {});
  const createFederatedNamespace = (annotations = {}) =>
    createExampleObject(
      KUBEFED.federatedNamespace,
      { name: 'shop', namespace: 'shop', annotations },
      { placement: { clusterSelector: { matchLabels: { env: 'prod' } } } },
    );
  expectMessage(
    await getMessages(federatedNamespaces, createMember('prod'), createMember('dev'), [createFederatedNamespace()]),
    'leaves 1 FederatedNamespace',
  );
  expectMessage(
    await getMessages(federatedNamespaces, createFederatedNamespace(), undefined, [createMember('prod')]),
    'on 1 member cluster',
  );
  expectMessage(
    await getMessages(federatedNamespaces, createFederatedNamespace({ 'kubefed.io/orphan': 'true' }), undefined, [
      createMember('prod'),
    ]),
    '',
  );
});

test.each([{ installed: false }, { platform: { baremetal: {} } }, { clusterInstallRef: {} }])(
  'Hive destroys nothing with %j',
  async (spec) => {
    const deployment: any = destroyedClusters.examples!.failing.oldObject;
    expectMessage(
      await getMessages(destroyedClusters, { ...deployment, spec: { ...deployment.spec, ...spec } }, undefined),
      '',
    );
  },
);

describe('the contents of what is delivered', () => {
  const [kept, billing] = [createConfigMap('shop/kept'), createNamespace('billing')];
  const createWeb = (items: object[] | string, spec = {}, policySpec = {}) =>
    createPolicy([createTemplate(items, spec)], policySpec);
  const [plain, forbidding] = [createWeb([createMustHave(kept)]), createWeb([createMustNotHave(billing)])];
  const informing = createWeb([createMustNotHave(billing)], {}, { remediationAction: 'inform' });
  const placed = [...FLEET, PROD, createBinding()];
  const enforcing = createBinding('web', 'prod', { bindingOverrides: { remediationAction: 'enforce' } });
  const createOperatorPolicy = (complianceType: string) => createPolicy([createOperatorTemplate({ complianceType })]);
  const FORBIDS = 'lets 1 Policy delete objects under mustnothave on';

  test.each<[string, any, any, any[], string]>([
    ['mustnothave is added', plain, forbidding, placed, `${FORBIDS} 3 clusters`],
    ['in raw text', plain, createWeb(formatRaw(createMustNotHave(billing))), placed, FORBIDS],
    ['in an OperatorPolicy', createOperatorPolicy('musthave'), createOperatorPolicy('mustnothave'), placed, FORBIDS],
    ['in a Policy that nothing places', plain, forbidding, FLEET, ''],
    ['it stays', forbidding, createWeb([createMustNotHave(billing), createMustHave(kept)]), placed, ''],
    ['a new Policy has it', undefined, forbidding, placed, FORBIDS],
    ['a new Policy informs about it', undefined, informing, placed, ''],
    ['a new binding places it', undefined, createBinding(), [...FLEET, PROD, forbidding], FORBIDS],
    ['a new binding places another Policy', undefined, createBinding(), [...FLEET, PROD, plain], ''],
    [
      'a binding enforces it',
      createBinding(),
      enforcing,
      [...placed, informing],
      `bindingOverrides: this change ${FORBIDS} 3`,
    ],
    ['a wider Placement', EU, PROD, [...placed, forbidding], `${FORBIDS} 1 cluster`],
    ["a cluster's new label", createCluster('east', {}), east, [...placed, forbidding], `${FORBIDS} 1 cluster`],
    [
      'a manifest leaves a ManifestWorkReplicaSet',
      createReplicaSet([kept, billing]),
      createReplicaSet([kept]),
      placed,
      'deletes 1 object from 3 clusters',
    ],
    ['one joins it', createReplicaSet([kept]), createReplicaSet([kept, billing]), placed, ''],
    [
      'a manifest leaves a ManifestWork',
      createWork([kept, billing]),
      createWork([kept]),
      [],
      'deletes 1 object from 1 cluster',
    ],
    ['a deleted ManifestWork', createWork([kept, billing]), undefined, [], 'deletes 2 objects from 1 cluster'],
    ['an orphaning one', createWork([kept], { deleteOption: { propagationPolicy: 'Orphan' } }), undefined, [], ''],
    ['a deleted ManagedClusterAddOn', createInstalledAddOn('east'), undefined, [], 'from 1 cluster'],
    [
      'a deleted Namespace with Policies',
      createNamespace('shop'),
      undefined,
      [...placed, plain, createAddOn('prod')],
      'takes 1 Policy (1 enforced, 1 with pruning) and 1 add-on from 3 clusters',
    ],
    ['another deleted Namespace', createNamespace('other'), undefined, [...placed, plain], ''],
  ])('fleet/losses: %s', async (_, oldObject, object, state, expected) => {
    const text = await getMessages(losses, oldObject, object, state);
    expectMessage(text, expected);
    expect(text).not.toMatch(/\beast|west|north|web|billing/);
  });

  const createWithNamespaceSelector = (...include: string[]) =>
    createWeb([createMustHave(createConfigMap('data'))], { namespaceSelector: { include } });
  const createWithLookup = (selector: string) =>
    createWeb(
      `{{ range (lookup "v1" "Node" "" "" "${selector}").items }}\n${formatRaw(createMustHave(createConfigMap('shop/{{ .metadata.name }}')))}{{ end }}`,
    );

  test.each<[string, any, any, string]>([
    [
      'raw text',
      createWeb(formatRaw(createMustHave(kept), createMustHave(billing))),
      createWeb(formatRaw(createMustHave(kept))),
      'object-templates-raw: pruning deletes the Namespace "billing"',
    ],
    ['a lookup', createWithLookup('a=1'), createWithLookup('a=2'), 'object-templates-raw: pruning may delete'],
    [
      'a namespaceSelector',
      createWithNamespaceSelector('a', 'b'),
      createWithNamespaceSelector('a'),
      'namespaceSelector: pruning deletes the ConfigMap "data"',
    ],
    [
      'a new dependency',
      plain,
      createWeb([createMustHave(kept)], {}, createDependency('base')),
      'spec.dependencies: the template "config" is removed while',
    ],
    ['no templates', plain, createPolicy([]), ''],
  ])('fleet/pruned-objects: %s', async (_, oldObject, object, expected) =>
    expectMessage(await getMessages(prunedObjects, oldObject, object), expected),
  );

  test.each([
    ['{{hub .PolicyMetadata.labels.team hub}}', 'pruning may delete'],
    ['{{hub .ManagedClusterName hub}}', ''],
  ])("a Policy's label edit, where a pruned object is named %s", async (name, expected) => {
    const policy = createPolicy([createTemplate([createMustHave(createConfigMap(`shop/${name}`))])]);
    const labelPolicy = (team: string) => ({ ...policy, metadata: { ...policy.metadata, labels: { team } } });
    expectMessage(await getMessages(prunedObjects, labelPolicy('a'), labelPolicy('b')), expected);
  });

  test('the cache keeps a bounded summary of a template, however many objects it has', () => {
    const items = Array.from({ length: 500 }, (_, index) => createMustNotHave(createConfigMap(`shop/map-${index}`)));
    const resources = [losses, prunedObjects].flatMap(getRuleResources).filter(({ kind }) => kind === 'Policy');
    for (const stored of [createWeb(items), createWeb(formatRaw(...items))])
      for (const resource of resources) expect(JSON.stringify(toCacheItem(resource, stored)).length).toBeLessThan(200);
  });
});

test('reports the ClusterDeployments in a deleted Namespace', async () => {
  const createDeployment = (preserveOnDelete: boolean) =>
    createObject('hive.openshift.io/v1', 'ClusterDeployment', 'shop/east', {
      spec: { installed: true, preserveOnDelete },
    });
  const namespace = createNamespace('shop');
  expectMessage(
    await getMessages(destroyedClusters, namespace, undefined, [createDeployment(false)]),
    'deletes 1 installed ClusterDeployment',
  );
  expectMessage(await getMessages(destroyedClusters, namespace, undefined, [createDeployment(true)]), '');
});

test('a selector times objects past the budget is reported as skipped, and gives no finding', async () => {
  const createNames = (count: number, prefix: string) =>
    Array.from({ length: count }, (_, index) => `${prefix}${index}`);
  const [oldObject, object] = [[], ['added']].map((added) =>
    createPolicy([
      createTemplate(
        [...createNames(300, 'map-'), ...added].map((name) => createMustHave(createConfigMap(name))),
        { namespaceSelector: { include: createNames(3000, 'ns-') } },
      ),
    ]),
  );
  const engine = new Engine([{ name: 'fleet', rules: [prunedObjects] }]);
  const review = {
    ...getGroupVersionKind(object),
    source: 'admission',
    operation: 'UPDATE',
    namespace: 'shop',
    object,
    oldObject,
  } as const;
  expect(await engine.validate(review, new StaticState([]))).toMatchObject({
    findings: [],
    skipped: [{ cause: 'budget' }],
  });
});

describe("a CEL selector that reads a cluster's annotation", () => {
  const annotateCluster = (value: string) => ({
    ...east,
    metadata: { ...east.metadata, annotations: { 'bmc-pass': value } },
  });
  const createGuess = (prefix: string) =>
    createSelectorPlacement({
      celSelector: { celExpressions: [`managedCluster.metadata.annotations["bmc-pass"].startsWith("${prefix}")`] },
    });

  /** Returns the messages of an admission review, on a hub whose only cluster has the annotation value `secret`. */
  async function reviewWrite(stored: any, oldObject: any, object: any, secret: string, mayDiscloseNames = false) {
    const state = [set, setBinding, annotateCluster(secret), stored, createPruningPolicy(), createPlacementBinding()];
    const review = {
      ...getGroupVersionKind(oldObject),
      source: 'admission',
      operation: object ? 'UPDATE' : 'DELETE',
      namespace: oldObject.metadata.namespace ?? '',
      object: object ?? oldObject,
      oldObject: object && oldObject,
      user: { username: 'tester' },
      mayDiscloseNames,
    } as const;
    const { findings, skipped } = await new Engine([LOSSES_PACK]).validate(review, new StaticState(state));
    expect(skipped).toEqual([]);
    return findings.map(({ message }) => message);
  }

  test.each<[string, any, any]>([
    ['the new object', PROD, createGuess('h')],
    ['an old object that is not the stored one', createGuess('h'), createPlacement({ env: 'dev' })],
    ['a deleted object that is not the stored one', createGuess('h'), undefined],
  ])('discloses the value only to an authenticated client, in %s', async (_, oldObject, object) => {
    const reviewSecrets = (mayDiscloseNames: boolean) =>
      Promise.all(['hunter2', 'other'].map((secret) => reviewWrite(PROD, oldObject, object, secret, mayDiscloseNames)));
    expect(await reviewSecrets(false)).toEqual([[], []]);
    expect((await reviewSecrets(true)).flat()).toHaveLength(1);
  });

  test.each<[string, any, any]>([
    ['its deletion', createGuess('h'), undefined],
    ['the deletion of its binding', createPlacementBinding(), undefined],
    ["an edit of the cluster's annotation", annotateCluster('hunter2'), annotateCluster('other')],
  ])('is evaluated in a stored Placement, for %s', async (_, oldObject, object) => {
    expect(await reviewWrite(createGuess('h'), oldObject, object, 'hunter2')).toEqual([
      expect.stringContaining('from 1 cluster'),
    ]);
  });
});
