// Creates the plan items for objects that apply to one cluster with no Placement, such as a ManifestWork.
import type { Budget } from '../../core/budget.ts';
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { isOfKind } from '../../core/kind.ts';
import { metaOf } from '../../core/object.ts';
import type { ClusterGroup } from '../../fleet/comparison.ts';
import { findDeletions } from '../../fleet/contents/difference.ts';
import { getTargetCluster, readContents } from '../../fleet/contents/read.ts';
import { EMPTY_SELECTION, createSelection, toUncertain } from '../../fleet/selection.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import { getChangeType, type PlanItem } from './plan-item.ts';
import type { ObjectChange } from './other-changes.ts';
import type { SharedObjects } from './shared-objects.ts';

export interface DirectChange extends ClusterGroup {
  readonly object: JsonObject;
  readonly isUpdated: boolean;
}

export function compareDirectObject(
  { before: oldObject, after: newObject, isFromFile }: ObjectChange,
  budget: Budget,
): DirectChange {
  const object = newObject ?? oldObject ?? {};
  const [before, after] = [oldObject, newObject].map(
    (version) => version && readContents(version, { budget, isFromFile }),
  );
  return {
    object,
    clusters: createSelection(new Set([getTargetCluster(object)])),
    before,
    after,
    deletions: findDeletions(before, after, budget),
    isUpdated: !jsonEqual(oldObject?.spec, newObject?.spec),
  };
}

/** Returns the plan item for `change`, or `[]` if it has no effect. Only a deletion counts as a loss. */
export function createDirectPlanItem(change: DirectChange, shared: SharedObjects): PlanItem | [] {
  const { object, clusters, before, after, isUpdated } = change;
  const deletions = shared.omitVoidDeletions({
    clusters,
    deletions: change.deletions,
    trigger: after ? 'update' : 'withdrawal',
  });
  // The other changes to a ManagedCluster show in the Placements that select it.
  if (deletions.length === 0 && (!isUpdated || isOfKind(CLUSTER, object))) return [];
  const { namespace, name } = metaOf(object);
  const ref = { kind: stringAt(object, 'kind'), namespace, name };
  const isCertain = deletions.some((group) => group.deletions.some((deletion) => deletion.isCertain));
  const lost = after || deletions.length === 0 ? EMPTY_SELECTION : isCertain ? clusters : toUncertain(clusters);
  const gained = before ? EMPTY_SELECTION : clusters;
  return {
    ...ref,
    isDirect: true,
    change: getChangeType(before !== undefined, after !== undefined, true),
    before: before ? clusters : EMPTY_SELECTION,
    after: after ? clusters : EMPTY_SELECTION,
    lost,
    gained,
    deliveredObjects: [{ ...ref, lost, gained, deletions, update: before && after && { clusters } }],
  };
}
