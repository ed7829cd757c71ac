import { isNumberLiteral } from './literals.ts';
import { ParseFailure, type Span } from './tree.ts';

type Punctuation = '(' | ')' | '|' | ',' | '=' | ':=';
type Word = 'name' | 'field' | 'variable' | 'dot';

export interface Token extends Span {
  /**
   * `open` and `close` are the delimiters, `quoted` is any quoted literal, and `other` is an unrecognized character.
   */
  readonly type: 'text' | 'open' | 'close' | 'eof' | Word | 'number' | 'quoted' | Punctuation | 'other';
  readonly text: string;
  /** Whether whitespace precedes it, inside an action. */
  readonly hasLeadingSpace: boolean;
}

const SPACE = new Set(' \t\r\n');
const WORD_TERMINATORS = new Set([...SPACE, '', '.', ',', '|', ':', '(', ')']);
/** Bounded, since a Unicode pattern uses stack space for each repetition. */
const LETTERS = /[\p{L}\p{Nd}_]{1,256}/uy;
const NUMBER =
  /[+-]?(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][+-]?[\d_]*)?|0[oO][0-7_]*(?:\.[0-7_]*)?|0[bB][01_]*(?:\.[01_]*)?|[\d_]*(?:\.[\d_]*)?(?:[eE][+-]?[\d_]*)?)i?/y;

/** Splits a template into tokens lazily. Drops comments, and applies trim markers to the adjacent text. */
export class Lexer {
  #offset = 0;
  /** The start offset of the current action; undefined outside an action. */
  #actionStart: number | undefined;
  readonly #source: string;
  readonly #leftDelimiter: string;
  readonly #rightDelimiter: string;

  constructor(source: string, left: string, right: string) {
    this.#source = source;
    this.#leftDelimiter = left;
    this.#rightDelimiter = right;
  }

  readToken(): Token {
    return this.#actionStart === undefined ? this.#lexOutsideAction() : this.#lexInsideAction(this.#actionStart);
  }

  #lexOutsideAction(): Token {
    const source = this.#source;
    const leftDelimiter = this.#leftDelimiter;
    for (;;) {
      const start = this.#offset;
      const open = source.indexOf(leftDelimiter, start);
      if (open < 0) return this.#consumeToken(start < source.length ? 'text' : 'eof', source.length);
      const hasTrimMarker =
        source[open + leftDelimiter.length] === '-' && this.#isSpace(open + leftDelimiter.length + 1);
      let end = open;
      while (hasTrimMarker && end > start && this.#isSpace(end - 1)) end--;
      if (end > start) return this.#consumeToken('text', end);

      this.#offset = open;
      const contentStart = open + leftDelimiter.length + (hasTrimMarker ? 2 : 0);
      if (source.startsWith('/*', contentStart)) {
        this.#skipComment(contentStart);
      } else {
        this.#actionStart = open;
        return this.#consumeToken('open', contentStart);
      }
    }
  }

  #skipComment(start: number): void {
    const end = this.#source.indexOf('*/', start + 2);
    if (end < 0) throw new ParseFailure('this comment is never closed with */', start);
    this.#offset = end + 2;
    if (!this.#consumeRightDelimiter())
      throw new ParseFailure(`${this.#rightDelimiter} must come right after the */ that ends a comment`, end);
  }

