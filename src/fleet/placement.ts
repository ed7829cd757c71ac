// Schedules a Placement, in the order of OCM's scheduler: sets, predicates, taints, scores, groups.
import { isValidRequirement } from '../core/selector.ts';
import { formatList, formatCount, quote } from '../core/text.ts';

import {
  getFilters,
  isEvaluable,
  findPredicateRejection,
  findTaintRejection,
  OVER_BUDGET,
  type SchedulingContext,
} from './predicates.ts';
import { getPrioritizerError, createWeightedScorer } from './prioritizers.ts';
import { describeUnmetRequirement, findUnmetRequirement } from './requirements.ts';
import { clusters, setBindings, sets, type Cluster, type ItemOf, type Placement } from './resources.ts';
import { filterSelection, type Rejection, type Scheduler } from './selection.ts';

type ClusterSet = ItemOf<typeof sets>;

const setValidity = new WeakMap<ClusterSet, boolean>();

export function isMember({ members }: ClusterSet, { labels }: Cluster): boolean {
  return members !== undefined && !findUnmetRequirement(members, labels);
}

/**
 * Returns the cluster sets that a Placement may select from. A binding matches by its name, and only if a set has that
 * name.
 */
function listEligibleSets({ hub }: SchedulingContext, { namespace, sets: setNames }: Placement): ClusterSet[] {
  const requestedNames = new Set(setNames);
  return hub
    .list(setBindings, namespace)
    .filter(({ name }) => requestedNames.size === 0 || requestedNames.has(name))
    .flatMap(({ name }) => hub.get(sets, name) ?? []);
}

function describeSetMismatch(eligible: readonly ClusterSet[], placement: Placement, { labels }: Cluster): string {
  if (eligible.length === 0) {
    const qualifier =
      placement.sets.length > 0 ? `of those that it names (${placement.sets.map(quote).join(', ')}) ` : '';
    return `no ManagedClusterSet ${qualifier}both exists and is bound to the namespace ${placement.namespace}`;
  }
  const reasons = eligible.slice(0, 3).map(({ name, members }) => {
    const unmet = members && findUnmetRequirement(members, labels);
    return `${quote(name)} (${unmet ? describeUnmetRequirement(unmet, labels) : 'the set has no selector'})`;
  });
  const others = eligible.length > 3 ? [formatCount(eligible.length - 3, 'other')] : [];
  return `it is not in the set ${formatList([...reasons, ...others], 'or')}`;
}

export function createPlacementScheduler(
  context: SchedulingContext,
  placement: Placement,
  decided: ReadonlySet<string> | undefined,
): Scheduler {
  const eligible = listEligibleSets(context, placement);
  const filters = getFilters(placement, context.budget);
  const { possibleError } = filters;
  const possible: Rejection | undefined =
    possibleError === undefined ? undefined : { isCertain: false, getReason: () => possibleError };
  const isValidSet = (set: ClusterSet): boolean =>
    setValidity.getOrInsertComputed(set, () => set.members?.every(isValidRequirement) ?? true);
  const invalidSet = eligible.find((set) => !isValidSet(set));
  const invalidGroupIndex = placement.groups.findIndex((group) => !isEvaluable(group));
  const groupError = placement.groupSize.endsWith('%')
    ? undefined
    : 'clustersPerDecisionGroup is text, and no percentage';

  const findRejection = (cluster: Cluster): Rejection | undefined => {
    if (!context.budget.tryCharge(eligible.length)) return OVER_BUDGET;
    if (!eligible.some((set) => isMember(set, cluster)))
      return { isCertain: true, getReason: () => describeSetMismatch(eligible, placement, cluster) };
    const unmatched = findPredicateRejection(filters, cluster, context);
    if (unmatched?.isCertain || cluster.taints.length === 0) return unmatched ?? possible;
    if (!context.budget.tryCharge(cluster.taints.length * placement.tolerations.length)) return OVER_BUDGET;
    const tainted = findTaintRejection(placement, cluster, () => decided?.has(cluster.name));
    return tainted?.isCertain ? tainted : (unmatched ?? tainted ?? possible);
  };
  return {
    frozenReason:
      placement.paused || placement.deleting
        ? 'OCM does not schedule it'
        : invalidSet && `the selector of the set ${quote(invalidSet.name)} is not valid`,
    error: filters.error ?? getPrioritizerError(placement) ?? groupError,
    limit: placement.limit,
    findRejection,
    createScorer: (candidates) => createWeightedScorer(placement, { ...context, candidates, decided }),
    // OCM stops at a decision group that it cannot evaluate, and keeps only the clusters of those before it.
    applyDecisionGroups:
      invalidGroupIndex < 0
        ? undefined
        : (chosen) => {
            const isInEarlierGroup = (name: string): boolean =>
              placement.groups.slice(0, invalidGroupIndex).some(({ labels, claims }) => {
                const cluster = context.hub.get(clusters, name);
                return (
                  cluster &&
                  !findUnmetRequirement(labels, cluster.labels) &&
                  !findUnmetRequirement(claims, cluster.status?.claims ?? {})
                );
              });
            return { ...filterSelection(chosen, isInEarlierGroup), note: "a decision group's selector is not valid" };
          },
  };
}
