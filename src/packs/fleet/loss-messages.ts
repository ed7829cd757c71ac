// The predicates of the messages of `fleet/losses`. Any pod can send a review, so they count objects and name none.
import type { Budget } from '../../core/budget.ts';
import { formatList, formatNumber, formatCount } from '../../core/text.ts';
import { findDeletions } from '../../fleet/contents/difference.ts';
import type { Contents, Deletion } from '../../fleet/contents/model.ts';
import type { Named } from '../../fleet/hub.ts';
import type { Selection } from '../../fleet/selection.ts';
import type { WriteResult } from '../../fleet/write-comparison.ts';

const NOUNS = {
  ClusterManagementAddOn: 'add-on',
  ManifestWorkReplicaSet: 'ManifestWorkReplicaSet',
  GitOpsCluster: 'Argo CD registration',
};

/** A deletion may be uncertain only because the budget was exceeded. The reply names the rule as skipped instead. */
function selectReportable(deletions: readonly Deletion[], isComplete: boolean): Deletion[] {
  return deletions.filter(({ isCertain }) => isCertain || isComplete);
}

export function findReportableDeletions(before: Contents, after: Contents | undefined, budget: Budget): Deletion[] {
  const { exceededCount } = budget;
  const deletions = findDeletions(before, after, budget);
  return selectReportable(deletions, budget.exceededCount === exceededCount);
}

function formatPolicyCount(count: number): string {
  return `${formatNumber(count)} ${count === 1 ? 'Policy' : 'Policies'}`;
}

function formatClusterCount({ comparison, isComplete }: WriteResult, selections: readonly Selection[]): string {
  const { minCount, maxCount } = comparison.selections.unite(selections);
  return `${minCount < maxCount || !isComplete ? 'at least ' : ''}${formatCount(minCount, 'cluster')}`;
}

/** Describes the deliveries that are certain to leave at least one cluster. */
export function describeWithdrawals(result: WriteResult): string[] {
  const withdrawals = result.changes.flatMap(({ oldDelivery, lost, overridden }) =>
    oldDelivery && lost.minCount > 0 ? { delivery: oldDelivery, lost, overridden } : [],
  );
  if (withdrawals.length === 0) return [];
  const remediations = withdrawals.flatMap(({ delivery, lost, overridden }) =>
    delivery.templates ? result.comparison.getRemediation(delivery, overridden.before, lost) : [],
  );
  const details = Object.entries({
    enforced: remediations.filter(({ enforces }) => enforces).length,
    'with pruning': remediations.filter(({ pruning }) => pruning).length,
  }).flatMap(([adjective, count]) => (count > 0 ? `${formatNumber(count)} ${adjective}` : []));
  const policies = formatPolicyCount(remediations.length) + (details.length > 0 ? ` (${details.join(', ')})` : '');
  const others = Object.entries(NOUNS).flatMap(([kind, noun]) => {
    const count = withdrawals.filter(({ delivery }) => delivery.kind === kind).length;
    return count > 0 ? formatCount(count, noun) : [];
  });
  const deliveries = formatList([...(remediations.length > 0 ? [policies] : []), ...others], 'and');
  const clusters = formatClusterCount(
    result,
    withdrawals.map(({ lost }) => lost),
  );
  return [`takes ${result.isComplete ? '' : 'at least '}${deliveries} from ${clusters}`];
}

/**
 * Describes what is deleted on the clusters that have a delivery after the write. A Policy that fails `isKnown` is left
 * out, and sets `hasUnknown`.
 */
export function describeDeletions(
  result: WriteResult,
  isKnown: (policy: Named) => boolean,
): { messages: string[]; hasUnknown: boolean } {
  const groups = result.changes.flatMap(({ newDelivery, groups: allGroups }) =>
    allGroups.flatMap((group) =>
      newDelivery && group.after && group.clusters.minCount > 0
        ? { ...group, delivery: newDelivery, deletions: selectReportable(group.deletions, result.isComplete) }
        : [],
    ),
  );
  const forbidding = groups.filter(({ deletions }) => deletions.some(({ cause }) => cause === 'mustnothave'));
  const known = forbidding.filter(({ delivery }) => isKnown(delivery));
  const messages = groups.flatMap(({ delivery, deletions, clusters }) =>
    delivery.kind !== 'Policy' && deletions.length > 0
      ? formatDeletions(deletions, formatClusterCount(result, [clusters]))
      : [],
  );
  if (known.length > 0) {
    const policies = formatPolicyCount(new Set(known.map(({ delivery }) => delivery)).size);
    const clusters = formatClusterCount(
      result,
      known.map((group) => group.clusters),
    );
    messages.push(`lets ${policies} delete objects under mustnothave on ${clusters}`);
  }
  return { messages, hasUnknown: known.length < forbidding.length };
}

/** Describes what a ManifestWork or a ManagedClusterAddOn deletes on its cluster. */
export function describeDirectDeletions(deletions: readonly Deletion[]): string[] {
  return deletions.length > 0 ? [formatDeletions(deletions, formatCount(1, 'cluster'))] : [];
}

function formatDeletions(deletions: readonly Deletion[], clusters: string): string {
  const certainCount = deletions.filter(({ isCertain }) => isCertain).length;
  if (certainCount === 0) return `may delete objects from ${clusters}`;
  return `deletes ${certainCount < deletions.length ? 'at least ' : ''}${formatCount(certainCount, 'object')} from ${clusters}`;
}
