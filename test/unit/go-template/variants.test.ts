import * as fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { expandTemplateVariants, type PrintedField } from '../../../src/lang/go-template/variants.ts';
import { UnknownTokens } from '../../../src/core/unknown-tokens.ts';
import { templateLike } from './arbitraries.ts';

const expandVariants = (template: string) =>
  expandTemplateVariants(template).variants ?? expect.fail('it does not parse');
const getVariantTexts = (template: string) => expandVariants(template).map(({ text }) => text);

/** Returns the documents of the first variant, with `?` for an unknown value and `…` for an unknown block. */
function parseDocuments(template: string): unknown[] {
  const json = JSON.stringify(loadAll(getVariantTexts(template)[0]!));
  return JSON.parse(json.replace(/tmplvalue\d+x/g, '?').replace(/tmplblock\d+x/g, '…'));
}

const UNKNOWN_ENTRY = { '…': '…' };

describe('unknown values and blocks', () => {
  it.each<[string, string, unknown]>([
    ['a value', 'a: {{ .a | default "x" }}', { a: '?' }],
    ['part of a scalar', 'a: x-{{ .a }}\nb: "{{ .b }}: c"', { a: 'x-?', b: '?: c' }],
    ['a key', '{{ .key }}/a: b', { '?/a': 'b' }],
    ['a flow list', 'a: [\n  {{ .a }}\n  ]', { a: ['?'] }],
    ['a whole value', 'a:\n  {{- toYaml . | nindent 2 }}\nb: c', { a: '…', b: 'c' }],
    ['a whole value, from the line of its key', 'a: {{- toYaml . | nindent 2 }}', { a: '…' }],
    ['keys after others', 'a:\n  b: c\n{{ toYaml . | indent 2 }}\nd: e', { a: { b: 'c', ...UNKNOWN_ENTRY }, d: 'e' }],
    ['keys before others', 'a:\n  {{- include "x" . | nindent 2 }}\n  b: c', { a: { b: 'c', ...UNKNOWN_ENTRY } }],
    ['keys of an outer mapping', 'a:\n  b: c\n  {{- toYaml . | nindent 0 }}', { a: { b: 'c' }, ...UNKNOWN_ENTRY }],
    ['items', 'a:\n  {{- toYaml . | nindent 2 }}\n  - b\n  {{- toYaml . | nindent 2 }}', { a: ['…', 'b', '…'] }],
    ['items or keys', 'a:\n- b\n{{ toYaml . | indent 0 }}', { a: ['b', '…'], ...UNKNOWN_ENTRY }],
    ['the first keys of an item', '- {{ toYaml . | indent 2 | trim }}\n  a: b', [{ a: 'b', ...UNKNOWN_ENTRY }]],
    ['lines at any depth', 'a:\n  b: c\n{{- include "x" . }}', { a: { b: 'c', ...UNKNOWN_ENTRY }, ...UNKNOWN_ENTRY }],
    [
      'lines of a named template',
      'a:\n  b: c\n{{- template "x" }}\n  d: e',
      { a: { b: 'c', d: 'e', ...UNKNOWN_ENTRY } },
    ],
    [
      'lines joined by a trim marker',
      'a:\n  b: "c"\n  {{- include "x" . | indent 2 }}',
      { a: { b: 'c', ...UNKNOWN_ENTRY } },
    ],
    ['lines through a further function', 'a: b\n{{- toYaml . | nindent 0 | lower }}', { a: 'b', ...UNKNOWN_ENTRY }],
    ['lines that the following text continues', 'a: b\n{{ include "x" . }}\n    c: d', { a: 'b', '…': { c: 'd' } }],
    ['lines of a text block', 'a: |\n  b: c\n{{ .a | indent 2 }}\nd: e', { a: 'b: c\n…\n', d: 'e' }],
    ['a whole text block', 'a: |-\n  {{- include "x" . | indent 2 }}\nd: e', { a: '…', d: 'e' }],
    ['a whole document', '{{ include "x" . }}', '…'],
    [
      'Windows line ends',
      'a:\r\n  b: c\r\n  {{- toYaml . | nindent 2 }}\r\nd: e',
      { a: { b: 'c', ...UNKNOWN_ENTRY }, d: 'e' },
    ],
  ])('%s', (_, template, expected) => {
    expect(parseDocuments(template)).toEqual([expected]);
  });

  it('emits tokens that do not occur in the template', () => {
    const { text, tokens } = expandVariants('a: x{{ .a }}\nb:\n  {{ .b }}\nc: tmplblock1x tmpl0value1x')[0]!;
    const [{ a, b, c }] = loadAll(text) as [Record<string, string>];
    expect([a, b, c].map((value) => tokens.occursIn(value))).toEqual([true, true, false]);
    expect([a, b, c].map((value) => tokens.hasBlockToken(value))).toEqual([false, true, false]);
  });

  it('uses the same token for the same expression, regardless of the dot', () => {
    const [a, b, c, d] = getVariantTexts(
      'k: {{ .a.b }} {{ with .a }}{{ .b | quote }} {{ $.a.b }} {{ .a.b }}{{ end }}',
    )[0]!
      .split(' ')
      .slice(1);
    expect([b, c]).toEqual([a, a]);
    expect(d).not.toBe(a);
  });

  it('does not treat a string with an unknown token as a constant', () => {
    const template = '{{ if eq "tmplvalue0x" "true" }}a: 1{{ end }}';
    const { variants } = expandTemplateVariants(template, { tokens: UnknownTokens.createFor('') });
    expect(variants!.map(({ text }) => text)).toEqual(['a: 1']);
    expect(getVariantTexts(template)).toEqual(['']);
  });

  it('does not treat a reassigned variable as a constant', () => {
    expect(parseDocuments('{{ $a := 1 }}{{ $b := 2 }}{{ if . }}{{ $b = 3 }}{{ end }}a: {{ $a }}\nb: {{ $b }}')).toEqual(
      [{ a: 1, b: '?' }],
    );
  });
});

