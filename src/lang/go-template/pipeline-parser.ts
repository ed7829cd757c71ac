import { didYouMean } from '../../core/text.ts';
import type { Token } from './lexer.ts';
import { unquoteLiteral } from './literals.ts';
import { VariableScope } from './scope.ts';
import { createUnexpectedTokenError, type TokenStream } from './tokens.ts';
import { ParseFailure, type Command, type Operand, type Pipeline } from './tree.ts';

const KEYWORDS = new Set('block break continue define else end if range template with'.split(' '));

/** The functions that every Go template has. */
const GO_FUNCTIONS: ReadonlySet<string> = new Set(
  'and call eq ge gt html index js le len lt ne not or print printf println slice urlquery'.split(' '),
);

/** Parses the pipelines of one template or definition, and tracks its variables. */
export class PipelineParser {
  readonly variables = new VariableScope<true>();
  readonly #tokens: TokenStream;
  readonly #functions: ReadonlySet<string> | undefined;

  constructor(tokens: TokenStream, functions: ReadonlySet<string> | undefined) {
    this.#tokens = tokens;
    this.#functions = functions;
    this.variables.declare('$', true);
  }

  /**
   * Parses up to and including the `end` token. `owner` is the keyword before the pipeline, or else a description of
   * its context for error messages.
   */
  parsePipeline(owner: string, end: 'close' | ')' = 'close'): Pipeline {
    const tokens = this.#tokens;
    const { start } = tokens.peek();
    const declaration = this.#parseDeclaration(owner);
    const commands: Command[] = [];
    while (tokens.peek().type !== end) {
      if (tokens.peek().type === 'close') throw new ParseFailure('a "(" is never closed', start);
      const command = this.#parseCommand();
      if (commands.length > 0 && isConstant(command[0])) {
        throw new ParseFailure('a function must come after "|", not a value', command[0].start);
      }
      commands.push(command);
    }
    const last = tokens.consume();
    if (commands.length === 0) throw new ParseFailure(`${owner} needs a value`, last.start);
    return { ...declaration, commands };
  }

  /** Parses the leading variables. Go allows `=` on an undeclared variable, which fails only at execution time. */
  #parseDeclaration(owner: string): Omit<Pipeline, 'commands'> {
    const tokens = this.#tokens;
    const variables: string[] = [];
    while (tokens.peek().type === 'variable' && [':=', '=', ','].includes(tokens.peek(1).type)) {
      const [variable, operator] = [tokens.consume(), tokens.consume()];
      variables.push(variable.text);
      this.variables.declare(variable.text, true);
      if (operator.type !== ',') return { variables, reassigns: operator.type === '=' };
      if (owner !== 'range' || variables.length > 1) {
        throw new ParseFailure('too many variables: range can set two, and anything else one', operator.start);
      }
      if (tokens.peek().type !== 'variable')
        throw createUnexpectedTokenError(tokens.peek(), ': a variable must follow the comma');
    }
    return { variables, reassigns: false };
  }

  /** Parses a command and consumes the `|` after it. Go allows a trailing `|`. */
  #parseCommand(): Command {
    const command: [Operand, ...Operand[]] = [this.#parseOperand()];
    for (;;) {
      const next = this.#tokens.peek();
      if (next.type === '|') this.#tokens.consume();
      if (next.type === '|' || next.type === 'close' || next.type === ')') return command;
      if (!next.hasLeadingSpace) throw createUnexpectedTokenError(next, ': arguments are separated by spaces');
      command.push(this.#parseOperand());
    }
  }

  #parseOperand(): Operand {
    const tokens = this.#tokens;
    const term = this.#parseTerm(tokens.consume());
    const fields = [...term.fields];
    while (tokens.peek().type === 'field' && !tokens.peek().hasLeadingSpace) {
      if (isConstant(term)) throw createUnexpectedTokenError(tokens.peek(), ': what comes before it has no fields');
      fields.push(tokens.consume().text.slice(1));
    }
    return { ...term, fields, end: tokens.end };
  }

  #parseTerm(token: Token): Operand {
    const { text, start, end } = token;
    const base = { start, end, fields: [] };
    switch (token.type) {
      case 'dot':
        return { ...base, type: 'dot' };
      case 'field':
        return { ...base, type: 'dot', fields: [text.slice(1)] };
      case 'number':
        return { ...base, type: 'number', text };
      case 'quoted': {
        const value = parseQuotedToken(token);
        return text.startsWith("'") ? { ...base, type: 'number', text } : { ...base, type: 'string', value };
      }
      case 'variable':
        if (!this.variables.get(text))
          throw new ParseFailure(
            (quoteSource) => `the variable ${quoteSource(text)} is not defined here`,
            start,
            'undefined-variable',
          );
        return { ...base, type: 'variable', name: text };
      case '(': {
        const pipeline = this.#tokens.parseNested(start, () => this.parsePipeline('"()"', ')'));
        return { ...base, type: 'parentheses', pipeline };
      }
      case 'name':
        if (text === 'nil') return { ...base, type: 'nil' };
        if (text === 'true' || text === 'false') return { ...base, type: 'boolean', text };
        this.#validateFunctionName(token);
        return { ...base, type: 'function', name: text };
      default:
        throw createUnexpectedTokenError(
          token,
          token.type === ')' ? ': no "(" is open' : ' where a value or a function should be',
        );
    }
  }

  #validateFunctionName(token: Token): void {
    const functions = this.#functions;
    const { text, start } = token;
    if (KEYWORDS.has(text)) {
      const allowedContext = text === 'define' ? 'an action that is inside no other block' : 'an action';
      throw createUnexpectedTokenError(token, `: this keyword can only start ${allowedContext}`);
    }
    if (!functions || functions.has(text) || GO_FUNCTIONS.has(text)) return;
    const suggestion = didYouMean(text, [...functions, ...GO_FUNCTIONS]);
    throw new ParseFailure(
      (quoteSource) => `there is no function ${quoteSource(text)}${suggestion}`,
      start,
      'unknown-function',
    );
  }
}

/** Returns whether the operand is a literal or a bare dot, which can neither be called nor have fields. */
function isConstant({ type, fields }: Operand): boolean {
  return type !== 'function' && type !== 'variable' && type !== 'parentheses' && fields.length === 0;
}

export function parseQuotedToken({ text, start }: Token): string {
  const value = unquoteLiteral(text);
  if (value !== undefined) return value;
  const message = text.startsWith("'")
    ? 'single quotes must contain one character; put a string in double quotes'
    : 'this string has a backslash that starts no valid escape; double it, or put the string in backquotes';
  throw new ParseFailure(message, start);
}
