import { expect, test } from 'vitest';
import type { JsonObject } from '../../../src/core/json.ts';
import { ROOT_POLICY_LABEL } from '../../../src/kinds/policy-copies.ts';
import { createExampleManagedCluster } from '../../../src/packs/ocm/examples.ts';
import {
  wrapInConfigurationPolicy,
  EXAMPLE_OBJECT,
  createExampleConfigurationPolicy,
  createExampleOperatorPolicy,
  createExamplePolicy,
  wrapInPolicy,
} from '../../../src/packs/policy/examples.ts';
import { runPacks } from './support.ts';

const COPY_LABELS = { [ROOT_POLICY_LABEL]: 'a.b', 'policy.open-cluster-management.io/cluster-namespace': 'east' };
const createObject = (apiVersion: string, kind: string, overrides = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'a' },
  ...overrides,
});
const createPolicyWithSelector = (namespaceSelector: object, objectDefinition: object) =>
  createExamplePolicy([
    createExampleConfigurationPolicy({
      namespaceSelector,
      'object-templates': [{ complianceType: 'musthave', objectDefinition }],
    }),
  ]);
const mergeMetadata = (overrides: object, object: JsonObject = EXAMPLE_OBJECT) => ({
  ...object,
  metadata: { ...(object.metadata as object), ...overrides },
});
const GROUP = 'policy.open-cluster-management.io';
const createSubscription = (labels: object) =>
  mergeMetadata({ namespace: 'a', labels }, createObject('operators.coreos.com/v1alpha1', 'Subscription'));
const binding = mergeMetadata(
  { namespace: 'a' },
  createObject('cluster.open-cluster-management.io/v1beta2', 'ManagedClusterSetBinding'),
);
const invalidTemplate = createExampleConfigurationPolicy({ severity: 'med' });

