import { describe, expect, test } from 'vitest';
import { createExampleConfigurationPolicy, createExamplePolicy } from '../../../src/packs/policy/examples.ts';
import { createMinimalCrd } from '../../support/crds.ts';
import { createCrdWithSpec, FEATURE_CRDS } from '../../support/feature-crds.ts';
import { runCheck, createAwsMachineSet, toYaml } from './support.ts';

const STRING_SCHEMA = { type: 'string' };
const createObjectSchema = (properties: object, overrides = {}) => ({ type: 'object', properties, ...overrides });
const createWidgetCrd = (overrides = {}) =>
  createCrdWithSpec(
    'Widget',
    createObjectSchema(
      { size: { ...STRING_SCHEMA, enum: ['small', 'large'] }, colour: STRING_SCHEMA, ...overrides },
      { required: ['size'] },
    ),
  );
const CRD = createWidgetCrd();
const NEWER = createWidgetCrd({ shape: STRING_SCHEMA });
const metadata = { name: 'a', namespace: 'shop' };
const createAcmeObject = (kind: string, spec: unknown, apiVersion = 'acme.dev/v1') => ({
  apiVersion,
  kind,
  metadata,
  spec,
});
const createWidget = (spec: object) => createAcmeObject('Widget', { size: 'small', ...spec });
const ROUND = createWidget({ shape: 'round' });
const WITH_STATE = ['a.yaml', '--state', 'state.yaml'];

async function summarizeFindings(files: Record<string, unknown>, args?: string[]) {
  const { findings, stderr } = await runCheck(files, args);
  expect(stderr).toBe('');
  return findings.map(({ severity, field }) => `${severity} ${field}`);
}

describe('an object of any kind', () => {
  test('is denied in the fleetgate message format, with each violation reported once', async () => {
    const objects = [
      createWidget({ size: 'smal', color: 'red', colour: 1 }),
      createAcmeObject('Widget', {}),
      createAcmeObject('Widget', {}, 'acme.dev/v1alpha1'),
      createAcmeObject('Collection', { ports: [{ port: 80 }, { port: 80, protocol: 'TCP' }], one: {} }),
      createAcmeObject('Rule', { union: { type: 'A' }, range: { min: 6 } }),
      createAcmeObject('Format', { password: 123456, byte: 'hunter2' }),
    ];
    const { findings, status } = await runCheck({ 'a.yaml': toYaml(CRD, ...FEATURE_CRDS, ...objects) });
    expect(status).toBe(1);
    expect(findings.map(({ field, message }) => `${field}: ${message}`).sort()).toEqual([
      'apiVersion: Invalid value: "acme.dev/v1alpha1": Widget is not served at this version; use "acme.dev/v1"',
      'spec.byte: Invalid value: encode it in base64',
      'spec.color: Forbidden: unknown field (did you mean "colour"?)',
      'spec.colour: Invalid value: 1: it must be a string; put it in quotes',
      'spec.one: Invalid value: an object: set exactly one of a or b',
      'spec.password: Invalid value: it must be a string; put it in quotes',
      'spec.ports[1].port: Duplicate value: 80: give each item its own port or protocol',
      'spec.range: Invalid value: an object: it must satisfy self.min <= self.max',
      'spec.size: Required value: set size to "small" or "large"',
      'spec.size: Unsupported value: "smal": use "small" or "large" (did you mean "small"?)',
      'spec.union: Invalid value: an object: a goes with A',
    ]);
  });

  test.each([
    ['a function', { address: 'no address' }],
    ['a duration', { wait: '2h' }],
    ['the equality of sets', { sets: { a: [1, 2] } }],
  ])('counts a CEL rule as skipped that needs %s', async (_, spec) => {
    const { findings, skipped, status } = await runCheck({
      'a.yaml': toYaml(...FEATURE_CRDS, createAcmeObject('Rule', spec)),
    });
    expect({ findings, status }).toEqual({ findings: [], status: 0 });
    expect(skipped).toMatchObject([{ rule: 'fleetgate/schema', count: 1 }]);
  });

  test('matches a pattern that backtracks exponentially in JavaScript', async () => {
    const slow = createWidgetCrd({ shape: { ...STRING_SCHEMA, pattern: '^(a+)+$' } });
    expect(
      await summarizeFindings({ 'a.yaml': toYaml(slow, createWidget({ shape: `${'a'.repeat(5000)}!` })) }),
    ).toEqual(['deny spec.shape']);
  });

  test('is validated as an update: a transition rule runs, and an existing violation is a warning', async () => {
    const createRuleObject = (fixed: string) => createAcmeObject('Rule', { fixed, slug: 'X' });
    const files = {
      'a.yaml': createRuleObject('b'),
      'old/a.yaml': createRuleObject('a'),
      'state.yaml': toYaml(...FEATURE_CRDS),
    };
    expect(await summarizeFindings(files, [...WITH_STATE, '--old', 'old'])).toEqual([
      'deny spec.fixed',
      'warn spec.slug',
    ]);
  });

  test('is not covered when no schema describes it, or the rule is off', async () => {
    const files = {
      'a.yaml': toYaml(CRD, ROUND, createAcmeObject('Gadget', 1)),
      'off.yaml': { rules: { 'fleetgate/schema': 'off' } },
    };
    expect((await runCheck(files, ['a.yaml'])).summary).toMatchObject({ checked: 1, notCovered: 2 });
    expect((await runCheck(files, ['a.yaml', '--config', 'off.yaml'])).summary).toMatchObject({ checked: 0 });
  });

  test('does not crash on a CRD whose keywords are of any type', async () => {
    const keywords =
      'type properties items required enum pattern format default allOf oneOf not additionalProperties x-kubernetes-validations';
    const malformedSchemas = [null, 1, '(', [null, 1], { a: null }].flatMap((value) =>
      keywords.split(' ').map((key) => ({ [key]: value })),
    );
    const schemas = Object.fromEntries(malformedSchemas.map((schema, index) => [`f${index}`, schema]));
    const objects = ['a', [1], { a: 1 }].map((value) =>
      createWidget(Object.fromEntries(Object.keys(schemas).map((key) => [key, value]))),
    );
    expect((await runCheck({ 'a.yaml': toYaml(createWidgetCrd(schemas), ...objects) })).stderr).toBe('');
  });
});

