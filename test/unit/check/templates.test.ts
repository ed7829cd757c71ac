import { describe, expect, test } from 'vitest';
import {
  runCheck,
  createInvalidMachineSet,
  HOOK_NAMES_RULE,
  findLastPosition,
  createAwsMachineSet,
  toYaml,
} from './support.ts';

const FILE = 'templates/a.yaml';
const createChart = (template: string) => ({ 'Chart.yaml': 'apiVersion: v2\nname: a\n', [FILE]: template });
const [VALID_YAML, INVALID_YAML] = [toYaml(createAwsMachineSet()), toYaml(createInvalidMachineSet())];
const HOOK = '          - name: backup\n            owner: network\n';
const DRAIN = HOOK.replace('backup', 'drain');

describe('a Go template', () => {
  const text = `{{- range .Values.sets }}\n---\n${INVALID_YAML}{{- end }}\n`
    .replace('name: workers', 'name: {{ .name | default "a" }}')
    .replace(
      '  replicas: 2\n',
      '  {{- if .big }}\n  replicas: 9\n  {{- else }}\n  replicas: {{ .size }}\n  {{- end }}\n',
    );

  test.each([FILE, 'anywhere.yaml'])('in %s has a violation reported once, at its source line', async (file) => {
    const { findings, locations, summary, skipped } = await runCheck({ ...createChart(''), [file]: text });
    expect(findings).toMatchObject([{ rule: HOOK_NAMES_RULE, name: '{{…}}' }]);
    expect(locations).toEqual([`${file}:${findLastPosition(text, 'drain\n')}`]);
    expect(summary).toMatchObject({ checked: 1, partlyChecked: 1, skipped: 0 });
    expect(skipped[0].fields.map(({ field }: any) => field)).toEqual(['metadata.name', 'spec.replicas']);
  });

  test('has its existing violations ratcheted, regardless of preceding actions', async () => {
    const files = { 'new/a.yaml': `# {{ .other }}\n${text}`, 'old/a.yaml': text };
    expect((await runCheck(files, ['new', '--old=old'])).findings).toMatchObject([
      { rule: HOOK_NAMES_RULE, severity: 'warn' },
    ]);
  });
});

test.each([
  [
    'a branch duplicates an unconditional item',
    VALID_YAML.replace(HOOK, `{{- if .a }}\n${HOOK}{{- else }}\n${DRAIN}{{- end }}\n`),
    1,
  ],
  [
    'two branches duplicate each other',
    VALID_YAML.replace(HOOK, `{{- if .a }}\n${HOOK}{{- end }}\n{{- if .b }}\n${HOOK}{{- end }}\n`),
    0,
  ],
  [
    'two branches set the same key',
    VALID_YAML.replace(
      '  replicas: 2\n',
      '{{- if .a }}\n  replicas: 2\n{{- end }}\n{{- if .b }}\n  replicas: 3\n{{- end }}\n',
    ),
    0,
  ],
  [
    'a field may be included',
    VALID_YAML.replace(/ +instanceType.*/, '          {{- include "type" . | nindent 10 }}'),
    0,
  ],
  [
    "a field's branch may be mutually exclusive with the provider's",
    VALID_YAML.replace(
      / +kind: AWS.*\n/,
      (line) => `{{- if .aws }}\n${line}{{- end }}\n{{- if .gcp }}\n          tags: [worker]\n{{- end }}\n`,
    ),
    0,
  ],
])('where %s, only a certain violation is reported', async (_name, template, expectedCount) => {
  const { findings, summary } = await runCheck(createChart(template));
  expect([findings.length, summary.checked]).toEqual([expectedCount, 1]);
});

test.each([
  ['a definition', `{{- define "a" }}\n${INVALID_YAML}{{- end }}\n{{ include "a" . }}\n`],
  ['an unknown apiVersion', INVALID_YAML.replace(/apiVersion.*/, 'apiVersion: {{ include "version" . }}')],
  ['syntax that an action prints', INVALID_YAML.replace('replicas: 2', 'replicas: [{{ .close }}')],
])('%s is listed as skipped', async (_name, template) => {
  const { status, skipped } = await runCheck(createChart(template));
  expect([status, skipped]).toMatchObject([0, [{ files: [FILE] }]]);
});

test.each([
  ['an action that is not closed', `{{- if .a }}\n${VALID_YAML}`],
  [
    'bad indentation in its literal part',
    VALID_YAML.replace('name: workers', 'name: {{ .a }}').replace('replicas: 2', 'replicas: 2\n    a: b'),
  ],
])('%s in a chart fails the run', async (_name, template) => {
  const { status, stderr } = await runCheck(createChart(template));
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${FILE}:`)]);
});

describe.each(['tmplvalue1x', 'tmplblock1x', 'tmplvalue0x'])('the literal text %s', (literal) => {
  const text = INVALID_YAML.replaceAll('name: drain', `name: ${literal}`).replace('name: workers', `name: ${literal}`);

  test.each([
    ['a plain file', { 'a.yaml': text }, []],
    ['a Helm template', createChart(text.replace('replicas: 2', 'replicas: {{ .size }}')), ['spec.replicas']],
  ])('in %s is neither unknown nor displayed as a template', async (_name, files, expectedFields) => {
    const { findings, skipped } = await runCheck(files);
    expect(findings).toMatchObject([
      { rule: HOOK_NAMES_RULE, name: literal, message: expect.stringContaining(literal) },
    ]);
    expect(skipped.flatMap(({ fields = [] }) => fields.map(({ field }) => field))).toEqual(expectedFields);
  });
});
