// Lists the objects that each OCM Placement delivers, with the change to each.
import type { Comparison, DeliveryChange } from '../../fleet/comparison.ts';
import type { Delivery, Route } from '../../fleet/deliveries.ts';
import { formatRefKey } from '../../fleet/fleet.ts';
import { EMPTY_SELECTION, type Selection } from '../../fleet/selection.ts';
import type { IndirectEffect } from './dependency-effects.ts';
import type { DeliveredObject, DeletionGroup, PlanItem, Update } from './plan-item.ts';
import type { SharedObjects } from './shared-objects.ts';

export interface DeliveredObjectInputs {
  readonly comparison: Comparison;
  readonly changes: readonly DeliveryChange[];
  readonly indirectEffects: readonly IndirectEffect[];
  readonly shared: SharedObjects;
  readonly isEdited: (delivery: Delivery) => boolean;
}

export interface DeliveredObjects {
  readonly byPlacement: ReadonlyMap<string, readonly DeliveredObject[]>;
  /** A plan item for each add-on that has no Placement and causes a loss. */
  readonly unplaced: readonly PlanItem[];
}

export function listDeliveredObjects(inputs: DeliveredObjectInputs): DeliveredObjects {
  const { comparison, changes, indirectEffects, shared } = inputs;
  const { before, after, selections } = comparison;
  const effectsByDelivery = Map.groupBy(indirectEffects, ({ delivery }) => delivery.key);
  const byPlacement = new Map<string, DeliveredObject[]>();
  const unplaced: PlanItem[] = [];
  for (const change of changes) {
    const { oldDelivery, newDelivery } = change;
    const delivery = newDelivery ?? oldDelivery;
    if (!delivery) continue;
    const { kind, namespace, name } = delivery;
    const effects = effectsByDelivery.get(delivery.key) ?? [];
    const deletions = listDeletionGroups(change, effects).flatMap((group) => shared.omitVoidDeletions(group));
    const update = findUpdate(inputs, change, effects, deletions);
    const [oldRoutes, newRoutes] = [indexRoutes(oldDelivery), indexRoutes(newDelivery)];
    for (const [key, { placement, excluded }] of new Map([...oldRoutes, ...newRoutes])) {
      const oldClusters = oldRoutes.has(key) ? before.getSelection(placement) : EMPTY_SELECTION;
      const newClusters = newRoutes.has(key) ? after.getSelection(placement) : EMPTY_SELECTION;
      // The ManifestWorks of a deleted Placement stay, and are still updated.
      const keptClusters = newRoutes.has(key) ? selections.unite([oldClusters, newClusters]) : EMPTY_SELECTION;
      const scopes = {
        withdrawal: oldClusters,
        arrival: newClusters,
        update: kind === 'ManifestWorkReplicaSet' ? keptClusters : newClusters,
      };
      const lost = selections.restrict(change.lost, oldClusters);
      const updated = selections.restrict(update?.clusters ?? EMPTY_SELECTION, scopes.update);
      byPlacement
        .getOrInsertComputed(key, () => [])
        .push({
          kind,
          namespace,
          name,
          remediation: kind === 'Policy' ? findRemediation(comparison, change, lost) : undefined,
          excluded,
          lost,
          gained: selections.restrict(change.gained, newClusters),
          update: update && updated.maxCount > 0 ? { ...update, clusters: updated } : undefined,
          deletions: deletions.flatMap((group) => {
            const clusters = selections.restrict(group.clusters, scopes[group.trigger]);
            return clusters.maxCount > 0 ? { ...group, clusters } : [];
          }),
        });
    }
    // Clusters that no route accounts for: those of an add-on that Placements do not install before or after.
    const isUnplaced = !oldDelivery?.routes || (newDelivery && !newDelivery.routes && update);
    if (!oldDelivery || !isUnplaced || deletions.length + change.lost.maxCount === 0) continue;
    const { lost, gained } = change;
    const deliveredObjects = [{ kind, namespace, name, lost, gained: EMPTY_SELECTION, update, deletions }];
    unplaced.push({
      kind,
      namespace,
      name,
      change: newDelivery ? 'changed' : 'deleted',
      before: change.before,
      after: change.after,
      lost,
      gained,
      deliveredObjects,
    });
  }
  return { byPlacement, unplaced };
}

function listDeletionGroups({ groups }: DeliveryChange, effects: readonly IndirectEffect[]): DeletionGroup[] {
  return [
    ...groups.map(({ clusters, before, after, deletions }): DeletionGroup => {
      return { clusters, deletions, trigger: after ? (before ? 'update' : 'arrival') : 'withdrawal' };
    }),
    ...effects.map(({ clusters, deletions }): DeletionGroup => ({ clusters, deletions, trigger: 'update' })),
  ];
}

/** Returns undefined if nothing changes on the clusters that keep the delivery. */
function findUpdate(
  { comparison, isEdited }: DeliveredObjectInputs,
  { oldDelivery, newDelivery, kept, overridden }: DeliveryChange,
  effects: readonly IndirectEffect[],
  deletions: readonly DeletionGroup[],
): Update | undefined {
  if (!oldDelivery || !newDelivery) return undefined;
  const { selections } = comparison;
  const obeysBindings = newDelivery.templates?.some(({ enforced, enforceable }) => enforceable && !enforced);
  const rebound = selections.unite(obeysBindings ? [overridden.lost, overridden.gained] : []);
  const possible = [...effects, ...deletions.filter(({ trigger }) => trigger === 'update')];
  const clusters = isEdited(newDelivery)
    ? kept
    : selections.unite([
        selections.intersect(rebound, kept),
        ...possible.map((effect) => selections.toUncertain(effect.clusters)),
      ]);
  if (clusters.maxCount === 0) return undefined;
  if (newDelivery.kind !== 'Policy') return { clusters };
  const before = comparison.getRemediation(oldDelivery, overridden.before, clusters);
  return {
    clusters,
    remediation: { before, after: comparison.getRemediation(newDelivery, overridden.after, clusters) },
  };
}

/** Indexes the routes of `delivery` by Placement key. Of two routes with one key, the one with no exclusions wins. */
function indexRoutes(delivery: Delivery | undefined): Map<string, Route> {
  const routes = delivery?.routes?.toSorted((first, second) => Number(!first.excluded) - Number(!second.excluded));
  return new Map(routes?.map((route) => [formatRefKey(route.placement), route]));
}

/** Returns the remediation of a Policy: from its old version if it is withdrawn, else from its new version. */
function findRemediation(
  comparison: Comparison,
  { oldDelivery, newDelivery, overridden, after }: DeliveryChange,
  lost: Selection,
): DeliveredObject['remediation'] {
  if (oldDelivery && (lost.maxCount > 0 || !newDelivery))
    return comparison.getRemediation(oldDelivery, overridden.before, lost);
  return newDelivery && comparison.getRemediation(newDelivery, overridden.after, after);
}
