import type { Expression } from './expressions.ts';

/** Variables can make a condition far larger than its text. Subexpressions beyond this many steps are not analyzed. */
const MAX_STEPS = 32;

/**
 * The assumptions of one template variant about the values, so that it does not select both `if .a` and `if not .a`, or
 * both `if eq .cloud "aws"` and `if eq .cloud "gcp"`. Conditions with no known relation are treated as independent.
 */
export class Assumptions {
  readonly #values = new Map<string, number | boolean>();
  readonly #addedKeys: string[] = [];
  #remainingSteps = 0;

  /** Assumes that `condition` evaluates to `truthValue`. On a contradiction, changes nothing and returns false. */
  assume(condition: Expression, truthValue: boolean): boolean {
    this.#remainingSteps = MAX_STEPS;
    return this.#assumeExpression(condition, truthValue);
  }

  /** Records `value` under `key`. Returns false if `key` already has a different value. */
  recordValue(key: string, value: number | boolean): boolean {
    if (this.#values.has(key)) return this.#values.get(key) === value;
    this.#values.set(key, value);
    this.#addedKeys.push(key);
    return true;
  }

  /** Runs `callback`, and rolls back its assumptions if it returns false. */
  runTransaction(callback: () => boolean): boolean {
    const count = this.#addedKeys.length;
    if (callback()) return true;
    for (const key of this.#addedKeys.splice(count)) this.#values.delete(key);
    return false;
  }

  #assumeExpression({ id, constant, call }: Expression, truthValue: boolean): boolean {
    if (constant !== undefined) return Boolean(constant) === truthValue;
    return this.runTransaction(
      () => this.recordValue(`true ${id}`, truthValue) && (!call || this.#assumeCall(call, truthValue)),
    );
  }

  #assumeCall({ name, args }: NonNullable<Expression['call']>, truthValue: boolean): boolean {
    const [first, second] = args;
    if (!first || args.length > this.#remainingSteps) return true;
    this.#remainingSteps -= args.length;
    if (name === 'not' || name === 'empty') return this.#assumeExpression(first, !truthValue);
    if (name === 'and' || name === 'or') {
      const assumeArgument = (arg: Expression): boolean => this.#assumeExpression(arg, truthValue);
      return (name === 'and') === truthValue ? args.every(assumeArgument) : this.#assumeAny(args, assumeArgument);
    }
    if ((name !== 'eq' && name !== 'ne') || !second) return true;
    const isEqual = (name === 'eq') === truthValue;
    const assumeComparison = (right: Expression): boolean => this.#assumeEqual(first, right, isEqual);
    return isEqual ? this.#assumeAny(args.slice(1), assumeComparison) : args.slice(1).every(assumeComparison);
  }

  /**
   * Assumes that at least one of `options` is satisfied. Records nothing if several are satisfiable, since a later
   * condition may require any one of them.
   */
  #assumeAny(options: readonly Expression[], assumeOption: (option: Expression) => boolean): boolean {
    const satisfiableOptions: Expression[] = [];
    for (const option of options) {
      this.runTransaction(() => {
        if (assumeOption(option)) satisfiableOptions.push(option);
        return false;
      });
    }
    return satisfiableOptions.length > 1 || satisfiableOptions.some(assumeOption);
  }

  #assumeEqual(left: Expression, right: Expression, isEqual: boolean): boolean {
    const [value, literal] = left.constant === undefined ? [left, right] : [right, left];
    if (value.constant !== undefined) return (value.constant === literal.constant) === isEqual;
    if (typeof literal.constant === 'boolean') return this.#assumeExpression(value, literal.constant === isEqual);
    return this.runTransaction(
      () =>
        this.recordValue(`equal ${Math.min(left.id, right.id)} ${Math.max(left.id, right.id)}`, isEqual) &&
        (!isEqual || literal.constant === undefined || this.recordValue(`value ${value.id}`, literal.id)),
    );
  }
}
