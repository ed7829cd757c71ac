import type { UnknownTokens } from '../../core/unknown-tokens.ts';
import type { Span } from './tree.ts';

/**
 * The part of a line's YAML structure that is needed to position unknown blocks. The caller does the full YAML parsing.
 */
export interface YamlLine extends Span {
  readonly indent: number;
  /**
   * `entry` starts a key or a list item. `unknown` contains only unknown values. `text` is a scalar, or continues a
   * quoted scalar or a flow collection. `marker` starts or ends a document.
   */
  readonly type: 'entry' | 'unknown' | 'text' | 'marker';
  /** The lists and the mapping that the line adds an entry to, outermost first: `- name: a` has two. */
  readonly levels: readonly IndentLevel[];
  /**
   * The value after the last key or dash. `none` means that it is on the following lines; `text-block` is `|` or `>`.
   */
  readonly value: 'none' | 'text-block' | 'unknown' | 'other';
  readonly valueStart: number;
}

export interface IndentLevel {
  readonly column: number;
  readonly isList: boolean;
}

export const DOCUMENT_MARKER = /^(?:---|\.\.\.)(?:\s|$)/;
/** The level of a marker: every entry is inside it. */
export const OUTSIDE_DOCUMENT: IndentLevel = { column: -1, isList: false };

const QUOTED_KEY = /^(?:"[^"]*"|'[^']*')[ \t]*:(?=\s|$)/;
const PROPERTIES = /^(?:[&!]\S*\s*){0,2}/;

/** Returns the lines of `text` that are neither blank nor comments. */
export function scanYamlLines(text: string, tokens: UnknownTokens): YamlLine[] {
  const lines: YamlLine[] = [];
  const flowScanner = new FlowScanner();
  /** Lines indented beyond this column are in a `|` or `>` scalar. */
  let textBlockColumn = Infinity;
  let nextLineStart = 0;
  for (const rawLine of text.split('\n')) {
    const start = nextLineStart;
    nextLineStart += rawLine.length + 1;
    const content = rawLine.trim();
    if (content === '') continue;
    const indent = rawLine.search(/[^ \t]/);
    const base = { start, end: start + rawLine.length, indent, levels: [], value: 'other', valueStart: start } as const;
    if (DOCUMENT_MARKER.test(rawLine)) {
      lines.push({ ...base, type: 'marker' });
      textBlockColumn = Infinity;
      flowScanner.reset();
    } else if (flowScanner.isOpen) {
      lines.push({ ...base, type: 'text' });
      flowScanner.scan(content);
    } else if (tokens.isTokenLine(content)) {
      lines.push({ ...base, type: 'unknown' });
    } else if (indent > textBlockColumn) {
      lines.push({ ...base, type: 'text' });
    } else if (!content.startsWith('#')) {
      const { levels, column } = parseLineLevels(rawLine, indent);
      const rest = rawLine.slice(column).trim().replace(PROPERTIES, '');
      const value = classifyValue(rest, tokens);
      lines.push({ ...base, type: levels.length > 0 ? 'entry' : 'text', levels, value, valueStart: start + column });
      textBlockColumn = value === 'text-block' ? (levels.at(-1)?.column ?? indent - 1) : Infinity;
      if (/^["'[{]/.test(rest)) flowScanner.scan(rest);
    }
  }
  return lines;
}

/** Returns whether `inner` is nested in `outer`. A list may be in the same column as its key. */
export function isNestedLevel(inner: IndentLevel, outer: IndentLevel): boolean {
  return inner.column > outer.column || (inner.column === outer.column && inner.isList && !outer.isList);
}

/** Returns the levels that `line` adds an entry to, and the column after its last dash or colon. */
export function parseLineLevels(line: string, indent: number): { levels: IndentLevel[]; column: number } {
  const levels: IndentLevel[] = [];
  const dash = /-(?:\s+|$)/y;
  let column = indent;
  for (dash.lastIndex = column; dash.test(line); column = dash.lastIndex) levels.push({ column, isList: true });
  const length = getKeyLength(line.slice(column));
  if (length > 0) levels.push({ column, isList: false });
  return { levels, column: column + length };
}

/** Returns the length of the key at the start of `text`, including its colon, or 0 if there is none. */
function getKeyLength(text: string): number {
  if (/^["'[{#|>]/.test(text)) return QUOTED_KEY.exec(text)?.[0].length ?? 0;
  const end = text.search(/:(?:\s|$)|\s#/);
  return text[end] === ':' ? end + 1 : 0;
}

function classifyValue(text: string, tokens: UnknownTokens): YamlLine['value'] {
  if (text === '' || text.startsWith('#')) return 'none';
  if (/^[|>]/.test(text)) return 'text-block';
  return tokens.isTokenLine(text) ? 'unknown' : 'other';
}

/** Tracks open quotes and brackets across lines. */
class FlowScanner {
  #quote = '';
  #depth = 0;

  get isOpen(): boolean {
    return this.#quote !== '' || this.#depth > 0;
  }

  reset(): void {
    this.#quote = '';
    this.#depth = 0;
  }

  scan(text: string): void {
    for (let index = 0; index < text.length; index++) {
      const char = text.charAt(index);
      const startsWord = index === 0 || ' \t[{,:'.includes(text.charAt(index - 1));
      if (this.#quote !== '') {
        const isEscape = this.#quote === '"' ? char === '\\' : text.startsWith("''", index);
        if (isEscape) index++;
        else if (char === this.#quote) this.#quote = '';
      } else if (char === '#' && startsWord) return;
      else if ('"\''.includes(char) && startsWord) this.#quote = char;
      else if ('[{'.includes(char)) this.#depth++;
      else if (']}'.includes(char)) this.#depth = Math.max(0, this.#depth - 1);
    }
  }
}
