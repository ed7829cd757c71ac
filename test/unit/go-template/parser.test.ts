import { describe, expect, it } from 'vitest';
import { parseTemplate } from '../../../src/lang/go-template/parser.ts';

const HUB = { delimiters: ['{{hub', 'hub}}'] } as const;

describe('parseTemplate', () => {
  it.each([
    '}} {% if a %} { {',
    '{{ 1 | }}',
    '{{ $undeclared = 1 }}',
    '{{ $x := $x }}',
    '{{ range $i, $e := . }}{{ if $i }}{{ break }}{{ end }}{{ else }}{{ $e }}{{ end }}',
    '{{ with .a }}{{ else with .b }}{{ else }}{{ end }}',
    '{{ if\n.a\n}}{{ $x := 1 }}{{ else }}{{ $x }}{{ end }}',
    '{{ (index . 0).a.b (f).c $.é }}',
    "{{ \"}}\" `\n` '\\'' }}",
    '{{-3}} {{ 0x_1F 0b1 0o7 017 1_000 .5 5. 1e3 0x1p-2 089i 1+2i 18446744073709551615 -9223372036854775808 }}',
    '{{- /* }} */ -}}',
    '{{ define "a" }} {{ end }}{{ define "a" }}x{{ end }}{{ define "a" }}{{ end }}',
    '{{ if 1 }}{{ block "a" . }}{{ end }}{{ end }}',
  ])('accepts %j', (text) => {
    expect(parseTemplate(text).error).toBeUndefined();
  });

  // The error is at ‸.
  it.each([
    ['a\n‸{{ .a', 'never closed with }}'],
    ['{{‸/* a }}', 'comment is never closed'],
    ['{{/* a ‸*/ }}', 'right after the */'],
    ['{{ ‸/* a */}}', 'unexpected "/"'],
    ['{{ ‸"a\n" }}', 'never closed on its line'],
    ['{{ ‸"\\d" }}', 'no valid escape'],
    ['{{ ‸"\\ud800" }}', 'no valid escape'],
    ["{{ a | b‸('c') }}", 'separated by spaces'],
    ["{{ f ‸'ab' }}", 'single quotes must contain one character'],
    ['{{ f "a "b‸" }}', 'a quote or a space is missing'],
    ['{{ .Values.my‸-key }}', 'use index'],
    ['{{‸-if .a }}', 'trim marker'],
    ['{{ ‸089 }}', 'not a valid number'],
    ['{{ ‸1__0 }}', 'not a valid number'],
    ['{{ ‸1e309 }}', 'not a valid number'],
    ['{{ ‸+9223372036854775808 }}', 'not a valid number'],
    ['{{ if .a ‸== 1 }}', 'unexpected "="'],
    ['{{ if ‸}}', 'if needs a value'],
    ['{{ (‸1 }}', 'never closed'],
    ['{{ 1‸) }}', 'no "(" is open'],
    ['{{ .a | ‸"b" }}', 'a function must come after'],
    ['{{ "a"‸.b }}', 'has no fields'],
    ['{{ if $x := 1 }}{{ end }}\n\n{{ ‸$x }}', '"$x" is not defined'],
    ['{{ $x := 1 }}{{ define "a" }}{{ ‸$x }}{{ end }}', '"$x" is not defined'],
    ['{{ with $a‸, $b := . }}', 'too many variables'],
    ['a\n‸{{ range . }}\n{{ if 1 }}{{ end }}', 'this range has no end'],
    ['‸{{ end }}', 'belongs to no if'],
    ['{{ if 1 }}{{ else }}‸{{ else }}{{ end }}', 'unexpected else'],
    ['{{ with 1 }}{{ else ‸if 2 }}{{ end }}', 'else of this with'],
    ['{{ range . }}{{ else }}‸{{ break }}{{ end }}', 'body of a range'],
    ['{{ if 1 }}{{ ‸define "a" }}{{ end }}{{ end }}', 'inside no other block'],
    ['{{ define "a" }}x{{ end }}‸{{ block "a" . }}y{{ end }}', 'defined twice'],
    ['{{ template ‸.a }}', 'needs a name'],
    ['{{ ‸\u202e }}', '\\u202e'],
  ])('rejects %j', (markedText, expectedMessage) => {
    const offset = markedText.indexOf('‸');
    const line = markedText.slice(0, offset).split('\n').length;
    const { error } = parseTemplate(markedText.replace('‸', ''));
    expect(error).toMatchObject({
      code: expect.stringMatching(/syntax|unbalanced|undefined-variable/),
      offset,
      line,
      message: expect.stringContaining(expectedMessage),
    });
  });

  it('builds a tree with spans', () => {
    expect(parseTemplate('a {{- $x := f .b.c "\\t" | g -}} d').template?.body).toMatchObject([
      { type: 'text', text: 'a', start: 0, end: 1 },
      {
        type: 'action',
        start: 2,
        end: 31,
        pipeline: {
          variables: ['$x'],
          reassigns: false,
          commands: [
            [{ name: 'f' }, { type: 'dot', fields: ['b', 'c'], start: 14, end: 18 }, { value: '\t' }],
            [{ type: 'function', name: 'g' }],
          ],
        },
      },
      { type: 'text', text: 'd', start: 32 },
    ]);
  });

  it('parses hub delimiters, and treats managed-cluster delimiters as text', () => {
    expect(parseTemplate('{{ if }} {{hub- .hub}}', HUB).template?.body).toMatchObject([
      { text: '{{ if }}' },
      { pipeline: { commands: [[{ type: 'dot', fields: [] }]] } },
    ]);
    expect(parseTemplate('{{hub .a }}', HUB).error?.code).toBe('syntax');
  });

  it('checks function names only if options.functions is set', () => {
    const functions = new Set(['fromSecret']);
    expect(parseTemplate('{{ fromSecrte }}').error).toBeUndefined();
    expect(parseTemplate('{{ fromSecret | len }}', { functions }).error).toBeUndefined();
    expect(parseTemplate('{{ fromSecrte }}', { functions }).error).toMatchObject({
      code: 'unknown-function',
      message: 'there is no function "fromSecrte" (did you mean "fromSecret"?)',
    });
  });

  it('bounds nesting, but not the length of a chain of else if', () => {
    for (const text of [`{{ ${'('.repeat(1e5)}`, '{{ if 1 }}'.repeat(1e5), '{{ block "a" . }}'.repeat(1e5)]) {
      expect(parseTemplate(text).error?.code).toBe('too-deep');
    }
    expect(parseTemplate(`{{ if 1 }}${'{{ else if 1 }}'.repeat(2e4)}{{ end }}`).error).toBeUndefined();
  });
});
