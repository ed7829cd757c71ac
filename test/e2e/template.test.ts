import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { parseTemplate } from '../../src/lang/go-template/parser.ts';
import { expandTemplateVariants } from '../../src/lang/go-template/variants.ts';
import { describeWithTools } from '../support/e2e.ts';
import { getToolPath } from '../support/tools.ts';
import { FUNCTIONS, templateLike } from '../unit/go-template/arbitraries.ts';

const CASES = Number(process.env.FLEETGATE_TEMPLATE_CASES ?? 300);

describeWithTools(['helm'], 'Go templates, compared with helm', () => {
  const chart = mkdtempSync(join(tmpdir(), 'fleetgate-chart-'));
  afterAll(() => rmSync(chart, { recursive: true }));

  function runHelmTemplate(files: Record<string, string>, ...flags: string[]) {
    rmSync(join(chart, 'templates'), { recursive: true, force: true });
    mkdirSync(join(chart, 'templates'));
    writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: hub\nversion: 1.0.0\n');
    for (const [name, text] of Object.entries(files)) writeFileSync(join(chart, 'templates', name), text);
    return spawnSync(getToolPath('helm'), ['template', chart, ...flags], { encoding: 'utf8' });
  }

  it('accepts and rejects the same templates', { timeout: CASES * 400 }, async () => {
    const texts = [...new Set(await fc.sample(templateLike, { seed: 11, numRuns: CASES }))];
    const isValidTemplate = (text: string) => !parseTemplate(text, { functions: FUNCTIONS }).error;
    const [accepted, rejected] = [texts.filter(isValidTemplate), texts.filter((text) => !isValidTemplate(text))];
    expect(Math.min(accepted.length, rejected.length)).toBeGreaterThan(CASES / 8);

    // Helm parses a file whose name starts with `_`, and does not run it. It stops at the first that does not parse.
    const all = runHelmTemplate(Object.fromEntries(accepted.map((text, index) => [`_${index}.tpl`, text])));
    expect(all.status, `${all.stderr}${accepted[Number(/_(\d+)\.tpl/.exec(all.stderr)?.[1])]}`).toBe(0);
    expect(rejected.filter((text) => !runHelmTemplate({ '_one.tpl': text }).stderr.includes('parse error'))).toEqual(
      [],
    );
  });

  it('produces a template variant for each text that helm renders from literals', () => {
    const template = [
      '{{- define "unused" }}never: printed{{ end -}}',
      '{{- $name := "east" -}}',
      'kind: ManagedCluster {{- /* a comment */}}',
      'name: {{ $name | quote }}',
      "note: {{ `'{{ .Raw }}'` }}",
      'escapes: {{ "\\u00e9\\xc3\\xa9\\101" }} {{ 12 -}}  {{ true }}',
      '{{- if eq .Values.cloud "aws" }}',
      'zone: a',
      '{{- else if eq .Values.cloud "gcp" }}',
      'zone: b',
      '{{- else }}',
      'zone: c',
      '{{- end }}',
      '{{- if ne .Values.cloud "aws" }}',
      'spot: false',
      '{{- end }}',
    ].join('\n');
    const rendered = ['aws', 'gcp', 'other'].map((cloud) => {
      const { stdout } = runHelmTemplate({ 'cluster.yaml': template }, '--set', `cloud=${cloud}`);
      return stdout.slice(stdout.indexOf('kind:')).trimEnd();
    });
    expect(expandTemplateVariants(template).variants?.map(({ text }) => text)).toEqual(rendered);
  });
});
