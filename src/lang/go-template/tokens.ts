import type { Budget } from '../../core/budget.ts';
import type { Lexer, Token } from './lexer.ts';
import { ParseFailure } from './tree.ts';

/**
 * The combined nesting limit of parentheses and blocks. Far above any real template, and well below the call stack
 * limit.
 */
const MAX_DEPTH = 200;
/** The cost of lexing one token and of building its nodes, here and in later passes over the tree. */
export const TOKEN_COST = { steps: 40, bytes: 250 };

/** A token stream with lookahead and a nesting limit. */
export class TokenStream {
  readonly #lookahead: Token[] = [];
  #depth = 0;
  /** The end offset of the last consumed token. */
  end = 0;
  readonly #lexer: Lexer;

  readonly #budget: Budget | undefined;

  constructor(lexer: Lexer, budget: Budget | undefined) {
    this.#budget = budget;
    this.#lexer = lexer;
  }

  peek(distance = 0): Token {
    for (;;) {
      const token = this.#lookahead[distance];
      if (token) return token;
      this.#budget?.charge(TOKEN_COST.steps, TOKEN_COST.bytes);
      this.#lookahead.push(this.#lexer.readToken());
    }
  }

  consume(): Token {
    const token = this.peek();
    this.#lookahead.shift();
    this.end = token.end;
    return token;
  }

  /** Consumes the next token if it is `keyword`, and returns whether it was. */
  consumeKeyword(keyword: string): boolean {
    const { type, text } = this.peek();
    if (type !== 'name' || text !== keyword) return false;
    this.consume();
    return true;
  }

  /** Consumes the right delimiter, or throws. `after` describes the preceding syntax for the error message. */
  expectRightDelimiter(after: string): void {
    const token = this.consume();
    if (token.type !== 'close') throw createUnexpectedTokenError(token, ` after ${after}`);
  }

  parseNested<T>(offset: number, parse: () => T): T {
    if (++this.#depth > MAX_DEPTH) {
      throw new ParseFailure(`the template is nested more than ${MAX_DEPTH} levels deep`, offset, 'too-deep');
    }
    const result = parse();
    this.#depth--;
    return result;
  }
}

export function createUnexpectedTokenError({ text, start }: Token, detail = ''): ParseFailure {
  return new ParseFailure((quoteSource) => `unexpected ${quoteSource(text.trim() || text)}${detail}`, start);
}
