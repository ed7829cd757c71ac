import { describe, expect, test } from 'vitest';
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
  planChange,
} from './changes.ts';
import {
  createAddOn,
  createCluster,
  east,
  EU,
  FLEET,
  createInstalledAddOn,
  createPlacement,
  createPolicySet,
  PROD,
} from './hub.ts';

/** `expected` is a part of the output if the change must fail `--max-loss 0`, and '' if it must pass. */
type Case = [title: string, oldObjects: any[], newObjects: any[], expected: string];

async function expectResult(...[, oldObjects, newObjects, expected]: Case) {
  const { isBlocked, text } = await planChange([...FLEET, ...oldObjects], oldObjects, newObjects);
  expect(isBlocked, text).toBe(expected !== '');
  expect(text).toContain(expected);
  if (isBlocked) expect(text).not.toMatch(/^No change/);
}

const [kept, billing] = [createMustHave(createConfigMap('shop/kept')), createMustHave(createNamespace('billing'))];
const forbidden = createMustNotHave(createNamespace('billing'));
const bindPolicies = (...policies: any[]) => [
  PROD,
  ...policies.flatMap((policy) => [policy, createBinding(policy.metadata.name)]),
];
const createBoundPolicy = (items: object[] | string, templateSpec = {}, policySpec = {}) =>
  bindPolicies(createPolicy([createTemplate(items, templateSpec)], policySpec));
const INFORM = { remediationAction: 'inform' };
const NO_PRUNING = { pruneObjectBehavior: 'None' };
const PRUNED = 'that deletes Namespace billing, which the Policy no longer names';
const FORBIDDEN = 'that deletes Namespace billing, which is under mustnothave';

