// Schedules a PlacementRule, which ignores cluster sets and taints.
import { isValidRequirement } from '../core/selector.ts';
import { quote } from '../core/text.ts';
import { OVER_BUDGET, type SchedulingContext } from './predicates.ts';
import { getAllocatableAmount } from './prioritizers.ts';
import { describeUnmetRequirement, findUnmetRequirement, estimateMatchSteps } from './requirements.ts';
import { clusters, type Cluster, type PlacementRule } from './resources.ts';
import type { Rejection, ScoreRange, Scheduler } from './selection.ts';

const ruleValidity = new WeakMap<PlacementRule, boolean>();
const createUncertainRejection = (reason: string): Rejection => ({ isCertain: false, getReason: () => reason });

export function createRuleScheduler(
  { hub, budget, filesOnly }: SchedulingContext,
  rule: PlacementRule,
  decided: ReadonlySet<string> | undefined,
): Scheduler {
  const { labels, hint } = rule;
  const steps = estimateMatchSteps(labels);
  const expectedStatuses = new Map(rule.conditions.map(({ type, status }) => [type, status]));

  const findRejection = (cluster: Cluster): Rejection | undefined => {
    if (!budget.tryCharge(1 + steps)) return OVER_BUDGET;
    const label = findUnmetRequirement(labels, cluster.labels);
    if (label) return { isCertain: true, getReason: () => describeUnmetRequirement(label, cluster.labels) };
    // A condition that the cluster does not report does not exclude it.
    const mismatch = cluster.status?.conditions.find(
      ({ type, status }) => (expectedStatuses.get(type) ?? status) !== status,
    );
    if (mismatch)
      return { isCertain: true, getReason: () => `its condition ${quote(mismatch.type)} is ${quote(mismatch.status)}` };
    if (filesOnly && expectedStatuses.size > 0 && !cluster.status)
      return createUncertainRejection('the files do not have its conditions');
    if (rule.dependsOnRoles && !decided?.has(cluster.name))
      return createUncertainRejection('it depends on the roles of whoever made the PlacementRule');
    return undefined;
  };

  // Ties are broken randomly, so the ranges of two equal amounts overlap.
  const scoreByHint = (name: string): ScoreRange => {
    const cluster = hub.get(clusters, name);
    if (!cluster || (filesOnly && !cluster.status)) return [-Number.MAX_VALUE, Number.MAX_VALUE];
    const amount = (getAllocatableAmount(cluster, hint?.resource ?? '') ?? 0) * (hint?.ascending ? -1 : 1);
    return [amount, amount + 1e-4 + Math.abs(amount) * 1e-14];
  };
  const scoreByDecision = (name: string): ScoreRange => (decided?.has(name) ? [2, 2] : [0, 1]);
  const isValid = ruleValidity.getOrInsertComputed(rule, () => labels.every(isValidRequirement));
  return {
    frozenReason: rule.paused
      ? 'another scheduler decides it'
      : isValid || rule.limit === 0
        ? undefined
        : 'its selector is not valid',
    limit: rule.limit,
    findRejection,
    createScorer: () => (hint ? scoreByHint : scoreByDecision),
  };
}
