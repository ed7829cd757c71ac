// OCM's CEL environment, in which a Placement's `celExpressions` are compiled and evaluated.
import type { Budget } from '../core/budget.ts';
import { stringAt, type JsonObject } from '../core/json.ts';
import type { Program } from '../lang/cel/compile.ts';
import { createOverloads, type Scope } from '../lang/cel/functions.ts';
import { defineCelCompiler, evaluateProgram } from '../lang/cel/program.ts';
import { FAILED, UNKNOWN } from '../lang/cel/values.ts';
import { OMITTED_FIELDS } from './cluster-facts.ts';
import type { Hub } from './hub.ts';
import { scores } from './resources.ts';

/** For a syntax error's stack trace, or the search for the closest match of a misspelled function. */
const COMPILE_ERROR_STEPS = 2000;
/** For converting one score to a CEL value. */
const SCORE_STEPS = 3;

const SELECTOR_COMPILER = defineCelCompiler({
  name: 'OCM',
  variables: [{ name: 'managedCluster', type: 'map', description: 'the cluster' }],
  overloads: createOverloads({ '.parseJSON string dyn': parseJson, '.scores dyn string list': listScores }),
});

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return FAILED;
  }
}

/** Returns the items of the AddOnPlacementScore `name` in the namespace of `cluster`. */
function listScores(this: Scope, cluster: unknown, name: string): unknown {
  const items = (this.hostData as Hub).get(scores, name, stringAt(cluster, 'metadata', 'name'))?.scores;
  if (!items) return FAILED;
  if (!this.budget.tryCharge(items.length * SCORE_STEPS)) return UNKNOWN;
  return items.map((score) => ({ ...score, value: BigInt(score.value) }));
}

/** Compiles one of a Placement's `celExpressions`. Returns undefined if that exceeds `budget`. */
export function compileSelector(source: string, budget: Budget): Program | undefined {
  const program = budget.compile(SELECTOR_COMPILER, source);
  if (program?.error) budget.tryCharge(COMPILE_ERROR_STEPS);
  return program;
}

/** Returns the value of `program` for `cluster`, a result of `toCelValue`. `hub` supplies the scores. */
export function evaluateSelector(program: Program, cluster: JsonObject, hub: Hub, budget: Budget): unknown {
  return evaluateProgram(program, { variables: [cluster], omittedFields: OMITTED_FIELDS, hostData: hub }, budget);
}
