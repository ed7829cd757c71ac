import { describe, expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { loadSetup } from '../../../src/config/setup.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { DISABLE_TEMPLATES } from '../../../src/kinds/policy-template-values.ts';
import {
  EXAMPLE_OBJECT,
  createExampleConfigurationPolicy,
  createExampleOperatorPolicy,
  createExamplePolicy,
  wrapInPolicy,
} from '../../../src/packs/policy/examples.ts';
import { createPolicyWithRawText, createPolicyWithValue } from '../../../src/packs/policy/templates/examples.ts';
import { createPackTester } from '../../support/pack-tester.ts';
import { createInvalidMachineSet, createAwsMachineSet, toYaml } from '../check/support.ts';

const { packs } = await loadSetup(undefined);
const RAW = 'spec[policy-templates][0].objectDefinition.spec[object-templates-raw]';
const rules = packs.flatMap((pack) => pack.rules).filter(({ id }) => !/bound|cluster-namespace/.test(id));
const runPack = createPackTester({ name: 'policy', rules }, { abbreviations: [[/^(\S+ \S+) .*/, '$1']] });

/** Returns the engine's findings, which have the `offset` that `runPack` omits. */
async function getEngineFindings(object: any, source: 'admission' | 'audit') {
  const change =
    source === 'audit' ? ({ operation: 'UPDATE', oldObject: object } as const) : ({ operation: 'CREATE' } as const);
  const review = { source, ...change, ...getGroupVersionKind(object), namespace: 'policies', object };
  const { findings } = await new Engine(packs).validate(review, new StaticState([]));
  return findings.filter(({ rule }) => rules.some(({ id }) => id === rule));
}

const disableTemplates = (object: any) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { [DISABLE_TEMPLATES]: 'true' } },
});
const createPolicyWithData = (data: object) => wrapInPolicy({ ...EXAMPLE_OBJECT, data });
const formatObjectTemplate = (objectDefinition: object, complianceType = 'musthave') =>
  toYaml([{ complianceType, objectDefinition }]);
const ITEM = formatObjectTemplate(EXAMPLE_OBJECT);
const SYNTAX = 'deny template-syntax';

