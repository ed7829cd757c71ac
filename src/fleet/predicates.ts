// A Placement's filters, as OCM's scheduler applies them to one cluster.
import { COMPILE_SHARE, type Budget } from '../core/budget.ts';
import type { JsonObject } from '../core/json.ts';
import { isValidRequirement } from '../core/selector.ts';
import { quote } from '../core/text.ts';
import type { Program } from '../lang/cel/compile.ts';
import { estimateCompileCost } from '../lang/cel/program.ts';
import { FAILED, UNKNOWN } from '../lang/cel/values.ts';
import { compileSelector, evaluateSelector } from './cel-selector.ts';
import { redactAnnotations, toCelValue, type Taint } from './cluster-facts.ts';
import type { Hub } from './hub.ts';
import { describeUnmetRequirement, findUnmetRequirement, estimateMatchSteps } from './requirements.ts';
import type { Cluster, Placement, Predicate } from './resources.ts';
import type { Rejection } from './selection.ts';

/** The inputs of a filter, other than the cluster. */
export interface SchedulingContext {
  readonly hub: Hub;
  /** A rule's `context.budget`, or `new Budget(COMMAND_LIMITS)` for a plan. */
  readonly budget: Budget;
  /** True if there is no hub state, so that a cluster with no `status` may have an unknown one. */
  readonly filesOnly?: boolean;
  /** True if the values of the clusters' annotations are unknown to CEL expressions. */
  readonly redactsAnnotations?: boolean;
}

export interface Filters {
  /** Why OCM marks the Placement as misconfigured, and selects nothing. */
  readonly error?: string;
  /** Like `error`, but only some releases of OCM report it. */
  readonly possibleError?: string | undefined;
  readonly predicates: readonly CompiledPredicate[];
}

interface CompiledPredicate extends Predicate {
  readonly steps: number;
  /** One for each of `expressions`. Undefined if compiling it exceeds the budget. */
  readonly programs: readonly (Program | undefined)[];
  readonly readsStatus: boolean;
}

/** What is known of a Placement without compiling its expressions. */
interface PlacementAnalysis {
  /** With no programs. */
  readonly filters: Filters;
  readonly compileSteps: number;
}

export const OVER_BUDGET: Rejection = {
  isCertain: false,
  getReason: () => 'evaluating the selectors exceeds the budget',
};
const NO_PROGRAMS: readonly never[] = [];
const NO_STATUS: Rejection = {
  isCertain: false,
  getReason: () => 'the selectors read its status, which the files do not have',
};
/** Each entry is no larger than its key, and is freed with it. Programs are larger, so the budget's cache has those. */
const analyses = new WeakMap<Placement, PlacementAnalysis>();
const celValues = new WeakMap<Cluster, JsonObject>();
const redactedCelValues = new WeakMap<Cluster, JsonObject>();

export function isEvaluable({ labels, claims }: Predicate): boolean {
  return labels.every(isValidRequirement) && claims.every(isValidRequirement);
}

/**
 * Returns the compiled filters of `placement`. If compiling exceeds `budget`, `possibleError` is set, so that no
 * cluster is certain to be selected.
 */
export function getFilters(placement: Placement, budget: Budget): Filters {
  const { filters, compileSteps } = analyses.getOrInsertComputed(placement, analyzePlacement);
  if (compileSteps === 0) return filters;
  return budget.memoize(getFilters, placement, () => {
    if (compileSteps <= budget.limits.steps * COMPILE_SHARE) return compileFilters(filters, budget);
    budget.markExceeded();
    return { ...filters, possibleError: OVER_BUDGET.getReason() };
  });
}

function createMisconfiguredFilters(error: string): Filters {
  return { error, predicates: [] };
}

function analyzePlacement({ predicates, tolerations }: Placement): PlacementAnalysis {
  if (!predicates.every(isEvaluable))
    return { filters: createMisconfiguredFilters('a label or claim selector is not valid'), compileSteps: 0 };
  if (tolerations.some(({ key, operator, value }) => (operator === 'Exists' ? value : !key)))
    return { filters: createMisconfiguredFilters('a toleration is not valid'), compileSteps: 0 };
  const sources = predicates.flatMap(({ expressions }) => expressions);
  return {
    filters: { predicates: predicates.map(analyzePredicate) },
    compileSteps: sources.reduce((sum, source) => sum + estimateCompileCost(source).steps, 0),
  };
}

function analyzePredicate({ labels, claims, expressions }: Predicate): CompiledPredicate {
  return {
    labels,
    claims,
    expressions,
    steps: 1 + estimateMatchSteps(labels) + estimateMatchSteps(claims),
    programs: NO_PROGRAMS,
    readsStatus: claims.length > 0 || expressions.some((text) => /status|scores/.test(text)),
  };
}

