import { expect, test } from 'vitest';
import { DISABLE_TEMPLATES } from '../../../src/kinds/policy-template-values.ts';
import { EXAMPLE_OBJECT, wrapInPolicy } from '../../../src/packs/policy/examples.ts';
import { createPolicyWithRawText, createPolicyWithValue } from '../../../src/packs/policy/templates/examples.ts';
import {
  runCheck,
  createInvalidMachineSet,
  createFixtureDirectory,
  findLastPosition,
  createAwsMachineSet,
  toYaml,
} from './support.ts';

const INDENT = `\n${' '.repeat(22)}`;
const CHART = { 'Chart.yaml': 'name: a\n' };
/** Returns the YAML of a Policy with `value` inserted as raw source text. */
const createPolicyYaml = (value: string) =>
  toYaml(createPolicyWithValue('VALUE')).replace('VALUE', () => value.replaceAll('\n', INDENT));
const getLocations = (files: Record<string, string>, substring: string) =>
  Object.entries(files).map(([file, text]) => `${file}:${findLastPosition(text, substring)}`);

test('reports the line and column of a template error in every scalar style', async () => {
  const files = {
    'block.yaml': createPolicyYaml('|\n{{ "a" }}\n\n  {{ $lost }}'),
    'double.yaml': createPolicyYaml('"{{ \\"\\u0061\\" }}\\n\\\n\\ {{ $lost }}"'),
    'folded.yaml': createPolicyYaml('>-\n{{ "a" }}\n{{ $lost }}'),
    'plain.yaml': createPolicyYaml('a{{ "a" }}\nb{{ $lost }}'),
    'single.yaml': createPolicyYaml("'it''s\n{{ $lost }}'"),
  };
  expect((await runCheck(files)).locations).toEqual(getLocations(files, '$lost'));
  const key = { 'key.yaml': createPolicyYaml('|\na').replace('value:', () => "'{{ $lost }}':") };
  expect((await runCheck(key)).locations).toEqual(getLocations(key, "'{{"));
});

test("a chart's escaped templates are parsed, and values that the chart inserts are unknown", async () => {
  const invalid = {
    'templates/a.yaml': createPolicyYaml("'{{ `{{hub upper $lost hub}}` }}'"),
    'templates/b.yaml': createPolicyYaml(
      '|\n{{- if .Values.a }}\na\n{{- end }}\n{{- if .Values.b }}\n{{ "{{" }} upper "{{ .Values.a }}" ) {{ "}}" }} $lost\n{{- end }}',
    ),
  };
  const valid = {
    'templates/c.yaml': createPolicyYaml(
      `'{{ "{{hub" }} fromSecret "{{ .Values.namespace }}" {{ .Values.rest }} {{ "hub}}" }}'`,
    ),
    'templates/d.yaml': createPolicyYaml('|\n{{ include "variables" . | nindent 22 }}\n{{ "{{" }} $a {{ "}}" }}'),
    'templates/e.yaml': createPolicyYaml(
      '|\n{{ if .Values.a }}{{ `{{ if .x }}` }}{{ end }}\n{{ if .Values.b }}{{ `{{ if .y }}` }}{{ end }}\n{{ `{{ end }}` }}',
    ),
  };
  expect((await runCheck({ ...CHART, ...invalid, ...valid })).locations).toEqual([
    `templates/a.yaml:${findLastPosition(invalid['templates/a.yaml'], '$lost')}`,
    `templates/b.yaml:${findLastPosition(invalid['templates/b.yaml'], ')')}`,
  ]);
});

test("does not parse another tool's placeholders and templates as policy templates", async () => {
  const { findings } = await runCheck({
    'envsubst.yaml': createPolicyYaml(`'{{hub fromSecret "\${NAMESPACE}" "a" "b" hub}} {{ add \${SIZE} 1 }}'`),
    'ansible.yaml': createPolicyYaml(`"{{ size | default('a') }}"`).replace('name: web\n', 'name: "{{ name }}"\n'),
    'raw.yaml': createPolicyWithRawText(
      toYaml([{ complianceType: 'musthave', objectDefinition: createAwsMachineSet(undefined, '${NAME}') }]),
    ),
  });
  expect(findings).toEqual([]);
});

test('counts a Policy as partly checked only if a template sets a field that a rule reads', async () => {
  const secret = { ...EXAMPLE_OBJECT, kind: 'Secret', data: { a: '{{ .a }}', b: '{{hub $b := 1 hub}}' } };
  const set = createAwsMachineSet();
  set.spec.replicas = '{{ .a | toInt }}';
  const { skipped, findings } = await runCheck({
    'secret.yaml': wrapInPolicy(secret),
    'raw.yaml': createPolicyWithRawText(
      `{{ range $a := .b }}\n${toYaml([{ complianceType: 'musthave', objectDefinition: secret }])}{{ end }}`,
    ),
    'set.yaml': wrapInPolicy(set),
  });
  expect(findings).toEqual([]);
  expect(skipped.flatMap(({ fields = [] }) => fields)).toMatchObject([
    { file: 'set.yaml', field: expect.stringMatching(/replicas$/) },
  ]);
});

const createGenerator = (policyDefaults: object, ...paths: string[]) => ({
  apiVersion: 'policy.open-cluster-management.io/v1',
  kind: 'PolicyGenerator',
  metadata: { name: 'a' },
  policyDefaults: { namespace: 'policies', ...policyDefaults },
  policies: [{ name: 'a', manifests: paths.map((path) => ({ path })) }],
});

test("a generator's manifests are templates, unless it disables templates", async () => {
  const manifest = toYaml({ ...EXAMPLE_OBJECT, data: { a: '{{ $lost }}' } });
  const bare = toYaml({ 'object-templates-raw': '# a\n{{ $lost }}\n' });
  const inputs = { 'bare.yaml': bare, 'manifest.yaml': manifest };
  const enabled = await runCheck({
    ...inputs,
    'unused.yaml': manifest,
    'g.yaml': createGenerator({}, ...Object.keys(inputs)),
  });
  expect(enabled.locations).toEqual(getLocations(inputs, '$lost'));
  const disabled = createGenerator(
    { configurationPolicyAnnotations: { [DISABLE_TEMPLATES]: 'true' } },
    'manifest.yaml',
  );
  expect((await runCheck({ 'manifest.yaml': manifest, 'g.yaml': disabled })).findings).toEqual([]);
});

test('locates violations in an object-templates-raw file, and ratchets them with --old', async () => {
  const items = [
    createInvalidMachineSet(),
    { ...EXAMPLE_OBJECT, metadata: { name: 'the-generator-may-select-namespaces' } },
  ];
  const text = `{{ if .a }}\n${toYaml(items.map((objectDefinition) => ({ complianceType: 'musthave', objectDefinition })))}{{ end }}\n`;
  const files = { 'raw.yaml': toYaml({ 'object-templates-raw': text }) };
  expect(await runCheck(files)).toMatchObject({ status: 1, locations: getLocations(files, 'drain\n') });
  expect(await runCheck(files, ['.', '--old', createFixtureDirectory(files)])).toMatchObject({
    status: 0,
    findings: [{ severity: 'warn' }],
  });
});