describe('pruning', () => {
  const createWithNamespaceSelector = (namespaceSelector: object, object = createConfigMap('data')) =>
    createBoundPolicy([createMustHave(object)], { namespaceSelector });
  const createWithAutoscaler = (version: string) =>
    createBoundPolicy([createMustHave(createObject(`autoscaling/${version}`, 'HorizontalPodAutoscaler', 'shop/web'))]);
  const createWithObjectSelector = (matchLabels: object, spec = {}) =>
    createBoundPolicy([createMustHave(createConfigMap('shop/'), { objectSelector: { matchLabels } })], spec);
  const createWithRecreateOption = (size: string, recreateOption: string) =>
    createBoundPolicy([createMustHave(createConfigMap('shop/kept', { size }), { recreateOption })], NO_PRUNING);
  const constraint = createObject('constraints.gatekeeper.sh/v1beta1', 'K8sRequiredLabels', 'owner', { spec: {} });
  const createTwoTemplates = (first: object[], second: object[]) =>
    bindPolicies(createPolicy([createTemplate(first), createTemplate(second, {}, 'other')]));
  const createTwoPolicies = (first: object[], second: object[]) =>
    bindPolicies(createPolicy([createTemplate(first)]), createPolicy([createTemplate(second, {}, 'db')], {}, 'db'));
  const IF_CREATED = { pruneObjectBehavior: 'DeleteIfCreated' };

  test.each<Case>([
    ['an object leaves', createBoundPolicy([kept, billing]), createBoundPolicy([kept]), PRUNED],
    [
      'under DeleteIfCreated',
      createBoundPolicy([kept, billing], IF_CREATED),
      createBoundPolicy([kept], IF_CREATED),
      'wherever the Policy created it',
    ],
    ['with no pruning', createBoundPolicy([kept, billing], NO_PRUNING), createBoundPolicy([kept], NO_PRUNING), ''],
    ['as pruning is enabled', createBoundPolicy([kept, billing], NO_PRUNING), createBoundPolicy([kept]), PRUNED],
    ['as pruning is disabled', createBoundPolicy([kept, billing]), createBoundPolicy([kept], NO_PRUNING), ''],
    ['as enforce becomes inform', createBoundPolicy([kept, billing]), createBoundPolicy([kept], {}, INFORM), ''],
    ['as inform becomes enforce', createBoundPolicy([kept, billing], {}, INFORM), createBoundPolicy([kept]), PRUNED],
    [
      'under InformOnly',
      ...[[kept, billing], [kept]].map((items) => createBoundPolicy(items, { remediationAction: 'InformOnly' })),
      '',
    ] as Case,
    [
      'under a placeholder for the action',
      ...[[kept, billing], [kept]].map((items) => createBoundPolicy(items, {}, { remediationAction: '${ACTION}' })),
      'may delete Namespace billing',
    ] as Case,
    ['every object leaves', createBoundPolicy([billing]), createBoundPolicy([]), PRUNED],
    [
      'musthave becomes mustonlyhave',
      createBoundPolicy([billing]),
      createBoundPolicy([{ ...billing, complianceType: 'mustonlyhave' }]),
      '',
    ],
    ['a mustnothave item leaves', createBoundPolicy([kept, forbidden]), createBoundPolicy([kept]), ''],
    [
      'the Policy is disabled',
      createBoundPolicy([kept]),
      createBoundPolicy([kept], {}, { disabled: true }),
      'withdraws Policy shop/web',
    ],
    ['policy-templates becomes empty', createBoundPolicy([billing]), bindPolicies(createPolicy([])), ''],
    ['an empty policy-templates is filled', bindPolicies(createPolicy([])), createBoundPolicy([kept]), 'may delete'],
    [
      'two templates get one name',
      createBoundPolicy([billing]),
      bindPolicies(createPolicy([createTemplate([kept]), createTemplate([kept])])),
      '',
    ],
    [
      'an object moves to another template',
      createTwoTemplates([kept, billing], []),
      createTwoTemplates([kept], [billing]),
      PRUNED,
    ],
    [
      'an object moves to another Policy',
      createTwoPolicies([kept, billing], []),
      createTwoPolicies([kept], [billing]),
      PRUNED,
    ],
    [
      'another apiVersion',
      createWithAutoscaler('v1'),
      createWithAutoscaler('v2'),
      'deletes HorizontalPodAutoscaler shop/web',
    ],
    [
      'a namespace leaves the selector',
      createWithNamespaceSelector({ include: ['a', 'b'] }),
      createWithNamespaceSelector({ include: ['a'] }),
      'that deletes ConfigMap b/data',
    ],
    [
      'a pattern covers the namespaces',
      createWithNamespaceSelector({ include: ['app-a', 'app-b*'] }),
      createWithNamespaceSelector({ include: ['app-*'] }),
      '',
    ],
    [
      'a new exclusion',
      createWithNamespaceSelector({ include: ['*'] }),
      createWithNamespaceSelector({ include: ['*'], exclude: ['kube-*'] }),
      'may delete ConfigMap */data',
    ],
    [
      'an exclusion that matches nothing',
      createWithNamespaceSelector({ include: ['app-*'] }),
      createWithNamespaceSelector({ include: ['app-*'], exclude: ['kube-*'] }),
      '',
    ],
    [
      'a new label requirement',
      createWithNamespaceSelector({ matchLabels: { a: '1' } }),
      createWithNamespaceSelector({ matchLabels: { a: '1', b: '2' } }),
      'may delete',
    ],
    [
      'one label requirement less',
      createWithNamespaceSelector({ matchLabels: { a: '1', b: '2' } }),
      createWithNamespaceSelector({ matchLabels: { a: '1' } }),
      '',
    ],
    [
      'a selector instead of the namespace',
      createBoundPolicy([kept]),
      createWithNamespaceSelector({ include: ['shop'] }, createConfigMap('kept')),
      '',
    ],
    [
      'a selector of a cluster-scoped object',
      ...[['a', 'b'], ['a']].map((include) => createWithNamespaceSelector({ include }, createNamespace('billing'))),
      '',
    ] as Case,
    [
      'a narrower objectSelector',
      createWithObjectSelector({ a: '1' }),
      createWithObjectSelector({ a: '1', b: '2' }),
      'may delete ConfigMap objects in shop',
    ],
    [
      'the same under DeleteIfCreated',
      createWithObjectSelector({ a: '1' }, IF_CREATED),
      createWithObjectSelector({ a: '1', b: '2' }, IF_CREATED),
      '',
    ],
    [
      'a narrower selector for objects that a template prints',
      ...[['a', 'b'], ['a']].map((include) =>
        createBoundPolicy('{{ fromConfigMap "a" "b" "c" }}', { namespaceSelector: { include } }),
      ),
      'cannot be listed',
    ] as Case,
    ['a wider objectSelector', createWithObjectSelector({ a: '1' }), createWithObjectSelector({}), ''],
    [
      'an edit under recreateOption',
      createWithRecreateOption('1', 'IfRequired'),
      createWithRecreateOption('2', 'IfRequired'),
      'as recreateOption allows',
    ],
    ['an edit without it', createWithRecreateOption('1', 'None'), createWithRecreateOption('2', 'None'), ''],
    [
      'a new skipObject',
      createBoundPolicy([kept]),
      createBoundPolicy([createMustHave(createConfigMap('shop/kept', { a: '{{ skipObject }}' }))]),
      'may delete ConfigMap shop/kept',
    ],
    [
      'a Gatekeeper constraint leaves',
      bindPolicies(createPolicy([createTemplate([kept]), constraint])),
      createBoundPolicy([kept]),
      'deletes K8sRequiredLabels owner',
    ],
  ])('%s', expectResult);
});