describe('a value', () => {
  test.each([
    ['a\n{{ if .a }}\nb', SYNTAX, 'line 2 of the template does not parse: this if has no end'],
    ['{{hub .a }}', SYNTAX, 'line 1 of the hub template'],
    ['{{ .a }\nb: {{ .c }}', SYNTAX, 'line 1 of'],
    ['{{ upper .a\nb: {{ .c }}', SYNTAX, 'line 1 of the template does not parse: this action is never closed'],
    ['{{hub if .a hub}}\nx\n{{hub else hub}}\n{{ upper "a }}\n{{hub end hub}}', SYNTAX, 'line 4 of the template'],
    ['{{hub $a := 1 hub}}{{ $a }}', SYNTAX, '"$a" is not defined'],
    [`{{ printf "%c" 'a' }}`, SYNTAX, "doubles each '"],
    ['a \n{{ upper "a" }}\n', SYNTAX, 'the space at the end of line 1'],
    ['{{hub upper "a" hub}}\n🙂\n', SYNTAX, 'the emoji or control character in line 2'],
    [
      '{{hub if .a hub}}{{ if .x }}{{hub end hub}}{{hub if .b hub}}{{ if .y }}{{hub end hub}}{{ end }}',
      'warn template-syntax',
      'no end',
    ],
    ['{{ fromSecrets "a" "b" "c" }}', 'warn template-functions', 'did you mean "fromSecret"'],
    ['{{ hub .a hub }}', 'warn template-functions,warn template-functions', 'starts with {{hub'],
    ['{{ "a" | protect }}', 'warn template-functions', 'only in a hub template'],
    ['{{ env "HOME" }}', 'warn template-functions', 'do not allow'],
    ['{{ "a" | upper "b" }}', 'warn template-arguments', 'upper takes 1 argument, and gets 2, counting'],
    ['{{ (lookup "v1" "Pod" "a").spec }}', 'warn template-arguments', 'at least 4 arguments, and gets 3'],
    ['{{ printf "%s" upper }}', 'warn template-arguments', 'and gets 0'],
    ['{{hub copySecretData "other" "a" hub}}', 'deny hub-template-namespace', 'move the object to "policies"'],
    ['{{hub (lookup "v1" "Pod" `other` "a").spec hub}}', 'deny hub-template-namespace', '"other"'],
    ['{{hub lookup "config.openshift.io/v1" "DNS" "" "cluster" hub}}', 'deny hub-template-scope', '"DNS"'],
    [
      '{{hub lookup "cluster.open-cluster-management.io/v1" "ManagedCluster" "" "" hub}}',
      'deny hub-template-scope',
      'ManagedCluster',
    ],
  ])('%j is reported', async (value, expected, expectedMessage) => {
    const result = await runPack({ object: createPolicyWithValue(value) });
    expect(result.summaries.join()).toBe(expected);
    expect(result.messages).toContain(expectedMessage);
  });

  test.each([
    `a\n{{ printf "%c" 'a' }}`,
    'a \n{{ upper `a` }}\n',
    '{{ fromSecret "other" "{{hub .ManagedClusterName hub}}" "key" }}',
    '{{ fromSecret {{hub .arguments hub}} }}',
    '{{ add 1{{hub .zeros hub}} 2 }}',
    '{{hub printf "{{ if %s }}" .a hub}}x{{ end }}',
    '{{hub if .a hub}}{{ if .x }}{{hub end hub}}y{{hub if .a hub}}{{ end }}{{hub end hub}}',
    '{{hub fromSecret "policies" "a" "b" | protect hub}} {{hub fromSecret .PolicyMetadata.namespace "a" "b" hub}}',
    '{{hub lookup "cluster.open-cluster-management.io/v1" "ManagedCluster" "" .ManagedClusterName hub}}',
    '{{ skipObject }}{{ now.Year }}{{ htpasswd "a" "b" }}',
  ])('%j passes', async (value) =>
    expect((await runPack({ object: createPolicyWithValue(value) })).summaries).toEqual([]),
  );

  test('is skipped, with no finding, if its nesting exceeds the limit', async () => {
    const value = `{{ ${'('.repeat(300)}1${')'.repeat(300)} }}`;
    const { findings, summaries } = await runPack({ object: createPolicyWithValue(value) });
    expect(findings).toEqual([]);
    expect(summaries).toContain('skipped template-syntax');
  });

  test('has the offset of its violation', async () => {
    const value = '{{hub .a hub}}\n  {{ $b }}';
    expect(await getEngineFindings(createPolicyWithValue(value), 'admission')).toMatchObject([
      { offset: value.indexOf('$b') },
    ]);
  });

  test('sees the variables of the fields that sort before it', async () => {
    expect(
      (await runPack({ object: createPolicyWithData({ a10: '{{ $x }}', a9: '{{ $x := 1 }}' }) })).summaries,
    ).toEqual([]);
    expect((await runPack({ object: createPolicyWithData({ b: '{{ $x := 1 }}', a: '{{ $x }}' }) })).summaries).toEqual([
      SYNTAX,
    ]);
  });
});

