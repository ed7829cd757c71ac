/** The syntax tree of a Go template. Offsets count UTF-16 code units from the start of the template's text. */
import type { Budget } from '../../core/budget.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** One operand of a command. `fields` is the field chain that follows it, as in `$pod.metadata.name`. */
export type Operand = Span & { readonly fields: readonly string[] } & (
    | { readonly type: 'dot' | 'nil' }
    | { readonly type: 'function' | 'variable'; readonly name: string }
    | { readonly type: 'string'; readonly value: string }
    | { readonly type: 'number' | 'boolean'; readonly text: string }
    | { readonly type: 'parentheses'; readonly pipeline: Pipeline }
  );

/** A function and its arguments, or a single value. */
export type Command = readonly [Operand, ...Operand[]];

/** Commands joined by `|`: the result of each is the last argument of the next. */
export interface Pipeline {
  /** The variables that the result is assigned to. If there are any, the action prints nothing. */
  readonly variables: readonly string[];
  /** Whether `variables` are assigned with `=` rather than declared with `:=`. */
  readonly reassigns: boolean;
  readonly commands: readonly Command[];
}

/** The `if`, `with` or `range` itself, or one of its `else` clauses. `start` is the offset of its action. */
export interface Branch {
  readonly start: number;
  /** Absent for a plain `else`. */
  readonly condition?: Pipeline;
  readonly body: readonly Node[];
}

/**
 * A text node's span excludes the whitespace that trim markers remove. A `block` becomes a definition and a `template`
 * node.
 */
export type Node = Span &
  (
    | { readonly type: 'text'; readonly text: string }
    | { readonly type: 'action'; readonly pipeline: Pipeline }
    | { readonly type: 'template'; readonly name: string; readonly pipeline?: Pipeline }
    | { readonly type: 'if' | 'with' | 'range'; readonly branches: readonly Branch[] }
    | { readonly type: 'break' | 'continue' }
  );

export interface Template {
  readonly body: readonly Node[];
  /** The bodies of `define` and `block`, by name. */
  readonly definitions: ReadonlyMap<string, readonly Node[]>;
}

export interface TemplateOptions {
  /** Defaults to `{{` and `}}`. A policy's hub templates use `{{hub` and `hub}}`. */
  readonly delimiters?: readonly [left: string, right: string];
  /** The functions that are defined in addition to Go's built-ins. If absent, any function name is accepted. */
  readonly functions?: ReadonlySet<string>;
  /** Charged as the work proceeds. Work that exceeds it throws `BUDGET_EXCEEDED`. */
  readonly budget?: Budget | undefined;
}

export interface TemplateError {
  /**
   * Go also rejects the template, except for `too-deep`, which is a fleetgate limit and does not mean that the template
   * is invalid. `syntax` is local to one action. `unbalanced` and `undefined-variable` depend on other actions.
   */
  readonly code: 'syntax' | 'unbalanced' | 'undefined-variable' | 'unknown-function' | 'too-deep';
  /** Quotes the template only if neither its text nor the error's line may contain a secret. */
  readonly message: string;
  /** Never quotes the template. For a caller that knows from elsewhere that the text may contain a secret. */
  readonly redactedMessage: string;
  /** Always quotes the template. For comparing errors, and never for output. */
  readonly unredactedMessage: string;
  readonly offset: number;
  /** The 1-based line number. */
  readonly line: number;
}

/** Builds a message. Every source fragment in it is passed through `quoteSource`, so that it can be redacted. */
export type MessageFormatter = (quoteSource: (text: string) => string) => string;

/** Thrown inside the lexer and the parser only: callers get a `TemplateError`. */
export class ParseFailure extends Error {
  readonly offset: number;
  readonly code: TemplateError['code'];
  readonly formatMessage: MessageFormatter;

  /** @param message A string must contain nothing from the template. */
  constructor(message: string | MessageFormatter, offset: number, code: TemplateError['code'] = 'syntax') {
    super(code);
    this.formatMessage = typeof message === 'string' ? () => message : message;
    this.offset = offset;
    this.code = code;
  }
}