describe('object-templates-raw', () => {
  const formatItem = (name: string, value = 'a', complianceType = 'musthave') => `- complianceType: ${complianceType}
  objectDefinition:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: ${name}
      namespace: shop
    data:
      value: ${value}
`;
  const formatRange = (selector: string, value?: string) =>
    `{{- range (lookup "v1" "Node" "" "" "${selector}").items }}\n${formatItem('{{ .metadata.name }}', value)}{{- end }}\n`;
  const formatIf = (condition: string, text: string) => `{{ if ${condition} }}\n${text}{{ end }}\n`;
  const [first, second] = [formatItem('first', '{{ fromClusterClaim "id" }}'), formatItem('second')];
  const formatAssignment = (value: string) => `{{ $on := ${value} }}\n${first}${formatIf('$on', second)}`;

  test.each<[string, string, string, string]>([
    ['an object leaves', formatRaw(kept, billing), formatRaw(kept), PRUNED],
    ['mustnothave is added', formatRaw(kept), formatRaw(kept, forbidden), FORBIDDEN],
    ['the text is no longer YAML', formatRaw(kept, billing), '- [', ''],
    ['an object leaves text with templates', first + second, first, 'that deletes ConfigMap shop/second'],
    ['an object joins it', first, first + second, ''],
    ['a value changes in a range', formatRange('a=1', 'x'), formatRange('a=1', '{{ .spec.x }}'), ''],
    ['the range changes', formatRange('a=1'), formatRange('a=2'), 'may delete ConfigMap shop/{{…}}'],
    ['an object is added before a range', formatRange('a=1'), first + formatRange('a=1'), ''],
    [
      'a templated name changes',
      formatItem('{{ fromClusterClaim "a" }}'),
      formatItem('{{ fromClusterClaim "b" }}'),
      'may delete',
    ],
    ['an object gets a condition', first + second, first + formatIf('.x', second), 'may delete ConfigMap shop/second'],
    [
      'an object before a break is renamed',
      ...['a', 'b'].map((name) => `{{ range .x }}{{ if .y }}\n${formatItem(name)}{{ break }}{{ end }}{{ end }}`),
      'may delete',
    ] as any,
    ['mustnothave with no name is added', first, first + formatItem('', 'a', 'mustnothave'), ''],
    ['an object loses its condition', first + formatIf('.x', second), first + second, ''],
    [
      'the variable of a condition changes',
      formatAssignment('true'),
      formatAssignment('false'),
      'may delete ConfigMap shop/second',
    ],
    [
      'a break is added',
      formatRange('a=1'),
      formatRange('a=1').replace('}}\n', '}}\n{{ if .x }}{{ break }}{{ end }}\n'),
      'may delete',
    ],
    [
      'a condition of mustnothave changes',
      ...['.x', '.y'].map((condition) => formatIf(condition, formatItem('old', 'a', 'mustnothave'))),
      'under mustnothave',
    ] as any,
    [
      'an action that prints items changes',
      ...['a', 'b'].map((key) => `${first}{{ fromConfigMap "shop" "items" "${key}" }}\n`),
      'cannot be listed',
    ] as any,
    [
      'an object leaves a define',
      ...[first + second, first].map((text) => `{{ define "all" }}\n${text}{{ end }}\n{{ template "all" }}`),
      'cannot be listed',
    ] as any,
  ])('%s', (title, oldText, newText, expected) =>
    expectResult(title, createBoundPolicy(oldText), createBoundPolicy(newText), expected),
  );
});