describe('which text is a template', () => {
  const createConfigurationPolicy = (value: string) =>
    createExampleConfigurationPolicy({
      'object-templates': [{ complianceType: 'musthave', objectDefinition: { ...EXAMPLE_OBJECT, data: { value } } }],
    });
  const createConstraint = (message: string) => ({
    apiVersion: 'constraints.gatekeeper.sh/v1beta1',
    kind: 'Labels',
    metadata: { name: 'a' },
    spec: { message },
  });
  const lookup = createConfigurationPolicy('{{hub fromSecret "other" "a" "b" hub}}');

  test.each([
    ['a ConfigurationPolicy by itself', createConfigurationPolicy('{{ end }}'), [SYNTAX]],
    ['its own annotation', createExamplePolicy([disableTemplates(createConfigurationPolicy('{{ end }}'))]), []],
    [
      "the Policy's annotation, for the hub",
      disableTemplates(createExamplePolicy([createConfigurationPolicy('{{hub end hub}}')])),
      [],
    ],
    [
      "the Policy's annotation, for the cluster",
      disableTemplates(createExamplePolicy([createConfigurationPolicy('{{ end }}')])),
      [SYNTAX],
    ],
    [
      "the template's annotation, for the hub",
      createExamplePolicy([disableTemplates(createConfigurationPolicy('{{hub end hub}}'))]),
      [SYNTAX],
    ],
    ['an OperatorPolicy', createExamplePolicy([createExampleOperatorPolicy({ versions: ['{{ end }}'] })]), [SYNTAX]],
    ["Gatekeeper's kinds, for the cluster", createExamplePolicy([createConstraint('{{ end }}')]), []],
    ["Gatekeeper's kinds, for the hub", createExamplePolicy([createConstraint('{{hub end hub}}')]), [SYNTAX]],
    [
      'a Policy in a Policy, once',
      wrapInPolicy(createPolicyWithValue('{{ end }}')),
      [SYNTAX, 'skipped shared-template-names'],
    ],
    [
      'a lookup with a service account',
      createExamplePolicy([lookup], { hubTemplateOptions: { serviceAccountName: 'a' } }),
      [],
    ],
    ['a lookup with no Policy', lookup, []],
  ])('%s', async (_, object, expected) => expect((await runPack({ object })).summaries).toEqual(expected));
});

describe('a template in an embedded object', () => {
  const createMachineSet = (value: string) => {
    const object = createAwsMachineSet(undefined, 'workers');
    return {
      ...object,
      metadata: { ...object.metadata, name: value, labels: { a: value } },
      spec: { ...object.spec, replicas: value },
    };
  };

  test.each(['{{ .a }}', '{{hub .a hub}}'])('%s does not violate the schema', async (value) => {
    expect((await runPack({ object: wrapInPolicy(createMachineSet(value), 'mustonlyhave') })).summaries).toEqual([]);
  });

  test('is text when templates are off', async () => {
    const policy: any = wrapInPolicy(createMachineSet('{{ .a }}'));
    const { summaries } = await runPack({
      object: createExamplePolicy([disableTemplates(policy.spec['policy-templates'][0].objectDefinition)]),
    });
    expect(summaries).toContain('deny fleetgate/metadata');
  });

  test('does not hide a violation in another field', async () => {
    expect((await runPack({ object: wrapInPolicy(createInvalidMachineSet('{{ .a }}')) })).summaries).toEqual([
      'deny machine-api/unique-hook-names',
    ]);
  });
});