describe('values that a file leaves unknown', () => {
  const patch = { patch: toYaml([{ op: 'add', path: '/spec/size', value: 'small' }]), target: { kind: 'Widget' } };
  test.each([
    ['a placeholder', { 'a.yaml': createWidget({ size: '${SIZE}', color: '${COLOR}' }) }, ['deny spec.color']],
    [
      'a patch',
      { 'a.yaml': createAcmeObject('Widget', {}), 'kustomization.yaml': { resources: ['a.yaml'], patches: [patch] } },
      [],
    ],
    [
      'a placeholder beside a CEL rule',
      { 'a.yaml': toYaml(...FEATURE_CRDS, createAcmeObject('Rule', { ratio: '${RATIO}', slug: 'X' })) },
      ['deny spec.slug'],
    ],
    ['SOPS', { 'a.yaml': { ...createWidget({ size: 'ENC[AES256_GCM,data:a]' }), sops: {} } }, []],
    [
      'a template',
      { 'a.yaml': `${toYaml(createWidget({}))}  {{- if .Values.new }}\n  shape: round\n  {{- end }}\n` },
      ['warn spec.shape'],
    ],
  ])('%s', async (_, files, expected) => {
    expect(await summarizeFindings({ 'crd.yaml': CRD, ...files })).toEqual(expected);
  });
});

describe('CRD selection', () => {
  const withoutVersion = { ...CRD, spec: { ...CRD.spec, versions: [{ ...CRD.spec.versions[0], name: 'v1alpha0' }] } };
  const patched = {
    resources: ['crd.yaml'],
    patches: [{ patch: toYaml([{ op: 'remove', path: '/spec/versions/0/schema' }]), target: { kind: CRD.kind } }],
  };
  test.each([
    ['one in the state', { 'state.yaml': CRD }, WITH_STATE, ['deny spec.shape']],
    ['one beside the object', { 'crd.yaml': CRD }, ['.'], ['deny spec.shape']],
    ['one in crds/ warns', { 'crds/acme/crd.yaml': CRD }, ['.'], ['warn spec.shape']],
    ['one in crds/ that is named', { 'crds/acme/crd.yaml': CRD }, ['crds', 'a.yaml'], ['deny spec.shape']],
    ["one that lacks the object's version warns", { 'crd.yaml': withoutVersion }, ['.'], ['warn apiVersion']],
    ['one elsewhere warns', { 'backup/crd.yaml': CRD }, ['.'], ['warn spec.shape']],
    ['one elsewhere that is named', { 'backup/crd.yaml': CRD }, ['backup', 'a.yaml'], ['deny spec.shape']],
    ['one in the context causes no finding', { '.git/HEAD': '', 'crd.yaml': CRD }, ['a.yaml'], []],
    ['one in the context removes a finding', { '.git/HEAD': '', 'crd.yaml': NEWER, 'state.yaml': CRD }, WITH_STATE, []],
    ['two that disagree', { 'crd.yaml': CRD, 'newer.yaml': NEWER }, ['.'], []],
    ["a newer one than the cluster's", { 'crd.yaml': NEWER, 'state.yaml': CRD }, ['crd.yaml', ...WITH_STATE], []],
    [
      "an older one than the cluster's",
      { 'crd.yaml': CRD, 'state.yaml': NEWER },
      ['crd.yaml', ...WITH_STATE],
      ['warn spec.shape'],
    ],
    ['one that is patched', { 'crd.yaml': CRD, 'kustomization.yaml': patched }, ['.'], []],
  ])('%s', async (_, files, args, expected) => {
    expect(await summarizeFindings({ 'a.yaml': ROUND, ...files }, args)).toEqual(expected);
  });
});

