// Compiles and evaluates CEL under a budget.
import type { Budget } from '../../core/budget.ts';
import type { Compiler, Cost } from '../../core/compilation-cache.ts';
import { compileExpression, type Environment, type Program } from './compile.ts';
import type { Scope } from './functions.ts';
import { UNKNOWN } from './values.ts';

export type Activation = Pick<Scope, 'variables' | 'omittedFields' | 'hostData'>;

/** The characters that can add an operator, a call or a collection to the syntax tree. */
const OPERATOR_CODES: ReadonlySet<number> = new Set(Buffer.from('+-*/%!<>=&|?([{,'));
/** The share of the budget for one evaluation, so that one endless expression does not prevent the others. */
const EVALUATION_SHARE = 1 / 400;

/** The cost is linear in the number of operators. Field selections and `in` are covered by the cost per character. */
export function estimateCompileCost(source: string): Cost {
  let operatorCount = 0;
  for (let index = 0; index < source.length; index++) if (OPERATOR_CODES.has(source.charCodeAt(index))) operatorCount++;
  return {
    steps: 100 + 120 * operatorCount + 12 * source.length,
    bytes: 700 + 500 * operatorCount + 100 * source.length,
  };
}

export function defineCelCompiler(environment: Environment): Compiler<Program> {
  return {
    name: `cel(${environment.name})`,
    estimateCost: estimateCompileCost,
    compile: (source) => compileExpression(source, environment),
  };
}

/** Returns the expression's value, `FAILED`, or `UNKNOWN` if it cannot be determined or exceeds `budget`. */
export function evaluateProgram(program: Program, activation: Activation, budget: Budget): unknown {
  const maxSteps = Math.min(budget.limits.steps * EVALUATION_SHARE, budget.remainingSteps);
  const { variables, omittedFields, hostData } = activation;
  const scope: Scope = { steps: maxSteps, budget, variables, omittedFields, hostData, isUnsure: false };
  const result = program.run(scope);
  const isCharged = budget.tryCharge(maxSteps - Math.max(scope.steps, 0));
  if (scope.steps < 0) budget.markExceeded();
  return isCharged && scope.steps >= 0 && !scope.isUnsure ? result : UNKNOWN;
}
