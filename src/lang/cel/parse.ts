import { createRequire } from 'node:module';
import type * as Library from '@marcbachmann/cel-js';

/** An error for which cel-go fails to compile an expression. */
export class CompileError extends Error {
  readonly certain: boolean;

  /** @param certain False if a later release of the environment may compile it. */
  constructor(message: string, certain = true) {
    super(message);
    this.certain = certain;
  }
}

/** These limits also prevent a stack overflow in the recursion over the syntax tree. */
const LIMITS = { maxAstNodes: 4000, maxListElements: 4000 };

/**
 * Matches valid CEL that the library cannot parse, in the text around the error offset, which § marks: `[?x]`, a field
 * in backticks, `.5`, a leading dot, `br"…"`, `[,]`, a message literal, a form feed, and two names that it reserves.
 */
const UNSUPPORTED_SYNTAX = /[[{,]§\?|\.§`|(?<!\.)§\.\w|(?:br|rb)§["']|[[{]§,|\w§\{|§(?:\f|prototype|__proto__)/i;

let parser: Library.Environment | undefined;

/** Returns the syntax tree of `text`, or undefined if it may be valid but the library cannot parse it. */
export function parseExpression(text: string): Library.ASTNode | undefined {
  if (!parser) {
    const { Environment } = createRequire(import.meta.url)('@marcbachmann/cel-js') as typeof Library;
    parser = new Environment({ enableOptionalTypes: true, limits: LIMITS });
  }
  try {
    return parser.parse(text).ast;
  } catch (error) {
    if (error instanceof RangeError) throw error;
    const { code, range } = error as Library.ParseError;
    const offset = range?.start ?? 0;
    const excerpt = `${text.slice(0, offset).trimEnd().slice(-2)}§${text.slice(offset, offset + 9)}`;
    if (code === 'limit_exceeded' || UNSUPPORTED_SYNTAX.test(excerpt)) return undefined;
    // The library's message is not used, since it may quote `text` or name its tokens.
    const message =
      offset >= text.trimEnd().length
        ? 'it ends too early'
        : `${SYNTAX_MESSAGES[code] ?? 'syntax error'} at character ${offset + 1}`;
    throw new CompileError(text[offset] === '=' ? `${message}; compare with ==` : message);
  }
}

const SYNTAX_MESSAGES: Readonly<Record<string, string>> = {
  invalid_escape_sequence: 'a backslash that must be doubled',
  unterminated_string: 'a string with no closing quote',
  invalid_macro_argument: "no variable's name",
};