test.each<[string, JsonObject, string[]]>([
  [
    'a template of kind certificate',
    createExamplePolicy([createObject(`${GROUP}/v1`, 'certificate')]),
    ['deny template-type T0.kind'],
  ],
  [
    'an OperatorPolicy at v1',
    createExamplePolicy([{ ...createExampleOperatorPolicy(), apiVersion: `${GROUP}/v1` }]),
    ['deny template-type T0.apiVersion'],
  ],
  ['a Namespace as a template', createExamplePolicy([createObject('v1', 'Namespace')]), ['deny template-type T0.kind']],
  [
    'a template with no name',
    createExamplePolicy([{ ...createExampleConfigurationPolicy(), metadata: {} }]),
    ['deny template-type T0.metadata.name'],
  ],
  [
    'a Gatekeeper constraint',
    createExamplePolicy([createObject('constraints.gatekeeper.sh/v1beta1', 'K8sRequiredLabels')]),
    [],
  ],
  ['a custom policy kind', createExamplePolicy([createObject(`${GROUP}/v1`, 'SamplePolicy')]), []],
  [
    'one name for two kinds',
    createExamplePolicy([createExampleConfigurationPolicy({}, 'quay'), createExampleOperatorPolicy()]),
    ['deny unique-template-names T1.metadata.name'],
  ],
  [
    "a template's own namespace",
    createExamplePolicy([mergeMetadata({ namespace: 'Ignored' }, createExampleConfigurationPolicy())]),
    [],
  ],
  [
    'no apiVersion, under mustnothave',
    wrapInPolicy({ kind: 'Node' }, 'mustnothave'),
    ['deny object-type T0.O0.apiVersion'],
  ],
  [
    'a group with no version',
    wrapInPolicy(createObject('rbac.authorization.k8s.io', 'ClusterRole')),
    ['deny object-type T0.O0.apiVersion'],
  ],
  ['a kind in the core group', wrapInPolicy(createObject('v1', 'ClusterRole')), ['deny object-type T0.O0.apiVersion']],
  ['a kind in lower case', wrapInPolicy(createObject('v1', 'namespace')), ['deny object-type T0.O0.kind']],
  [
    'a removed version',
    wrapInPolicy(createObject('rbac.authorization.k8s.io/v1beta1', 'ClusterRole')),
    ['warn object-type T0.O0.apiVersion'],
  ],
  [
    'no namespace',
    wrapInPolicy(createObject('route.openshift.io/v1', 'Route')),
    ['deny object-namespace T0.O0.metadata.namespace'],
  ],
  ['no namespace, of a kind not known', wrapInPolicy(createObject('acme.dev/v1', 'Widget')), []],
  [
    'only exclude',
    createPolicyWithSelector({ exclude: ['kube-*'] }, createObject('v1', 'Pod')),
    ['deny object-namespace T0.O0.metadata.namespace'],
  ],
  ['an empty label selector', createPolicyWithSelector({ matchLabels: {} }, createObject('v1', 'Pod')), []],
  [
    'a namespace on a Namespace',
    createPolicyWithSelector({ include: ['a'] }, mergeMetadata({ namespace: 'a' }, createObject('v1', 'Namespace'))),
    ['warn object-namespace T0.O0.metadata.namespace'],
  ],
  ['a name as a block', wrapInPolicy(mergeMetadata({ name: 'web\n' })), []],
  ['labels beside metadata', wrapInPolicy({ ...EXAMPLE_OBJECT, labels: {} }), ['warn object-layout T0.O0.labels']],
  [
    'a label that is not a string',
    wrapInPolicy(mergeMetadata({ labels: { a: true } })),
    ['deny fleetgate/metadata T0.O0.metadata.labels.a'],
  ],
  ['the same under mustnothave', wrapInPolicy(mergeMetadata({ labels: { a: true } }), 'mustnothave'), []],
  ['a missing field under musthave', wrapInPolicy(binding), []],
  ['the same under mustonlyhave', wrapInPolicy(binding, 'mustonlyhave'), ['deny ocm/valid-fields T0.O0.spec']],
  [
    'labels that OLM adds to',
    wrapInPolicy(createSubscription({ a: 'b' }), 'mustonlyhave'),
    ['warn mustonlyhave-rewritten T0.O0.metadata.labels'],
  ],
  [
    "labels with OLM's among them",
    wrapInPolicy(createSubscription({ 'operators.coreos.com/a.a': '' }), 'mustonlyhave'),
    [],
  ],
  ['62 characters', createExamplePolicy(undefined, {}, 'a'.repeat(54)), []],
  ['63 characters', createExamplePolicy(undefined, {}, 'a'.repeat(55)), ['deny name-length metadata.name']],
  [
    'a copy',
    mergeMetadata({ name: 'a.b', namespace: 'east', labels: COPY_LABELS }, createExamplePolicy([invalidTemplate])),
    [],
  ],
  [
    'a copy that was moved to another namespace',
    mergeMetadata({ name: 'a.b', namespace: 'policies', labels: COPY_LABELS }, createExamplePolicy([invalidTemplate])),
    [`warn copy-label metadata.labels[${ROOT_POLICY_LABEL}]`, 'deny fields T0.spec.severity'],
  ],
  [
    "63 characters and a copy's label",
    mergeMetadata({ name: 'a'.repeat(55), namespace: 'policies', labels: COPY_LABELS }, createExamplePolicy()),
    ['deny name-length metadata.name', `warn copy-label metadata.labels[${ROOT_POLICY_LABEL}]`],
  ],
  [
    "a copy's label on another Policy",
    mergeMetadata({ labels: { [ROOT_POLICY_LABEL]: 'a.b' } }, createExamplePolicy([invalidTemplate])),
    [`warn copy-label metadata.labels[${ROOT_POLICY_LABEL}]`, 'deny fields T0.spec.severity'],
  ],
])('%s', async (_, object, expected) => expect((await runPacks({ object })).summaries).toEqual(expected));

test("a Policy may not be in a cluster's namespace", async () => {
  const { summaries } = await runPacks({
    object: createExamplePolicy(),
    state: [createExampleManagedCluster({}, {}, 'policies')],
  });
  expect(summaries).toEqual(['deny not-in-cluster-namespace metadata.namespace']);
});

test('ratchets an existing violation when its template moves, and denies a new one', async () => {
  const createPodTemplate = (name: string) =>
    wrapInConfigurationPolicy(createObject('v1', 'Pod', { metadata: { name } }));
  const [stored, added] = ['a', 'b'].map((name) => mergeMetadata({ name }, createPodTemplate(name)));
  const { summaries } = await runPacks({
    object: createExamplePolicy([added!, stored!]),
    oldObject: createExamplePolicy([stored!]),
  });
  expect(summaries).toEqual([
    'deny object-namespace T0.O0.metadata.namespace',
    'warn object-namespace T1.O0.metadata.namespace',
  ]);
});