describe('a kind that also has a built-in schema', () => {
  const FREE_FORM_SCHEMA = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const createMachineSetCrd = (overrides: object, version = 'v1beta1') => {
    const base = createMinimalCrd(`machine.openshift.io/${version}`, 'MachineSet');
    const spec = createObjectSchema({
      replicas: { type: 'integer' },
      selector: FREE_FORM_SCHEMA,
      template: FREE_FORM_SCHEMA,
      ...overrides,
    });
    const versions = [{ name: version, served: true, schema: { openAPIV3Schema: createObjectSchema({ spec }) } }];
    return { ...base, spec: { ...base.spec, versions } };
  };
  test.each([
    ['a wrong type is reported once', { replicas: 'two' }, createMachineSetCrd({}), ['deny spec.replicas']],
    ['an unknown field is reported once', { replicaz: 2 }, createMachineSetCrd({}), ['deny spec.replicaz']],
    [
      'a field that only the built-in schema defines',
      { minReadySeconds: 2 },
      createMachineSetCrd({}),
      ['deny spec.minReadySeconds'],
    ],
    ['a field that only the cluster defines', { surge: 'a' }, createMachineSetCrd({ surge: STRING_SCHEMA }), []],
    [
      'a value that only the cluster defines',
      { deletePolicy: 'Idle' },
      createMachineSetCrd({ deletePolicy: { ...STRING_SCHEMA, enum: ['Idle'] } }),
      [],
    ],
    ['a version that the cluster does not serve', {}, createMachineSetCrd({}, 'v1'), ['deny apiVersion']],
  ])('%s', async (_, spec, crd, expected) => {
    const object = createAwsMachineSet();
    Object.assign(object.spec, spec);
    expect(await summarizeFindings({ 'a.yaml': object, 'state.yaml': crd }, WITH_STATE)).toEqual(expected);
  });

  test('an adjacent CRD that was not named only warns, since the platform installs its own', async () => {
    const object = createAwsMachineSet();
    object.spec.minReadySeconds = 2;
    expect(await summarizeFindings({ 'a.yaml': object, 'crd.yaml': createMachineSetCrd({}) }, ['.'])).toEqual([
      'warn spec.minReadySeconds',
    ]);
  });

  test('a version that only the cluster defines', async () => {
    const object = { ...createAwsMachineSet(), apiVersion: 'machine.openshift.io/v1' };
    expect(
      await summarizeFindings({ 'a.yaml': object, 'state.yaml': createMachineSetCrd({}, 'v1') }, WITH_STATE),
    ).toEqual([]);
  });
});

describe('inside a Policy', () => {
  const objectDefinition = createAcmeObject('Widget', { color: 'red' });
  const getSchemaFindings = async (spec: object) => {
    const policy = createExamplePolicy([createExampleConfigurationPolicy({ 'object-templates': undefined, ...spec })]);
    const { findings } = await runCheck({ 'a.yaml': JSON.stringify(policy), 'state.yaml': CRD }, WITH_STATE);
    return findings
      .filter(({ rule }) => rule === 'fleetgate/schema')
      .map(({ severity, field }) => `${severity} ${field.split('.').at(-1)}`)
      .sort();
  };
  test.each([
    ['musthave', ['warn color']],
    ['mustonlyhave', ['warn color', 'warn size']],
    ['mustnothave', []],
  ])('under %s', async (complianceType, expected) => {
    const templates = [{ complianceType, objectDefinition }];
    expect(await getSchemaFindings({ 'object-templates': templates })).toEqual(expected);
    expect(await getSchemaFindings({ 'object-templates-raw': toYaml(templates) })).toEqual(expected);
  });

  test.each([
    ['a template', createWidget({ size: '{{ fromClusterClaim "size" }}' })],
    ['a kind that the hub does not know', createAcmeObject('Gadget', 1)],
  ])('%s is not a violation', async (_, objectDefinition) => {
    expect(
      await getSchemaFindings({ 'object-templates': [{ complianceType: 'mustonlyhave', objectDefinition }] }),
    ).toEqual([]);
  });
});