  /** Consumes and returns the right delimiter if it is next; otherwise returns undefined. */
  #consumeRightDelimiter(): Token | undefined {
    const hasTrimMarker =
      this.#isSpace(this.#offset) && this.#source.startsWith(`-${this.#rightDelimiter}`, this.#offset + 1);
    if (!hasTrimMarker && !this.#source.startsWith(this.#rightDelimiter, this.#offset)) return undefined;
    const token = this.#consumeToken('close', this.#offset + this.#rightDelimiter.length + (hasTrimMarker ? 2 : 0));
    while (hasTrimMarker && this.#isSpace(this.#offset)) this.#offset++;
    this.#actionStart = undefined;
    return token;
  }

  #lexInsideAction(actionStart: number): Token {
    for (const start = this.#offset; ; this.#offset++) {
      const close = this.#consumeRightDelimiter();
      if (close) return close;
      if (this.#offset >= this.#source.length) {
        throw new ParseFailure(`this action is never closed with ${this.#rightDelimiter}`, actionStart);
      }
      if (this.#isSpace(this.#offset)) continue;
      const hasLeadingSpace = this.#offset > start;
      return this.#consumeToken(...this.#scanToken(this.#offset), hasLeadingSpace);
    }
  }

  /** Returns the type and the end offset of the token at `start`. */
  #scanToken(start: number): [Token['type'], number] {
    const char = this.#source.charAt(start);
    if ('()|,='.includes(char)) return [char as Punctuation, start + 1];
    if (this.#source.startsWith(':=', start)) return [':=', start + 2];
    if ('"\'`'.includes(char)) return ['quoted', this.#findQuotedEnd(start)];
    if (/^(?:[+-]|\.?\d)/.test(this.#source.slice(start, start + 2))) return ['number', this.#findNumberEnd(start)];
    if (char === '$' || char === '.') {
      // The right delimiter may start with a letter, as `hub}}` does.
      const end = this.#isWordEnd(start + 1) ? start + 1 : this.#findWordEnd(start + 1);
      return [char === '$' ? 'variable' : end > start + 1 ? 'field' : 'dot', end];
    }
    if (this.#findLettersEnd(start) > start) return ['name', this.#findWordEnd(start)];
    return ['other', start + this.#getCharacterAt(start).length];
  }

  #findQuotedEnd(start: number): number {
    const source = this.#source;
    const quoteCharacter = source.charAt(start);
    const isRaw = quoteCharacter === '`';
    for (let offset = start + 1; offset < source.length && (isRaw || source[offset] !== '\n'); offset++) {
      if (source[offset] === quoteCharacter) return offset + 1;
      if (!isRaw && source[offset] === '\\' && source[offset + 1] !== '\n') offset++;
    }
    throw new ParseFailure(`this ${quoteCharacter} is never closed${isRaw ? '' : ' on its line'}`, start);
  }

  #findNumberEnd(start: number): number {
    const source = this.#source;
    const middle = this.#findMatchEnd(NUMBER, start);
    const end = source[middle] === '+' || source[middle] === '-' ? this.#findMatchEnd(NUMBER, middle) : middle;
    const wordEnd = this.#findLettersEnd(end);
    if (wordEnd === end && isNumberLiteral(source.slice(start, middle), source.slice(middle, end))) return end;
    const text = source.slice(start, wordEnd);
    if (!/^-\D*$/.test(text))
      throw new ParseFailure((quoteSource) => `${quoteSource(text)} is not a valid number`, start);
    const forms = `"${this.#leftDelimiter}- " or " -${this.#rightDelimiter}"`;
    throw new ParseFailure(`unexpected "-": a trim marker is written ${forms}, with the space`, start);
  }

  #findWordEnd(start: number): number {
    const end = this.#findLettersEnd(start);
    if (this.#isWordEnd(end)) return end;
    const char = this.#getCharacterAt(end);
    const word = this.#source.slice(this.#offset, end);
    if (char === '"')
      throw new ParseFailure(
        (quoteSource) => `a quote comes right after ${quoteSource(word)}: a quote or a space is missing`,
        end,
      );
    const remediation = char === '-' ? ': use index for a key with a hyphen, and put a space before a trim marker' : '';
    throw new ParseFailure(
      (quoteSource) => `unexpected ${quoteSource(char)} after ${quoteSource(word)}${remediation}`,
      end,
    );
  }

  #findLettersEnd(start: number): number {
    let end = start;
    for (let next; (next = this.#findMatchEnd(LETTERS, end)) > end;) end = next;
    return end;
  }

  #isWordEnd(offset: number): boolean {
    return WORD_TERMINATORS.has(this.#source.charAt(offset)) || this.#source.startsWith(this.#rightDelimiter, offset);
  }

  #findMatchEnd(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.test(this.#source) ? pattern.lastIndex : start;
  }

  #getCharacterAt(offset: number): string {
    return String.fromCodePoint(this.#source.codePointAt(offset) ?? 0);
  }

  #isSpace(offset: number): boolean {
    return SPACE.has(this.#source.charAt(offset));
  }

  #consumeToken(type: Token['type'], end: number, hasLeadingSpace = false): Token {
    const start = this.#offset;
    this.#offset = end;
    return { type, text: this.#source.slice(start, end), start, end, hasLeadingSpace };
  }
}