describe('mustnothave', () => {
  const forbidding = createBoundPolicy([forbidden], NO_PRUNING);
  const informing = createBoundPolicy([forbidden], NO_PRUNING, INFORM);
  const override = [
    createPlacement({ region: 'us' }, {}, 'us'),
    createBinding(
      'web',
      'us',
      { subFilter: 'restricted', bindingOverrides: { remediationAction: 'enforce' } },
      'canary',
    ),
  ];
  const createOperatorPolicy = (spec: object) => bindPolicies(createPolicy([createOperatorTemplate(spec)]));
  const keepAll = { subscriptions: 'Keep', clusterServiceVersions: 'Keep', operatorGroups: 'Keep' };
  const createTwoPolicies = (first: object[], second: object[]) =>
    bindPolicies(createPolicy([createTemplate(first)]), createPolicy([createTemplate(second, {}, 'db')], {}, 'db'));

  test.each<Case>([
    ['a new Policy', [PROD], forbidding, FORBIDDEN],
    ['a new Policy that informs', [PROD], informing, ''],
    ['a wider Placement', [EU, ...forbidding.slice(1)], forbidding, '1 cluster loses something'],
    [
      'a binding override',
      informing,
      [...informing, ...override],
      'on 1 cluster: west\n  that deletes Namespace billing',
    ],
    ['an override ends', [...informing, ...override], [...informing, override[0]], ''],
    ['another edit', forbidding, createBoundPolicy([forbidden, kept], NO_PRUNING), ''],
    ['it moves to another Policy', createTwoPolicies([forbidden], []), createTwoPolicies([], [forbidden]), ''],
    ['no name', [PROD], createBoundPolicy([createMustNotHave(createConfigMap('shop/'))]), ''],
    [
      'an objectSelector',
      [PROD],
      createBoundPolicy([createMustNotHave(createConfigMap('shop/'), { objectSelector: {} })]),
      'deletes ConfigMap objects in shop',
    ],
    [
      'a wider namespaceSelector',
      ...[['a'], ['a', 'b']].map((include) =>
        createBoundPolicy([createMustNotHave(createConfigMap('old'))], { namespaceSelector: { include } }),
      ),
      'deletes ConfigMap b/old',
    ] as Case,
    [
      'an OperatorPolicy',
      createOperatorPolicy({ complianceType: 'musthave' }),
      createOperatorPolicy({ complianceType: 'mustnothave' }),
      'deletes Subscription storage/storage',
    ],
    [
      'one that keeps everything',
      createOperatorPolicy({ complianceType: 'musthave' }),
      createOperatorPolicy({ complianceType: 'mustnothave', removalBehavior: keepAll }),
      '',
    ],
    [
      'one that now deletes CRDs',
      ...['Keep', 'Delete'].map((customResourceDefinitions) =>
        createOperatorPolicy({ complianceType: 'mustnothave', removalBehavior: { customResourceDefinitions } }),
      ),
      'deletes CustomResourceDefinition objects',
    ] as Case,
  ])('%s', expectResult);
});

