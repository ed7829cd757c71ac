// Evaluates CEL's operators and comprehensions: propagates errors and unknown values, and charges each step.
import type { Scope } from './functions.ts';
import { compareValues, areValuesEqual, FAILED, Optional, getValueType, UNKNOWN, type Type } from './values.ts';

export type Evaluator = (scope: Scope) => unknown;

/**
 * Returns an evaluator that calls `apply` unless one of `operands` fails or is unknown. The cost is charged first, so
 * that no value can exceed the budget.
 */
export function createStrictEvaluator(
  operands: readonly Evaluator[],
  apply: (values: unknown[], scope: Scope) => unknown,
): Evaluator {
  return (scope) => {
    const values = operands.map((run) => run(scope));
    let textSteps = 0;
    for (const value of values) {
      if (typeof value === 'string') textSteps += value.length / 8;
      scope.steps -= Array.isArray(value) ? 1 + value.length / 8 : 1;
    }
    // A substring search may take time proportional to the product of the two lengths.
    scope.steps -= textSteps + (textSteps * textSteps) / 100;
    if (values.includes(FAILED)) return FAILED;
    return scope.steps < 0 || values.includes(UNKNOWN) ? UNKNOWN : apply(values, scope);
  };
}

/** Returns an evaluator for `a.b` and `a[b]`, or with `isOptional`, for `a.?b` and `a[?b]`. */
export function createAccessEvaluator(getContainer: Evaluator, getKey: Evaluator, isOptional: boolean): Evaluator {
  return (scope) => {
    const [outer, key] = [getContainer(scope), getKey(scope)];
    scope.steps--;
    if (typeof outer === 'symbol') return outer;
    if (typeof key === 'symbol') return key;
    const container = outer instanceof Optional ? outer.value : outer;
    if (container === undefined) return outer;
    const type = getValueType(container);
    const isValidKey = type === 'map' ? typeof key === 'string' : type === 'list' && typeof key === 'bigint';
    if (!isValidKey) return isOptional || typeof key === 'number' ? UNKNOWN : FAILED;
    const value = Object.hasOwn(container as object, key as string)
      ? (container as Record<string, unknown>)[key as string]
      : undefined;
    if (value === undefined && scope.omittedFields?.has(key as string)) return UNKNOWN;
    return isOptional || container !== outer ? new Optional(value) : value === undefined ? FAILED : value;
  };
}

/** Returns `decisive` (true for `||`, false for `&&`) if either operand has that value, even if the other fails. */
function combineOperands(decisive: boolean, left: unknown, right: unknown): unknown {
  if (left === decisive || right === decisive) return decisive;
  if (left === UNKNOWN || right === UNKNOWN) return UNKNOWN;
  return left === !decisive && right === !decisive ? !decisive : FAILED;
}

export function createLogicalEvaluator(decisive: boolean, left: Evaluator, right: Evaluator): Evaluator {
  return (scope) => {
    scope.steps--;
    const first = left(scope);
    return first === decisive ? decisive : combineOperands(decisive, first, right(scope));
  };
}

const ORDERS = { '<': [-1], '<=': [-1, 0], '>': [1], '>=': [0, 1] };

export function createRelationEvaluator(
  operator: '==' | '!=' | keyof typeof ORDERS,
  left: Evaluator,
  right: Evaluator,
): Evaluator {
  return createStrictEvaluator([left, right], ([first, second], scope) => {
    if (operator === '==' || operator === '!=') return areValuesEqual(first, second, scope) === (operator === '==');
    const order = compareValues(first, second);
    return order === undefined ? FAILED : ORDERS[operator].includes(order);
  });
}

interface Loop {
  readonly type: Type;
  /** @param slot The index of the loop variable in `Scope.variables`. */
  readonly build: (range: Evaluator, slot: number, bodies: readonly Evaluator[]) => Evaluator;
}

/** @param fold Receives the items, and one function per loop expression that evaluates it for an item. */
function defineLoop(
  type: Type,
  fold: (items: readonly unknown[], bodies: ((item: unknown) => unknown)[]) => unknown,
): Loop {
  return {
    type,
    build: (range, slot, bodies) =>
      createStrictEvaluator([range], ([collection], scope) => {
        const items = Array.isArray(collection)
          ? collection
          : getValueType(collection) === 'map'
            ? Object.keys(collection as object)
            : undefined;
        if (!items) return FAILED;
        if ((scope.steps -= items.length) < 0) return UNKNOWN;
        const bindBody = (body: Evaluator) => (item: unknown) => {
          scope.variables[slot] = item;
          return scope.steps < 0 ? UNKNOWN : body(scope);
        };
        return fold(items, bodies.map(bindBody));
      }),
  };
}

function defineQuantifier(decisive: boolean): Loop {
  return defineLoop('bool', (items, [test]) => {
    let result: unknown = !decisive;
    for (const item of items) if ((result = combineOperands(decisive, result, test?.(item))) === decisive) break;
    return result;
  });
}

/** Returns the `items` that pass `test`, or `FAILED` or `UNKNOWN` if `test` returns that for any item. */
function filterItems(items: readonly unknown[], test?: (item: unknown) => unknown): unknown[] | symbol {
  const results = items.map((item) => test?.(item) ?? !test);
  if (results.some((result) => typeof result !== 'boolean' && result !== UNKNOWN)) return FAILED;
  return results.includes(UNKNOWN) ? UNKNOWN : items.filter((_, index) => results[index]);
}

const existsOne = defineLoop('bool', (items, [test]) => {
  const passed = filterItems(items, test);
  return Array.isArray(passed) ? passed.length === 1 : passed;
});

const notImplemented: Loop = { type: 'dyn', build: () => () => UNKNOWN };

/** The macros that bind a variable. */
export const LOOPS: ReadonlyMap<string, Loop> = new Map(
  Object.entries({
    all: defineQuantifier(false),
    exists: defineQuantifier(true),
    exists_one: existsOne,
    existsOne,
    filter: defineLoop('list', (items, [test]) => filterItems(items, test)),
    map: defineLoop('list', (items, bodies) => {
      const passed = filterItems(items, bodies.at(-2));
      if (!Array.isArray(passed)) return passed;
      const results = passed.map((item) => bodies.at(-1)?.(item));
      return results.includes(FAILED) ? FAILED : results.includes(UNKNOWN) ? UNKNOWN : results;
    }),
    optMap: notImplemented,
    optFlatMap: notImplemented,
  }),
);
