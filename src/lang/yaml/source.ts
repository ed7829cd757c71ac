import type { UnknownTokens } from '../../core/unknown-tokens.ts';
import type { PrintedField } from '../go-template/variants.ts';

/** Text derived from a source: the whole source, one document, or the output of a template. */
export interface SourceFragment {
  readonly source: Source;
  readonly text: string;
  /** Maps an offset in `text` to an offset in `source`. */
  readonly toSourceOffset: (offset: number) => number;
  /** Template output only: whether `fields` are always rendered together, and with no additional content. */
  readonly isCertain?: ((fields: readonly PrintedField[]) => boolean) | undefined;
  /** Template output only: the tokens in `text` that replace the output of actions. */
  readonly tokens?: UnknownTokens | undefined;
}

/**
 * How a source was loaded: by explicit path, by directory traversal, from a pipe, or only as context for other sources.
 */
export type SourceOrigin = 'named' | 'found' | 'piped' | 'context';

/** kubectl splits at these lines before it parses, regardless of context. Each part may have a byte order mark. */
const SEPARATOR = /\n---(?:[ \t]*(?:#.*)?\n\ufeff|(?=[\s#]|$))/g;
/** Separates JSON values, as `jq` writes them. Inside a string, the quote would be escaped or be the closing one. */
const JSON_SEPARATOR = /\}(?=\s*\{\s*"\w)|\n---(?=[\s#]|$)/g;

function sliceFragment(parent: SourceFragment, start: number, end?: number): SourceFragment {
  return deriveFragment(parent, parent.text.slice(start, end), (offset) => start + offset);
}

/**
 * Returns a fragment for `text`, which is derived from `parent`.
 * @param toParentOffset Maps an offset in `text` to an offset in `parent`.
 */
export function deriveFragment(
  parent: SourceFragment,
  text: string,
  toParentOffset: (offset: number) => number,
): SourceFragment {
  const { source, toSourceOffset, isCertain, tokens } = parent;
  return {
    source,
    text,
    tokens,
    toSourceOffset: (offset) => toSourceOffset(toParentOffset(offset)),
    isCertain:
      isCertain && ((fields) => isCertain(fields.map(({ is, offset }) => ({ is, offset: toParentOffset(offset) })))),
  };
}

/** Splits `fragment` into unparsed documents. */
export function splitDocuments(fragment: SourceFragment): SourceFragment[] {
  const { text } = fragment;
  const isJson = /^\s*\{\s*"/.test(text);
  if (!isJson && !text.includes('---')) return [fragment];
  const documents: SourceFragment[] = [];
  let start = /^---(?:[\s#]|$)/.test(text) ? 3 : 0;
  for (const { index, 0: separator } of text.matchAll(isJson ? JSON_SEPARATOR : SEPARATOR)) {
    documents.push(sliceFragment(fragment, start, index + 1));
    start = index + separator.length;
  }
  documents.push(sliceFragment(fragment, start));
  return documents;
}

function getSameOffset(offset: number): number {
  return offset;
}

/** The text of a file or of standard input. */
export class Source implements SourceFragment {
  readonly source = this;
  readonly toSourceOffset = getSameOffset;
  readonly text: string;
  #lineStarts: number[] | undefined;
  readonly file: string;
  readonly origin: SourceOrigin;
  readonly path: string;
  /** Relative to the directory that it was found in, and otherwise `file`. */
  readonly relativePath: string;

  /**
   * @param file The path to display, as the user would type it.
   * @param path The absolute path, with symbolic links to directories resolved. '' if the source is not a file.
   */
  constructor(file: string, text: string, origin: SourceOrigin = 'context', path = '', relativePath = file) {
    this.file = file;
    this.origin = origin;
    this.path = path;
    this.relativePath = relativePath;
    this.text = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }

  /** Returns the offset at which the 1-based `line` starts. */
  getLineStart(line: number): number {
    return this.#getLineStarts()[line - 1] ?? this.text.length;
  }

  getLineText(lineNumber: number): string {
    const starts = this.#getLineStarts();
    return this.text.slice(starts[lineNumber - 1], (starts[lineNumber] ?? this.text.length + 1) - 1);
  }

  /** Returns the 1-based line and column of `offset`. */
  getPosition(offset: number): { line: number; column: number } {
    const starts = this.#getLineStarts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  #getLineStarts(): number[] {
    if (!this.#lineStarts) {
      this.#lineStarts = [0];
      for (let end = this.text.indexOf('\n'); end >= 0; end = this.text.indexOf('\n', end + 1)) {
        this.#lineStarts.push(end + 1);
      }
    }
    return this.#lineStarts;
  }
}