describe('dependencies', () => {
  const createBase = (items: object[], name = 'base', spec = {}) =>
    createPolicy([createTemplate(items, NO_PRUNING, name)], spec, name);
  const createDependent = (spec: object, templateSpec = {}) =>
    createPolicy([createTemplate([billing], templateSpec)], spec);
  const createDependencyChain = (items: object[]) =>
    bindPolicies(
      createBase(items),
      createBase([kept], 'middle', createDependency('base')),
      createDependent(createDependency('shop.middle')),
    );
  const createSetDependency = (policies: string[]) => [
    ...bindPolicies(createBase([kept]), createDependent(createDependency('baseline', 'PolicySet'))),
    createPolicySet({ policies }),
  ];
  const WAITING = 'may delete Namespace billing under mustnothave, if its template was waiting';
  const UNMET = 'may delete Namespace billing, while a dependency of its template is unmet';

  test.each<Case>([
    ['a new one', bindPolicies(createDependent({})), bindPolicies(createDependent(createDependency('base'))), UNMET],
    [
      'a new one, as pruning is disabled',
      bindPolicies(createDependent({})),
      bindPolicies(createDependent(createDependency('base'), NO_PRUNING)),
      UNMET,
    ],
    [
      'a new one with no pruning',
      bindPolicies(createDependent({}, NO_PRUNING)),
      bindPolicies(createDependent(createDependency('base'), NO_PRUNING)),
      '',
    ],
    ['one less', bindPolicies(createDependent(createDependency('base'))), bindPolicies(createDependent({})), ''],
    [
      'an edit at the start of a chain',
      createDependencyChain([kept]),
      createDependencyChain([kept, createMustHave(createConfigMap('shop/new'))]),
      UNMET,
    ],
    [
      'one less under mustnothave',
      createBoundPolicy([forbidden], {}, createDependency('base')),
      createBoundPolicy([forbidden]),
      WAITING,
    ],
    [
      'an unchanged one under mustnothave',
      createBoundPolicy([forbidden], {}, createDependency('base')),
      createBoundPolicy([forbidden, kept], {}, createDependency('base')),
      '',
    ],
    [
      'its target arrives under mustnothave',
      createBoundPolicy([forbidden], {}, createDependency('base')),
      [...createBoundPolicy([forbidden], {}, createDependency('base')), ...bindPolicies(createBase([kept]))],
      WAITING,
    ],
    [
      'its target starts to be enforced',
      ...[INFORM, {}].map((spec) =>
        bindPolicies(createBase([kept], 'base', spec), createDependent(createDependency('base'))),
      ),
      '',
    ] as Case,
    ['an unchanged chain', createDependencyChain([kept]), createDependencyChain([kept]), ''],
    ['a new member of a PolicySet', createSetDependency(['base']), createSetDependency(['base', 'other']), UNMET],
  ])('%s', expectResult);
});

describe('the inputs of hub templates', () => {
  const createConditionalPolicy = (condition: string) =>
    createBoundPolicy(`${formatRaw(kept)}{{hub if ${condition} hub}}\n${formatRaw(billing)}{{hub end hub}}\n`);
  const byData = createConditionalPolicy('fromConfigMap "" "sites" .ManagedClusterName');
  const byLabel = createConditionalPolicy('index .ManagedClusterLabels "vlan"');
  const inValue = createBoundPolicy([
    createMustHave(createConfigMap('shop/kept', { a: '{{hub fromConfigMap "" "sites" "a" hub}}' })),
  ]);
  const createDataVersions = (objects: any[], path: string) =>
    ['1', ''].map((value) => [...objects, createConfigMap(path, { east: value })]) as [any[], any[]];
  const createLabelVersions = (key: string) =>
    [{ [key]: '1' }, {}].map((labels) => [...byLabel, createCluster('east', { env: 'prod', ...labels })]) as [
      any[],
      any[],
    ];

  test.each<Case>([
    [
      'a ConfigMap that a condition reads',
      ...createDataVersions(byData, 'shop/sites'),
      'since a hub template reads a changed label or object',
    ],
    ['another ConfigMap', ...createDataVersions(byData, 'shop/other'), ''],
    ['one in another namespace', ...createDataVersions(byData, 'till/sites'), ''],
    ['a label that a condition reads', ...createLabelVersions('vlan'), '1 cluster may lose something'],
    ['another label', ...createLabelVersions('rack'), ''],
  ])('%s', expectResult);

  test('reports a possible update, and no loss, if only a value reads the ConfigMap', async () => {
    const [oldObjects, newObjects] = createDataVersions(inValue, 'shop/sites');
    const { isBlocked, json } = await planChange([...FLEET, ...oldObjects], oldObjects, newObjects);
    expect([isBlocked, json.summary.updating, json.summary.updatingAtMost]).toEqual([false, 0, 3]);
  });
});