describe('branches', () => {
  it.each([
    ['{{ range . }}a{{ else }}b{{ end }}', ['a', 'b']],
    ['{{ define "x" }}a{{ end }}b', ['b']],
    ['{{ if .a }}a{{ end }}{{ with .b }}b{{ end }}', ['ab']],
    ['{{ if .a }}a{{ else }}b{{ end }}{{ if .c }}c{{ else }}d{{ end }}', ['ac', 'bd']],
    ['{{ if .a }}{{ if .b }}a{{ else }}b{{ end }}{{ else }}c{{ end }}', ['a', 'b', 'c']],
    ['{{ if .a }}a{{ end }}{{ if not $.a }}b{{ end }}', ['a', 'b']],
    ['{{ if eq .a "x" }}a{{ end }}{{ if .a | eq "y" }}b{{ end }}{{ if ne .a "x" }}c{{ end }}', ['a', 'bc']],
    ['{{ if and .a .b }}a{{ else if .a }}b{{ else if .b }}c{{ end }}', ['a', 'b', 'c']],
    ['{{ if or .a .b }}{{ if not .a }}a{{ end }}{{ end }}', ['a']],
    ['{{ if .a }}a{{ else }}b{{ fail "no" }}{{ end }}', ['a']],
    ['{{ if .a }} {{ else }}b{{ end }}', ['b']],
    ['{{ if false }}a{{ else if true }}b{{ else }}c{{ end }}', ['b']],
    ['{{- if .a }}\nkey: a\n{{- end }}\n{{- if .b }}\nkey: b\n{{- end }}', ['\nkey: a', '\nkey: b']],
  ])('%j', (template, expected) => {
    expect(getVariantTexts(template)).toEqual(expected);
    expect(expandTemplateVariants(template).omittedBranchOffsets).toEqual([]);
  });

  it('does not add variants for independent branches', () => {
    const template = Array.from({ length: 5000 }, (_, n) => `{{ if .a${n} }}a{{ else }}b{{ end }}`).join('');
    expect(getVariantTexts(template)).toEqual(['a'.repeat(5000), 'b'.repeat(5000)]);
  });

  it('reports the offsets of branches that are in no variant', () => {
    const template = Array.from({ length: 34 }, (_, n) => `{{ if eq . ${n} }}a{{ end }}`).join('');
    const { variants, omittedBranchOffsets } = expandTemplateVariants(template);
    expect(variants).toHaveLength(32);
    expect(omittedBranchOffsets).toEqual([32, 33].map((n) => template.indexOf(`{{ if eq . ${n}`)));
    expect(expandTemplateVariants('{{ if .a }}{{ if not .a }}a{{ end }}{{ end }}').omittedBranchOffsets).toContain(11);
  });
});

describe('getSourceOffset', () => {
  it('maps literal text to its source, and a token to its action', () => {
    const template = 'a: {{ .a }}\n{{- if .b }}\nb:\n  {{- .c | nindent 2 }}\n{{- end }}\n{{ `c: 1\nd: 2` }}\ne: 3';
    const [{ text, getSourceOffset }] = expandVariants(template) as [ReturnType<typeof expandVariants>[number]];
    for (const key of ['a:', 'b:', 'c:', 'd:', 'e:'])
      expect(getSourceOffset(text.indexOf(key))).toBe(template.indexOf(key));
    expect(getSourceOffset(text.indexOf('tmplvalue') + 4)).toBe(template.indexOf('{{ .a'));
    expect(getSourceOffset(text.indexOf('tmplblock'))).toBe(template.indexOf('{{- .c'));
  });
});

