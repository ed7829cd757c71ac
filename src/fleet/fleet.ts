import type { Budget } from '../core/budget.ts';
import { formatNumber } from '../core/text.ts';
import type { Hub, Named } from './hub.ts';
import { createRuleScheduler } from './placement-rule.ts';
import { createPlacementScheduler } from './placement.ts';
import type { SchedulingContext } from './predicates.ts';
import { clusters, placementRules, placements, type Cluster } from './resources.ts';
import {
  selectTopScoring,
  maySelect,
  EMPTY_SELECTION,
  selectClusters,
  createSelection,
  type Rejection,
  type Scheduler,
  type Selection,
} from './selection.ts';

export const PLACEMENT_KINDS = { Placement: placements, PlacementRule: placementRules };

/** A Placement or a PlacementRule, which need not exist. */
export interface PlacementRef extends Named {
  readonly kind: keyof typeof PLACEMENT_KINDS;
}

export interface FleetOptions {
  /** A cluster whose evaluation exceeds the budget is `maybe`. */
  readonly budget: Budget;
  readonly filesOnly?: boolean;
  /**
   * The cache item of an object from an unauthenticated review. If it is a Placement, annotation values are unknown to
   * its CEL expressions, since the sender could infer a value from the number of selected clusters.
   */
  readonly untrustedItem?: object | undefined;
  /** Returns the clusters that `placement` currently selects, or undefined if they are unknown. */
  readonly getDecisions?: (placement: PlacementRef) => ReadonlySet<string> | undefined;
}

export function formatRefKey({ kind, namespace, name }: Named & { readonly kind: string }): string {
  return `${kind} ${namespace}/${name}`;
}

export function hasPlacement(hub: Hub, { kind, name, namespace }: PlacementRef): boolean {
  return hub.get<object>(PLACEMENT_KINDS[kind], name, namespace) !== undefined;
}

/** Computes the selection of each Placement of a hub, lazily and at most once. */
export class Fleet {
  readonly #context: SchedulingContext;
  readonly #selections = new Map<string, Selection>();
  readonly hub: Hub;
  readonly #options: FleetOptions;

  constructor(hub: Hub, options: FleetOptions) {
    this.hub = hub;
    this.#options = options;
    const { budget, filesOnly } = options;
    this.#context = { hub, budget, filesOnly };
  }

  getSelection(ref: PlacementRef): Selection {
    return this.#selections.getOrInsertComputed(formatRefKey(ref), () => {
      const scheduler = this.#createScheduler(ref);
      if (!scheduler) return EMPTY_SELECTION;
      const { frozenReason, error, limit, applyDecisionGroups } = scheduler;
      if (frozenReason) {
        const decided = this.#getDecisions(ref);
        const listClusterNames = (): Set<string> => new Set(this.hub.list(clusters).map(({ name }) => name));
        return {
          ...(decided ? createSelection(decided) : createSelection(EMPTY_SELECTION.certain, listClusterNames())),
          note: `stays as it is: ${frozenReason}`,
        };
      }
      if (error) return { ...EMPTY_SELECTION, note: `selects nothing: ${error}` };
      const candidates = selectClusters(this.hub.list(clusters), (cluster) => applyFilters(scheduler, cluster));
      const chosen =
        limit === undefined || candidates.maxCount <= limit
          ? candidates
          : selectTopScoring(candidates, limit, scheduler.createScorer(candidates));
      return applyDecisionGroups ? applyDecisionGroups(chosen) : chosen;
    });
  }

  /**
   * Returns the selection of `ref`, restricted to `cluster`. Other clusters are evaluated only to determine whether the
   * limit is reached.
   */
  getClusterSelection(ref: PlacementRef, cluster: Cluster): Selection {
    const scheduler = this.#createScheduler(ref);
    if (!scheduler) return EMPTY_SELECTION;
    const rejection = applyFilters(scheduler, cluster);
    if (rejection?.isCertain) return EMPTY_SELECTION;
    let remainingCount = scheduler.limit ?? Infinity;
    const exceedsLimit =
      remainingCount < Infinity &&
      this.hub
        .list(clusters)
        .some((candidate) => !applyFilters(scheduler, candidate)?.isCertain && --remainingCount < 0);
    const names = new Set([cluster.name]);
    return rejection || exceedsLimit || scheduler.applyDecisionGroups
      ? createSelection(EMPTY_SELECTION.certain, names)
      : createSelection(names);
  }

  /** Returns the first scheduling step that rejects or may reject `cluster`, or undefined if it is selected. */
  findRejection(ref: PlacementRef, cluster: Cluster): Rejection | undefined {
    const scheduler = this.#createScheduler(ref);
    const filtered = scheduler
      ? applyFilters(scheduler, cluster)
      : { isCertain: true, getReason: () => `the ${ref.kind} is deleted` };
    if (filtered?.isCertain) return filtered;
    const selection = this.getSelection(ref);
    if (selection.certain.has(cluster.name)) return undefined;
    const isCertain = !maySelect(selection, cluster.name);
    if (filtered && !isCertain) return filtered;
    const limitReason = isCertain ? 'others score higher' : 'the scheduler has a choice';
    return {
      isCertain,
      getReason: () =>
        selection.note ?? `it qualifies, but the limit is ${formatNumber(selection.maxCount)} and ${limitReason}`,
    };
  }

  #createScheduler(ref: PlacementRef): Scheduler | undefined {
    const { kind, name, namespace } = ref;
    if (kind === 'Placement') {
      const placement = this.hub.get(placements, name, namespace);
      if (!placement) return undefined;
      const context =
        placement === this.#options.untrustedItem ? { ...this.#context, redactsAnnotations: true } : this.#context;
      return createPlacementScheduler(context, placement, this.#getDecisions(ref));
    }
    const rule = this.hub.get(placementRules, name, namespace);
    return rule && createRuleScheduler(this.#context, rule, this.#getDecisions(ref));
  }

  #getDecisions(ref: PlacementRef): ReadonlySet<string> | undefined {
    if (this.#options.getDecisions) return this.#options.getDecisions(ref);
    const names =
      ref.kind === 'PlacementRule' ? this.hub.get(placementRules, ref.name, ref.namespace)?.decided : undefined;
    return names && decidedSets.getOrInsertComputed(names, () => new Set(names));
  }
}

const decidedSets = new WeakMap<readonly string[], ReadonlySet<string>>();
const DELETING: Rejection = { isCertain: true, getReason: () => 'it is being deleted' };

/** Returns the first filter result that rejects `cluster`, or undefined if it passes. */
function applyFilters({ frozenReason, error, findRejection }: Scheduler, cluster: Cluster): Rejection | undefined {
  if (frozenReason) return { isCertain: false, getReason: () => frozenReason };
  if (error) return { isCertain: true, getReason: () => `the Placement selects nothing: ${error}` };
  return cluster.deleting ? DELETING : findRejection(cluster);
}