describe('objects that are not Policies', () => {
  const [map, namespace] = [kept.objectDefinition, billing.objectDefinition];
  const orphan = { deleteOption: { propagationPolicy: 'Orphan' } };
  const createOrphaningRule = (name: string) => ({
    deleteOption: {
      propagationPolicy: 'SelectivelyOrphan',
      selectivelyOrphans: { orphaningRules: [{ group: '', resource: 'namespaces', name }] },
    },
  });
  const readOnly = {
    manifestConfigs: [
      { resourceIdentifier: { resource: 'namespaces', name: 'bill*' }, updateStrategy: { type: 'ReadOnly' } },
    ],
  };
  const createWorkVersions = (oldSpec: object, newSpec = oldSpec): [any[], any[]] => [
    [createWork([map, namespace], oldSpec)],
    [createWork([map], newSpec)],
  ];
  const createOtherWork = (manifests: object[], clusterName = 'east') =>
    createWork(manifests, {}, `${clusterName}/other`);
  const createDeployment = (spec: object) =>
    createObject('hive.openshift.io/v1', 'ClusterDeployment', 'east/east', { spec: { installed: true, ...spec } });
  const createAcceptedCluster = (hubAcceptsClient: boolean) => createCluster('south', {}, { hubAcceptsClient });
  const DELETED = 'deletes Namespace billing';

  test.each<Case>([
    [
      'a manifest leaves a ManifestWork',
      ...createWorkVersions({}),
      `ManifestWork east/web: changed, for cluster east\n  ${DELETED}`,
    ],
    ['under Orphan', ...createWorkVersions(orphan), ''],
    ['as Orphan is set', ...createWorkVersions({}, orphan), DELETED],
    ['under an orphaning rule', ...createWorkVersions(createOrphaningRule('billing')), ''],
    ['under a rule for another object', ...createWorkVersions(createOrphaningRule('other')), DELETED],
    ['under ReadOnly', ...createWorkVersions(readOnly), ''],
    [
      'while another ManifestWork owns it',
      ...createWorkVersions({}).map((works) => [...works, createOtherWork([namespace])]),
      '',
    ] as Case,
    [
      'while one for another cluster does',
      ...createWorkVersions({}).map((works) => [...works, createOtherWork([namespace], 'west')]),
      DELETED,
    ] as Case,
    [
      'as it moves to another ManifestWork',
      [createWork([map, namespace])],
      [createWork([map]), createOtherWork([namespace])],
      DELETED,
    ],
    [
      'a manifest gets another version',
      ...['v1', 'v2'].map((version) => [
        createWork([createObject(`autoscaling/${version}`, 'HorizontalPodAutoscaler', 'shop/web')]),
      ]),
      '',
    ] as Case,
    ['a deleted ManifestWork', [PROD, createWork([namespace])], [PROD], DELETED],
    ['a deleted one under Orphan', [PROD, createWork([namespace], orphan)], [PROD], ''],
    [
      'a manifest leaves a ManifestWorkReplicaSet',
      [PROD, createReplicaSet([map, namespace])],
      [PROD, createReplicaSet([map])],
      DELETED,
    ],
    ['one whose Placement is deleted', [PROD, createReplicaSet([map, namespace])], [createReplicaSet([map])], DELETED],
    [
      'a deleted ManagedClusterAddOn',
      [createAddOn(), createInstalledAddOn('east')],
      [createAddOn()],
      'deletes ManagedClusterAddOn observability',
    ],
    ['a new one', [createAddOn()], [createAddOn(), createInstalledAddOn('east')], ''],
    ['a deleted ClusterDeployment', [PROD, createDeployment({})], [PROD], 'deletes cluster east, with its machines'],
    ['one with preserveOnDelete', [PROD, createDeployment({ preserveOnDelete: true })], [PROD], ''],
    ['preserveOnDelete is set', [createDeployment({})], [createDeployment({ preserveOnDelete: true })], ''],
    [
      'a deleted ManagedCluster that no Placement selects',
      [PROD, createAcceptedCluster(true)],
      [PROD],
      'detaches the cluster',
    ],
    [
      'a cluster is no longer accepted',
      [createAcceptedCluster(true)],
      [createAcceptedCluster(false)],
      'detaches the cluster',
    ],
    ["a cluster's deleted namespace", [PROD, createNamespace('east')], [PROD], 'with all that the hub delivers'],
    ['a deleted empty namespace', [PROD, createNamespace('empty')], [PROD], ''],
  ])('%s', expectResult);

  test('takes `installed` from the hub, since Hive sets it', async () => {
    const oldObjects = [PROD, createDeployment({ installed: false })];
    const planWithStored = async (...stored: any[]) =>
      (await planChange([...FLEET, PROD, ...stored], oldObjects, [PROD])).json.summary;
    expect(await planWithStored(createDeployment({}))).toMatchObject({ losing: 1 });
    expect(await planWithStored(createDeployment({ installed: false }))).toMatchObject({ losingAtMost: 0 });
    expect(await planWithStored()).toMatchObject({ losing: 0, losingAtMost: 1 });
  });
});

