import type { UnknownTokens } from '../../core/unknown-tokens.ts';
import { VariableScope } from './scope.ts';
import type { Command, Operand, Pipeline } from './tree.ts';

/** The static information about a value that is available without rendering. */
export interface Expression {
  /** Equal for expressions that must have the same value. */
  readonly id: number;
  /** Set for a literal, and for the result of a few simple functions of a literal. */
  readonly constant?: string | number | boolean;
  /** Set for a function result. A piped value is the last argument. */
  readonly call?: { readonly name: string; readonly args: readonly Expression[] };
  /** Whether it derives from a function that charts use to print whole lines of YAML. */
  readonly isLines?: boolean;
}

/** A longer constant is treated as unknown when a variable or a function copies it, so that the output stays linear. */
const MAX_COPIED_LENGTH = 256;
const DOT = '.';
const MULTILINE_FUNCTIONS = new Set(['include', 'tpl', 'toYaml', 'toYamlPretty', 'indent', 'nindent']);

/** Tracks the variables and the dot through a template, and assigns an `Expression` to each pipeline. */
export class ExpressionEvaluator {
  readonly #scope = new VariableScope<Expression>();
  readonly #ids = new Map<string, number>();
  #nextId = 0;
  readonly #reassigned: ReadonlySet<string>;
  readonly #tokens: UnknownTokens;

  /** @param reassigned The variables that are assigned with `=` anywhere. Their values are always unknown. */
  constructor(reassigned: ReadonlySet<string>, tokens: UnknownTokens) {
    this.#tokens = tokens;
    this.#reassigned = reassigned;
    const root = this.createUnknown();
    this.#scope.declare('$', root);
    this.#scope.declare(DOT, root);
  }

  /** Returns an expression with a new id, unrelated to any other. */
  createUnknown(): Expression {
    return { id: this.#nextId++ };
  }

  /** Runs `callback` in a nested scope, with `dot` as the value of `.` if it is given. */
  runInScope<T>(callback: () => T, dot?: Expression): T {
    return this.#scope.runInScope(() => {
      if (dot) this.#scope.declare(DOT, isLongConstant(dot) ? this.createUnknown() : dot);
      return callback();
    });
  }

  /** Evaluates the pipeline and declares its variables. If `isRange`, they are bound to the items, not to the value. */
  evaluate({ commands, variables }: Pipeline, isRange = false): Expression {
    let piped: Expression | undefined;
    for (const command of commands) piped = this.#evaluateCommand(command, piped);
    const value = piped ?? this.createUnknown();
    for (const name of variables)
      this.#scope.declare(name, isRange || isLongConstant(value) ? this.createUnknown() : value);
    return value;
  }

  #evaluateCommand([head, ...rest]: Command, piped: Expression | undefined): Expression {
    const args = [...rest.map((operand) => this.#evaluateOperand(operand)), ...(piped ? [piped] : [])];
    if (args.length === 0) return this.#evaluateOperand(head);
    if (head.type !== 'function' || head.fields.length > 0) return this.createUnknown();
    const constant = foldConstantCall(head.name, args);
    if (constant !== undefined) return this.#createConstant(constant);
    const id = this.#getOrCreateId(`${head.name}(${args.map((arg) => arg.id).join()})`);
    return {
      id,
      call: { name: head.name, args },
      isLines: MULTILINE_FUNCTIONS.has(head.name) || args.some((arg) => arg.isLines),
    };
  }

  #evaluateOperand(operand: Operand): Expression {
    return operand.fields.reduce(
      (receiver, field) => ({ id: this.#getOrCreateId(`${receiver.id}.${field}`) }),
      this.#evaluateTerm(operand),
    );
  }

  #evaluateTerm(term: Operand): Expression {
    switch (term.type) {
      case 'string':
        // An earlier rendering, such as Helm's of a policy, may have left an unknown value in the string.
        return this.#tokens.occursIn(term.value) ? this.createUnknown() : this.#createConstant(term.value);
      case 'boolean':
        return this.#createConstant(term.text === 'true');
      case 'number':
        return /^(?:0|-?[1-9]\d{0,14})$/.test(term.text)
          ? this.#createConstant(Number(term.text))
          : this.createUnknown();
      case 'parentheses':
        return this.evaluate(term.pipeline);
      case 'dot':
        return this.#scope.get(DOT) ?? this.createUnknown();
      case 'variable':
        return (this.#reassigned.has(term.name) ? undefined : this.#scope.get(term.name)) ?? this.createUnknown();
      default:
        return this.createUnknown();
    }
  }

  #createConstant(constant: string | number | boolean): Expression {
    return { id: this.#getOrCreateId(`=${JSON.stringify(constant)}`), constant };
  }

  #getOrCreateId(key: string): number {
    const id = this.#ids.get(key) ?? this.#nextId++;
    this.#ids.set(key, id);
    return id;
  }
}

function isLongConstant({ constant }: Expression): boolean {
  return typeof constant === 'string' && constant.length > MAX_COPIED_LENGTH;
}

/**
 * Returns the result of calling `name` on one constant, or undefined. Supports the functions that charts use to print a
 * constant, such as the delimiters of another template.
 */
function foldConstantCall(name: string, [argument, ...extraArguments]: readonly Expression[]): string | undefined {
  if (argument?.constant === undefined || extraArguments.length > 0 || isLongConstant(argument)) return undefined;
  const text = String(argument.constant);
  if (name === 'quote') return JSON.stringify(text);
  if (name === 'squote') return `'${text}'`;
  return name === 'print' || (name === 'printf' && !text.includes('%')) ? text : undefined;
}