describe('isCertain', () => {
  const formatIf = (condition: string, ...arms: string[]) =>
    `{{- if ${condition} }}\n${arms.join('\n{{- else }}\n')}\n{{- end }}\n`;
  const BOTH_SCALARS = { 'x: 1': 'scalar', 'y: 2': 'scalar' } as const;
  const MISSING_IN_SPEC = { 'spec:': 'missing' } as const;

  it.each<[string, boolean, string, Record<string, PrintedField['is']>]>([
    ['no branch', true, 'x: 1\ny: 2', BOTH_SCALARS],
    ['one branch', true, `x: 1\n${formatIf('.a', 'y: 2', 'y: 3')}`, BOTH_SCALARS],
    ['one branch inside another', true, formatIf('.a', `x: 1\n${formatIf('.b', 'y: 2')}`), BOTH_SCALARS],
    ['two with one condition', true, formatIf('.a', 'x: 1') + formatIf('.a', 'y: 2'), BOTH_SCALARS],
    ['two unrelated branches', false, formatIf('.a', 'x: 1') + formatIf('.b', 'y: 2'), BOTH_SCALARS],
    ['a scalar with alternatives below it', true, `x: 1\ny: 2\n${formatIf('.a', 'z: 3', 'z: 4')}`, BOTH_SCALARS],
    ['a scalar from two branches', false, 'x: {{ if .a }}1{{ end }}{{ if .b }}2{{ end }}', { 'x:': 'scalar' }],
    ['a scalar left empty', false, `${formatIf('.a', 'y: 2')}x: a{{ if not .a }}b{{ end }}`, { 'x:': 'scalar' }],
    [
      'a list from two branches',
      false,
      `a: b\nx:\n${formatIf('.a', '- 1')}${formatIf('.b', '- 2')}`,
      { 'x:': 'collection' },
    ],
    [
      'a field that no branch has',
      true,
      `a: b\nspec:\n${formatIf('.a', '  x: 1')}${formatIf('.b', '  y: 2')}`,
      MISSING_IN_SPEC,
    ],
    ['a field that the else may have', false, `a: b\nspec:\n${formatIf('.a', '  x: 1', '  y: 2')}`, MISSING_IN_SPEC],
    [
      'a field that the opposite may have',
      false,
      `a: b\nspec:\n${formatIf('.a', '  x: 1')}${formatIf('not .a', '  y: 2')}`,
      MISSING_IN_SPEC,
    ],
    [
      'a parent in one of two branches',
      true,
      `a: b\n${formatIf('.a', 'spec:\n  x: 1', 'spec:\n  y: 2')}`,
      MISSING_IN_SPEC,
    ],
    ['alternatives beside the parent', true, `a: b\nspec:\n  x: 1\n${formatIf('.a', 'c: 1', 'c: 2')}`, MISSING_IN_SPEC],
    ['alternatives in the document', false, `a: b\nspec: c\n${formatIf('.a', 'd: 1', 'e: 2')}`, { 'a:': 'missing' }],
    [
      'another document omitted',
      true,
      formatIf('.a', '---\na: b\nspec:\n  x: 1') + formatIf('not .a', '---\nc: d'),
      MISSING_IN_SPEC,
    ],
    ['alternatives in the item', false, `a:\n- x: 1\n${formatIf('.a', '  y: 2', '  z: 3')}`, { 'x:': 'missing' }],
    ['alternatives for the next item', true, `a:\n- x: 1\n${formatIf('.a', '- y: 2', '- z: 3')}`, { 'x:': 'missing' }],
  ])('%s: %s', (_, expected, template, fields) => {
    const { text, isCertain } = expandVariants(template)[0]!;
    for (const fieldText of Object.keys(fields)) expect(text).toContain(fieldText);
    expect(isCertain(Object.entries(fields).map(([fieldText, is]) => ({ offset: text.indexOf(fieldText), is })))).toBe(
      expected,
    );
  });
});

describe('other input', () => {
  it.each(["a: {{ a | b('c') }}", '{% for a in b %}\n- {{ a["b"] }}\n{% endfor %}', 'a: ${{ a == b }}'])(
    'returns an error for %j',
    (text) => {
      expect(expandTemplateVariants(text).error?.code).toMatch(/syntax|unbalanced/);
    },
  );

  it('maps every offset into the template, for any input', async () => {
    await fc.assert(
      fc.property(templateLike, (template) => {
        const { variants, error } = expandTemplateVariants(template);
        const offsets = variants?.flatMap(({ text, getSourceOffset }) =>
          text.split('').map((_, index) => getSourceOffset(index)),
        );
        return (offsets ?? [error!.offset]).every((offset) => offset >= 0 && offset <= template.length);
      }),
      { seed: 11, numRuns: 2000 },
    );
  });

  it('bounds the growth of text and conditions through variables', () => {
    const doubling = '{{ $a := and $a $a }}'.repeat(5000);
    expect(getVariantTexts(`{{ $a := .a }}${doubling}{{ if $a }}a{{ else }}b{{ end }}`)).toEqual(['a', 'b']);
    const repeated = `{{ with $a := "${'a'.repeat(1e4)}" }}${'{{ . }}{{ $a }}'.repeat(1000)}{{ end }}`;
    expect(getVariantTexts(repeated)[0]!.length).toBeLessThan(2 * repeated.length);
  });
});