function compileFilters(filters: Filters, budget: Budget): Filters {
  const predicates = filters.predicates.map((predicate) => ({
    ...predicate,
    programs: predicate.expressions.map((source) => compileSelector(source, budget)),
  }));
  const programs = predicates.flatMap((predicate) => predicate.programs);
  const errors = programs.flatMap((program) => program?.error ?? []);
  const certainError = errors.find((error) => error.certain);
  if (certainError) return createMisconfiguredFilters(`a CEL expression does not compile: ${certainError.message}`);
  if (errors[0]) return { predicates, possibleError: `a CEL expression may not compile: ${errors[0].message}` };
  return { predicates, possibleError: programs.includes(undefined) ? OVER_BUDGET.getReason() : undefined };
}

/** Returns why `cluster` matches none of `predicates`. Undefined if it matches one, or if there are none. */
export function findPredicateRejection(
  { predicates }: Filters,
  cluster: Cluster,
  context: SchedulingContext,
): Rejection | undefined {
  let rejections: Rejection[] | undefined;
  for (const predicate of predicates) {
    if (!context.budget.tryCharge(predicate.steps)) return OVER_BUDGET;
    const rejection = evaluatePredicate(predicate, cluster, context);
    if (!rejection || predicates.length === 1) return rejection;
    (rejections ??= []).push(rejection);
  }
  const getReason = (): string =>
    (rejections ?? []).map((rejection, index) => `for predicates[${index}], ${rejection.getReason()}`).join('; ');
  return rejections && (rejections.find(({ isCertain }) => !isCertain) ?? { isCertain: true, getReason });
}

function evaluatePredicate(
  predicate: CompiledPredicate,
  cluster: Cluster,
  context: SchedulingContext,
): Rejection | undefined {
  const label = findUnmetRequirement(predicate.labels, cluster.labels);
  if (label) return { isCertain: true, getReason: () => describeUnmetRequirement(label, cluster.labels) };
  if (context.filesOnly && predicate.readsStatus && !cluster.status) return NO_STATUS;
  const claims = cluster.status?.claims ?? {};
  const claim = findUnmetRequirement(predicate.claims, claims);
  if (claim) return { isCertain: true, getReason: () => describeUnmetRequirement(claim, claims, 'claim') };
  let unknown: Rejection | undefined;
  for (const [index, text] of predicate.expressions.entries()) {
    const program = predicate.programs[index];
    if (!program || !context.budget.tryCharge(1)) return OVER_BUDGET;
    const result = evaluateOnCluster(program, cluster, context);
    if (result === true) continue;
    const outcome = result === FAILED ? 'fails on it, as for a missing key' : 'is not true of it';
    if (result !== UNKNOWN) return { isCertain: true, getReason: () => `the expression ${quote(text)} ${outcome}` };
    unknown ??= { isCertain: false, getReason: () => `fleetgate cannot evaluate the expression ${quote(text)}` };
  }
  return unknown;
}

function evaluateOnCluster(
  program: Program,
  cluster: Cluster,
  { hub, budget, redactsAnnotations }: SchedulingContext,
): unknown {
  const value = redactsAnnotations
    ? redactedCelValues.getOrInsertComputed(cluster, () => toCelValue(redactAnnotations(cluster)))
    : celValues.getOrInsertComputed(cluster, toCelValue);
  return evaluateSelector(program, value, hub, budget);
}

/**
 * Returns the rejection for a taint that `placement` does not tolerate.
 * @param isDecided Returns whether `placement` already selects the cluster, or undefined if that is unknown.
 */
export function findTaintRejection(
  placement: Placement,
  { taints }: Cluster,
  isDecided: () => boolean | undefined,
): Rejection | undefined {
  let possible: Rejection | undefined;
  for (const taint of taints) {
    if (taint.effect === 'PreferNoSelect' || toleratesTaint(placement, taint)) continue;
    const isRetained = taint.effect === 'NoSelectIfNew' && isDecided();
    const getReason = (): string => `it has the taint ${quote(taint.key)} (${taint.effect}), which is not tolerated`;
    if (isRetained === false) return { isCertain: true, getReason };
    if (isRetained === undefined) possible ??= { isCertain: false, getReason };
  }
  return possible;
}

export function toleratesTaint({ tolerations }: Placement, taint: Taint): boolean {
  const getAgeSeconds = (): number => (taint.timeAdded === '' ? 0 : (Date.now() - Date.parse(taint.timeAdded)) / 1000);
  return tolerations.some(
    ({ key, operator, value, effect, seconds }) =>
      (effect === '' || effect === taint.effect) &&
      (key === '' || key === taint.key) &&
      (operator === 'Exists' || (operator === 'Equal' && value === taint.value)) &&
      (seconds === undefined || getAgeSeconds() < seconds),
  );
}
