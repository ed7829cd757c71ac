import { mayDefineSecret, mayContainSecret } from '../../core/secrets.ts';
import { countLines, countOccurrences, getLineAt, escapeControlCharacters, quote, REDACTED } from '../../core/text.ts';
import { Lexer } from './lexer.ts';
import { PipelineParser, parseQuotedToken } from './pipeline-parser.ts';
import { TOKEN_COST, TokenStream, createUnexpectedTokenError } from './tokens.ts';
import { ParseFailure } from './tree.ts';
import type { Branch, Node, Pipeline, Template, TemplateError, TemplateOptions } from './tree.ts';

export type ParsedTemplate =
  | { readonly template: Template; readonly error?: undefined }
  | { readonly template?: undefined; readonly error: TemplateError };

/** The cost of scanning the text. Tokens are charged separately. */
const STEPS_PER_CHARACTER = 0.25;
/** The cost of an error's stack trace and messages. */
const ERROR_STEPS = 1000;
/** Two delimiters and one operand. */
const MIN_TOKENS_PER_ACTION = 3;

/**
 * Parses `text` as Go 1.26's text/template does, stopping at the first error. Takes linear time, and throws only
 * `BUDGET_EXCEEDED`.
 */
export function parseTemplate(text: string, options: TemplateOptions = {}): ParsedTemplate {
  const [left, right] = options.delimiters ?? [];
  const { budget } = options;
  budget?.charge(text.length * STEPS_PER_CHARACTER);
  // Reject text that must exceed the budget before it consumes the steps that other rules need.
  const minSteps = countOccurrences(text, left || '{{') * MIN_TOKENS_PER_ACTION * TOKEN_COST.steps;
  if (budget && minSteps > budget.remainingSteps) budget.charge(minSteps);
  const tokens = new TokenStream(new Lexer(text, left || '{{', right || '}}'), budget);
  const definitions = new Map<string, readonly Node[]>();
  try {
    return { template: { body: new BodyParser(tokens, definitions, options.functions).parseTopLevel(), definitions } };
  } catch (error) {
    if (!(error instanceof ParseFailure)) throw error;
    if (error.code === 'too-deep') budget?.markExceeded();
    budget?.charge(ERROR_STEPS + text.length);
    return { error: toTemplateError(error, text) };
  }
}

function toTemplateError({ code, offset, formatMessage }: ParseFailure, text: string): TemplateError {
  const unredactedMessage = formatMessage((source) => escapeControlCharacters(quote(source)));
  const redactedMessage = formatMessage(() => REDACTED);
  const isConfidential = mayDefineSecret(text) || mayContainSecret(getLineAt(text, offset));
  const message = isConfidential ? redactedMessage : unredactedMessage;
  return { code, message, redactedMessage, unredactedMessage, offset, line: countLines(text.slice(0, offset)) };
}

/** The token that ended a list of nodes. For `else`, only the keyword has been consumed. */
interface Terminator {
  readonly type: 'end' | 'else' | 'eof';
  readonly start: number;
}

/** Parses the top-level template or one definition. Each has its own variables and `range` nesting. */
class BodyParser {
  readonly #pipelines: PipelineParser;
  #rangeDepth = 0;
  readonly #tokens: TokenStream;
  readonly #definitions: Map<string, readonly Node[]>;
  readonly #functions: ReadonlySet<string> | undefined;

  constructor(
    tokens: TokenStream,
    definitions: Map<string, readonly Node[]>,
    functions: ReadonlySet<string> | undefined,
  ) {
    this.#tokens = tokens;
    this.#definitions = definitions;
    this.#functions = functions;
    this.#pipelines = new PipelineParser(tokens, functions);
  }

  parseTopLevel(): Node[] {
    const [body, terminator] = this.#parseNodes(true);
    if (terminator.type === 'eof') return body;
    throw new ParseFailure(`this ${terminator.type} belongs to no if, with or range`, terminator.start, 'unbalanced');
  }

  #parseNodes(mayDefine = false): [Node[], Terminator] {
    const tokens = this.#tokens;
    const nodes: Node[] = [];
    for (;;) {
      const { type, text, start, end } = tokens.consume();
      if (type === 'eof') return [nodes, { type, start }];
      if (type === 'text') {
        nodes.push({ type, text, start, end });
      } else if (tokens.consumeKeyword('else')) {
        return [nodes, { type: 'else', start }];
      } else if (tokens.consumeKeyword('end')) {
        tokens.expectRightDelimiter('end');
        return [nodes, { type: 'end', start }];
      } else if (mayDefine && tokens.consumeKeyword('define')) {
        const name = this.#parseTemplateName('define');
        tokens.expectRightDelimiter('the name');
        this.#parseDefinition('define', name, start);
      } else {
        nodes.push(this.#parseAction(start));
      }
    }
  }

