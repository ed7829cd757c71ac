import { getErrorContextLines, tryParse, parseDocument, type ParsedDocument } from './parse.ts';
import { ParseError } from './values.ts';

/** The input is a template with control flow, and cannot be parsed until it is rendered. */
export class UnrenderedTemplateError extends ParseError {}

const EXPRESSION = /\{\{[^{}\n]*(?:\{[^{}\n]*\}[^{}\n]*){0,20}\}\}|\{%[^{}\n]*%\}|\$\{[^{}\n]*\}/g;
const MARKER = /\{[{%#]|\$\{/;
/** Matches a control-flow line: one that starts with an expression and is not `key: value`. */
const STATEMENT = /^[ \t]*(?:\{[%#]|\{\{(?![^\n]*\}\}[\w./-]*:(?:\s|$)))|\{\{[^{}\n]*$/m;
const ERB = /^[ \t]*<%/m;

/** Parses `text`, treating an unquoted `${…}`, or a `{{ … }}` of a language such as Jinja, as a scalar. */
export function parseWithPlaceholders(text: string): ParsedDocument {
  const result = tryParse(() => parseDocument(text));
  if (!(result instanceof ParseError)) return result;
  const templateError = new UnrenderedTemplateError('it is a template; render it first', result.offset);
  if (ERB.test(text)) throw templateError;
  if (!MARKER.test(getErrorContextLines(text, result.offset))) throw result;
  try {
    return parseDocument(
      text,
      text.replace(EXPRESSION, (expression) => 'x'.repeat(expression.length)),
    );
  } catch (error) {
    throw STATEMENT.test(text) ? templateError : error;
  }
}