describe('kinds that are not evaluated', () => {
  const createEditedVersions = (apiVersion: string, kind: string) =>
    ['a', 'b'].map((value) => [PROD, createObject(apiVersion, kind, 'shop/web', { spec: { value } })]) as [
      any[],
      any[],
    ];
  const application = createObject('argoproj.io/v1alpha1', 'Application', 'shop/web', { spec: {} });
  const addMetadata = (object: any, fields: object) => ({ ...object, metadata: { ...object.metadata, ...fields } });
  const createSubscription = (branch: string) =>
    addMetadata(createObject('apps.open-cluster-management.io/v1', 'Subscription', 'shop/web'), {
      annotations: { 'apps.open-cluster-management.io/git-branch': branch },
    });
  const createApplicationSet = (generator: object) =>
    createObject('argoproj.io/v1alpha1', 'ApplicationSet', 'shop/web', {
      spec: { generators: [{ matrix: { generators: [generator] } }] },
    });
  const byPlacement = createApplicationSet({
    clusterDecisionResource: {
      labelSelector: { matchLabels: { 'cluster.open-cluster-management.io/placement': 'prod' } },
    },
  });
  const byLabel = createApplicationSet({ clusters: { selector: { matchLabels: { region: 'eu' } } } });
  const twicePlaced = [
    ...createBoundPolicy([kept]).slice(1),
    createPlacement({}, {}, 'all'),
    createBinding('web', 'all', {}, 'all'),
    byPlacement,
  ];
  const UNEVALUATED = 'fleetgate cannot evaluate its effect';

  test.each<Case>([
    ['an ApplicationSet', ...createEditedVersions('argoproj.io/v1alpha1', 'ApplicationSet'), UNEVALUATED],
    ['a SyncSet', ...createEditedVersions('hive.openshift.io/v1', 'SyncSet'), UNEVALUATED],
    ['an unknown kind', ...createEditedVersions('example.test/v1', 'Widget'), UNEVALUATED],
    ["a Subscription's branch", [createSubscription('a')], [createSubscription('b')], UNEVALUATED],
    ['a deleted Application', [PROD, application], [PROD], 'is deleted'],
    ['a new Application', [PROD], [PROD, application], 'is created'],
    ['an unchanged one', [application], [application], ''],
    ['a label on one', [application], [addMetadata(application, { labels: { team: 'shop' } })], ''],
    ['a new MachinePool', [PROD], [PROD, createObject('hive.openshift.io/v1', 'MachinePool', 'east/worker')], ''],
    ["the hub's own Deployment", ...createEditedVersions('apps/v1', 'Deployment'), ''],
    ["the hub's own MachineSet", ...createEditedVersions('machine.openshift.io/v1beta1', 'MachineSet'), ''],
    [
      'a Placement that an ApplicationSet uses too',
      [PROD, ...twicePlaced],
      [EU, ...twicePlaced],
      'may remove ApplicationSet shop/web',
    ],
    [
      'a label that an ApplicationSet selects',
      [east, byLabel],
      [createCluster('east', { env: 'prod' }), byLabel],
      'may no longer select "east"',
    ],
  ])('%s', expectResult);

  test('finds an Application that only the hub has in a deleted namespace', async () => {
    const { text } = await planChange([...FLEET, application], [createNamespace('shop'), east], [east]);
    expect(text).toContain('the Application "web" is deleted');
  });
});

test('lists the deletions of each group of clusters in JSON', async () => {
  const [oldObjects, newObjects] = [
    [EU, ...createBoundPolicy([kept, billing]).slice(1)],
    createBoundPolicy([kept, createMustNotHave(createNamespace('old'))]),
  ];
  const [delivered] = (await planChange([...FLEET, ...oldObjects], oldObjects, newObjects)).json.placements[0].carries;
  const pruned = { kind: 'Namespace', namespace: '', name: 'billing', cause: 'pruned', certain: true };
  const removed = { ...pruned, name: 'old', cause: 'mustnothave' };
  expect(delivered.update).toEqual({ clusters: ['east', 'north'], maybe: [], deletes: [pruned, removed] });
  expect(delivered.deletions).toEqual([
    { trigger: 'arrival', clusters: ['west'], maybe: [], objects: [removed] },
    { trigger: 'update', clusters: ['east', 'north'], maybe: [], objects: [pruned, removed] },
  ]);
});