describe('raw text', () => {
  const formatLabeledItem = (value: string) => `${ITEM}      labels:\n        a: ${value}\n`;

  test.each([
    [
      'a violation in one branch',
      `{{ if .a }}\n${ITEM}{{ else }}\n${formatObjectTemplate(createInvalidMachineSet())}{{ end }}`,
      ['deny machine-api/unique-hook-names'],
    ],
    [
      'a violation beside branches, once',
      `${formatObjectTemplate(createInvalidMachineSet())}{{hub if .a hub}}\n${ITEM}{{hub else hub}}\n${ITEM}{{hub end hub}}`,
      ['deny machine-api/unique-hook-names'],
    ],
    ['mustnothave', formatObjectTemplate(createInvalidMachineSet(), 'mustnothave'), []],
    ['a complianceType that is printed', formatObjectTemplate(createInvalidMachineSet(), '{{ .type }}'), []],
    ['no apiVersion', formatObjectTemplate({ ...EXAMPLE_OBJECT, apiVersion: undefined }), ['deny object-type']],
    ['no namespace', ITEM.replace(/ +namespace.*\n/, ''), ['deny object-namespace']],
    ['a namespace that may be printed', ITEM.replace(/namespace.*/, '{{ .more | autoindent }}'), []],
    ['a value that only the CRD rejects', formatObjectTemplate(EXAMPLE_OBJECT, 'must-have'), ['warn fields']],
    ['no list', 'complianceType: musthave\n', ['deny fields']],
    ['only a template', '{{ .all }}', []],
    ['bad YAML in a loop', `{{ range .a }}\n${ITEM}    data: a: b\n{{ end }}`, ['deny raw-yaml']],
    ['bad YAML that a template may fix', `${ITEM}    data: {{ .a }}: b }\n`, []],
    ['yes, with no templates', formatLabeledItem('yes'), ['deny fleetgate/metadata']],
    ['yes, with templates', `{{ $a := 1 }}\n${formatLabeledItem('yes')}`, []],
    ['a repeated key, with no templates', `${ITEM}      name: web\n`, ['warn raw-yaml']],
    ['a repeated key, with templates', `${ITEM}      name: {{ .a }}\n`, ['deny raw-yaml']],
    [
      'a key in each of two branches',
      `${ITEM}{{ if .a }}\n    data: {}\n{{ end }}{{ if .b }}\n    data: {}\n{{ end }}`,
      [],
    ],
    ['a second document', `---\n${ITEM}---\n${ITEM}`, ['warn raw-yaml']],
    [
      'aliases past our limit',
      `- &a [${'1,'.repeat(200)}]\n- [${'*a,'.repeat(200)}]\n`,
      ['skipped raw-yaml', 'skipped fleetgate/limits'],
    ],
    ['skipObject', `{{ skipObject }}\n${ITEM}`, ['warn template-functions']],
  ])('with %s', async (_, text, expected) =>
    expect((await runPack({ object: createPolicyWithRawText(text) })).summaries).toEqual(expected),
  );

  test('is not read when templates are off', async () => {
    const { summaries, messages } = await runPack({
      object: disableTemplates(createExampleConfigurationPolicy({ 'object-templates-raw': '{{ end }}: a: b' })),
    });
    expect([summaries, messages]).toEqual([['warn raw-yaml'], expect.stringContaining('ignores this field')]);
  });

  test('has its findings at their field, offset and line, in an audit too', async () => {
    const text = `{{hub if .a hub}}\n{{ range .b }}\n${formatObjectTemplate(createInvalidMachineSet())}{{ end }}\n{{hub end hub}}`;
    const object = createPolicyWithRawText(text);
    const [finding] = await getEngineFindings(object, 'audit');
    const offset = text.lastIndexOf('drain');
    expect(finding).toMatchObject({ severity: 'deny', offset });
    expect(finding!.at.toString().replace(/\.(\w+-[\w-]+)/g, '[$1]')).toBe(
      `${RAW}[0].objectDefinition.spec.template.spec.lifecycleHooks.preDrain[1].name`,
    );
    expect(finding!.message).toContain(`(line ${text.slice(0, offset).split('\n').length} of object-templates-raw)`);
  });

  test('ratchets an existing violation when the surrounding text changes, and denies a new one', async () => {
    const stored = formatObjectTemplate(createInvalidMachineSet('{{ .name }}'));
    const old = createPolicyWithRawText(stored);
    const moved = await runPack({
      object: createPolicyWithRawText(formatObjectTemplate({ ...EXAMPLE_OBJECT, data: { a: '{{ .a }}' } }) + stored),
      oldObject: old,
    });
    expect(moved.summaries).toEqual(['warn machine-api/unique-hook-names']);
    expect(
      (
        await runPack({
          object: createPolicyWithRawText(stored + formatObjectTemplate(createInvalidMachineSet('other'))),
          oldObject: old,
        })
      ).summaries,
    ).toContain('deny machine-api/unique-hook-names');
  });
});

test("a hub's variable may come from another part of the Policy that a ConfigurationPolicy will be put in", async () => {
  const objectDefinition = { ...EXAMPLE_OBJECT, data: { site: '{{hub $site hub}}' } };
  const part = createExampleConfigurationPolicy({
    'object-templates': [{ complianceType: 'musthave', objectDefinition }],
  });
  expect((await runPack({ object: part })).summaries).toEqual(['warn template-syntax']);
  expect((await runPack({ object: createExamplePolicy([part]) })).summaries).toEqual(['deny template-syntax']);
});
