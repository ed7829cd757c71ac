import { expect, test } from 'vitest';
import { createExampleConfigurationPolicy, createExamplePolicy } from '../../../src/packs/policy/examples.ts';
import { createExamplePlacement } from '../../../src/packs/ocm/examples.ts';
import { runCheck, createAwsMachineSet, toYaml } from './support.ts';

const TAINTS = [{ key: 'storage', effect: 'NoSchedule' }];
const SPEC = 'spec.template.spec';

function createSet(editSet: (spec: any, set: any) => void) {
  const set = createAwsMachineSet();
  editSet(set.spec.template.spec, set);
  return set;
}

const createObjectSchema = (properties: object) => ({ type: 'object', properties });
const WIDGET_SCHEMA = createObjectSchema({
  spec: createObjectSchema({
    size: { type: 'integer' },
    parts: { type: 'array', items: createObjectSchema({ weight: { type: 'integer' } }) },
  }),
  status: createObjectSchema({ phase: { type: 'string' } }),
});
const WIDGET_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.acme.dev' },
  spec: {
    group: 'acme.dev',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [{ name: 'v1', served: true, schema: { openAPIV3Schema: WIDGET_SCHEMA } }],
  },
};
const createWidget = (fields: object) => ({
  apiVersion: 'acme.dev/v1',
  kind: 'Widget',
  metadata: { name: 'a' },
  ...fields,
});

const taintsInProviderSpec = createSet((spec) => (spec.providerSpec.taints = TAINTS));
const entry = { complianceType: 'musthave', objectDefinition: taintsInProviderSpec };

const CASES: [name: string, object: object, expectedRemediation: string][] = [
  ['one level up', taintsInProviderSpec, `move it to ${SPEC}.taints`],
  [
    'out of the provider spec',
    createSet((spec) => (spec.providerSpec.value.taints = TAINTS)),
    `move it to ${SPEC}.taints`,
  ],
  ['down into the machine spec', createSet((_spec, set) => (set.spec.taints = TAINTS)), `move it to ${SPEC}.taints`],
  [
    'down into the provider spec',
    createSet((spec) => (spec.keyName = 'a')),
    `move it to ${SPEC}.providerSpec.value.keyName`,
  ],
  ['up into the set', createSet((spec) => (spec.deletePolicy = 'Oldest')), 'move it to spec.deletePolicy'],
  [
    'across',
    createSet((spec) => (spec.providerSpec.value.subnet.availabilityZone = 'eu-west-1a')),
    `move it to ${SPEC}.providerSpec.value.placement.availabilityZone`,
  ],
  [
    'to a list that is set',
    createSet((spec) => (spec.taints = spec.providerSpec.taints = TAINTS)),
    `move its content into ${SPEC}.taints`,
  ],
  ['to a scalar that is set', createSet((spec) => (spec.replicas = 3)), 'remove it'],
  ['of another type', createSet((spec) => (spec.providerSpec.taints = 'none')), 'remove it'],
  ['with a generic key', createSet((spec) => (spec.lifecycleHooks.namespace = 'a')), 'remove it'],
  [
    'in a policy',
    createExamplePolicy([createExampleConfigurationPolicy({ 'object-templates': [entry] })]),
    `move it to ${SPEC}.taints`,
  ],
  [
    'in raw text',
    createExamplePolicy([
      createExampleConfigurationPolicy({ 'object-templates': undefined, 'object-templates-raw': toYaml([entry]) }),
    ]),
    `move it to ${SPEC}.taints`,
  ],
  [
    'into a list',
    createExamplePlacement({ labelSelector: {} }),
    'move it to spec.predicates[*].requiredClusterSelector.labelSelector',
  ],
  ['down, by a CRD', createWidget({ spec: { weight: 1 } }), 'move it to spec.parts[*].weight'],
  ['up, by a CRD', createWidget({ spec: { parts: [{ size: 1 }] } }), 'move it to spec.size'],
  ['into metadata, by a CRD', createWidget({ labels: {} }), 'move it to metadata.labels'],
  ['not into status', createWidget({ spec: { phase: 'a' } }), 'the fields here are parts and size'],
];

const files = Object.fromEntries(CASES.map(([name, object]) => [`${name}.yaml`, JSON.stringify(object)]));
const { findings } = await runCheck({ ...files, 'crd.yaml': WIDGET_CRD });

test.each(CASES)('a misplaced field: %s', (name, _object, expectedRemediation) => {
  const messages = findings.filter(({ file, message }) => file === `${name}.yaml` && message.includes('unknown'));
  expect(messages.map(({ message }) => message.replace(/^.*; | \(line .*/g, ''))).toEqual([expectedRemediation]);
});