  #parseAction(start: number): Node {
    const tokens = this.#tokens;
    for (const type of ['if', 'with', 'range'] as const) {
      if (!tokens.consumeKeyword(type)) continue;
      const branches = tokens.parseNested(start, () =>
        this.#pipelines.variables.runInScope(() => this.#parseBranches(type, start)),
      );
      return { type, branches, start, end: tokens.end };
    }
    for (const type of ['break', 'continue'] as const) {
      if (!tokens.consumeKeyword(type)) continue;
      tokens.expectRightDelimiter(type);
      if (this.#rangeDepth === 0)
        throw new ParseFailure(`${type} can only be used in the body of a range`, start, 'unbalanced');
      return { type, start, end: tokens.end };
    }
    if (tokens.consumeKeyword('template')) {
      const name = this.#parseTemplateName('template');
      let pipeline: Pipeline | undefined;
      if (tokens.peek().type === 'close') tokens.consume();
      else pipeline = this.#pipelines.parsePipeline('template');
      return { type: 'template', name, pipeline, start, end: tokens.end };
    }
    if (tokens.consumeKeyword('block')) {
      const name = this.#parseTemplateName('block');
      const pipeline = this.#pipelines.parsePipeline('block');
      this.#parseDefinition('block', name, start);
      return { type: 'template', name, pipeline, start, end: tokens.end };
    }
    const pipeline = this.#pipelines.parsePipeline('an action');
    return { type: 'action', pipeline, start, end: tokens.end };
  }

  /**
   * Parses the branches of `keyword`. An `else if` chain is parsed in a loop, so that its length does not count as
   * nesting.
   */
  #parseBranches(keyword: 'if' | 'with' | 'range', actionStart: number): Branch[] {
    const tokens = this.#tokens;
    const branches: Branch[] = [];
    const depthIncrement = keyword === 'range' ? 1 : 0;
    let start = actionStart;
    do {
      const condition = this.#pipelines.parsePipeline(keyword);
      this.#rangeDepth += depthIncrement;
      const [body, terminator] = this.#parseNodes();
      this.#rangeDepth -= depthIncrement;
      branches.push({ start, condition, body });
      if (terminator.type === 'end') return branches;
      if (terminator.type === 'eof') throw createMissingEndError(keyword, actionStart);
      start = terminator.start;
    } while (keyword !== 'range' && tokens.consumeKeyword(keyword));
    tokens.expectRightDelimiter(`the else of this ${keyword}`);
    return [...branches, { start, body: this.#parseNodesUntilEnd(keyword, actionStart) }];
  }

  #parseNodesUntilEnd(keyword: string, actionStart: number): Node[] {
    const [body, terminator] = this.#parseNodes();
    if (terminator.type === 'eof') throw createMissingEndError(keyword, actionStart);
    if (terminator.type === 'else')
      throw new ParseFailure(`unexpected else: the ${keyword} needs its end first`, terminator.start, 'unbalanced');
    return body;
  }

  #parseTemplateName(keyword: string): string {
    const token = this.#tokens.consume();
    if (token.type === 'quoted' && !token.text.startsWith("'")) return parseQuotedToken(token);
    throw createUnexpectedTokenError(token, `: ${keyword} needs a name in double quotes`);
  }

  /**
   * Parses the body of the template `name`. A name may be redefined if at most one of its bodies is more than
   * whitespace.
   */
  #parseDefinition(keyword: 'define' | 'block', name: string, start: number): void {
    const tokens = this.#tokens;
    const definitions = this.#definitions;
    const body = tokens.parseNested(start, () =>
      new BodyParser(tokens, definitions, this.#functions).#parseNodesUntilEnd(keyword, start),
    );
    const isBlank = body.every((node) => node.type === 'text' && !/\P{White_Space}/u.test(node.text));
    if (!definitions.get(name)?.length) definitions.set(name, isBlank ? [] : body);
    else if (!isBlank)
      throw new ParseFailure(
        (quoteSource) => `the template ${quoteSource(name)} is defined twice`,
        start,
        'unbalanced',
      );
  }
}

function createMissingEndError(keyword: string, offset: number): ParseFailure {
  return new ParseFailure(`this ${keyword} has no end`, offset, 'unbalanced');
}
