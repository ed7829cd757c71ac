// Compares the desired contents of each cluster before and after a change. Shared by `plan` and the `fleet` rules.
import type { Budget } from '../core/budget.ts';
import { findDeletions } from './contents/difference.ts';
import type { Contents, Deletion } from './contents/model.ts';
import { findDelivery, type Delivery, type DeliveryRef, type Route } from './deliveries.ts';
import { getRemediation, getReachedClusters, selectRoute, type Remediation, type ScheduledHub } from './effects.ts';
import { hasPlacement } from './fleet.ts';
import { SelectionCache } from './selection-cache.ts';
import { EMPTY_SELECTION, type Selection } from './selection.ts';

export interface HubVersion extends ScheduledHub {
  /** Must return one object for both versions if the contents are unchanged. */
  getContents(delivery: Delivery, isOverridden: boolean): Contents;
}

export interface SelectionChange {
  readonly before: Selection;
  readonly after: Selection;
  readonly lost: Selection;
  readonly gained: Selection;
  readonly kept: Selection;
}

/** Clusters on which one delivery changes in the same way. */
export interface ClusterGroup {
  readonly clusters: Selection;
  /** Undefined if the clusters gain the delivery. */
  readonly before: Contents | undefined;
  /** Undefined if the delivery is withdrawn, which need not delete anything. */
  readonly after: Contents | undefined;
  readonly deletions: readonly Deletion[];
}

export interface DeliveryChange extends SelectionChange {
  /** Undefined in a version in which nothing places it. */
  readonly oldDelivery: Delivery | undefined;
  readonly newDelivery: Delivery | undefined;
  /** The clusters on which a binding enforces the Policy. */
  readonly overridden: SelectionChange;
  /** Includes the groups whose contents do not change. */
  readonly groups: readonly ClusterGroup[];
}

export class Comparison {
  readonly before: HubVersion;
  readonly after: HubVersion;
  readonly budget: Budget;
  readonly selections: SelectionCache;
  readonly #withExclusions = new Map<Selection, Map<string, Selection>>();

  constructor(before: HubVersion, after: HubVersion, budget: Budget) {
    this.before = before;
    this.after = after;
    this.budget = budget;
    this.selections = new SelectionCache(budget);
  }

  compareDelivery(ref: DeliveryRef): DeliveryChange {
    const [oldDelivery, newDelivery] = [
      findDelivery(this.before.hub, ref, this.budget),
      findDelivery(this.after.hub, ref, this.budget),
    ];
    const oldReach = oldDelivery ? this.#selectReach(oldDelivery) : [];
    const reach = this.#compareSelections(oldReach, this.#selectNewReach(oldDelivery, newDelivery, oldReach));
    const overridden = this.#compareSelections(
      this.#selectOverrides(oldDelivery, this.before),
      this.#selectOverrides(newDelivery, this.after),
    );
    const groups = this.#partitionClusters(reach, overridden).map(([clusters, wasOverridden, isOverridden]) => {
      const before =
        oldDelivery && wasOverridden !== undefined
          ? this.#getContents(this.before, oldDelivery, wasOverridden)
          : undefined;
      const after =
        newDelivery && isOverridden !== undefined
          ? this.#getContents(this.after, newDelivery, isOverridden)
          : undefined;
      return { clusters, before, after, deletions: findDeletions(before, after, this.budget) };
    });
    return { ...reach, oldDelivery, newDelivery, overridden, groups };
  }

  /** Returns what `delivery` does on `clusters`, given the clusters on which a binding enforces it. */
  getRemediation(delivery: Delivery, overridden: Selection, clusters: Selection): Remediation {
    return getRemediation(delivery, this.selections.intersect(clusters, overridden).maxCount > 0);
  }

  /** An override changes nothing for a Policy whose templates are all enforced or `InformOnly`. */
  #getContents(version: HubVersion, delivery: Delivery, isOverridden: boolean): Contents {
    const obeysBindings = delivery.templates?.some(({ enforced, enforceable }) => enforceable && !enforced) ?? false;
    return version.getContents(delivery, isOverridden && obeysBindings);
  }

  /** Returns each non-empty group, and whether it is overridden before and after: undefined if it is not reached. */
  #partitionClusters(
    reach: SelectionChange,
    overridden: SelectionChange,
  ): [Selection, boolean | undefined, boolean | undefined][] {
    const { selections } = this;
    const groups: [Selection, boolean | undefined, boolean | undefined][] = [
      [selections.subtract(reach.lost, overridden.before), false, undefined],
      [selections.intersect(reach.lost, overridden.before), true, undefined],
      [selections.subtract(reach.gained, overridden.after), undefined, false],
      [selections.intersect(reach.gained, overridden.after), undefined, true],
      [selections.subtract(reach.kept, selections.unite([overridden.before, overridden.after])), false, false],
      [selections.intersect(reach.kept, overridden.gained), false, true],
      [selections.intersect(reach.kept, overridden.lost), true, false],
      [selections.intersect(reach.kept, overridden.kept), true, true],
    ];
    return groups.filter(([clusters]) => clusters.maxCount > 0);
  }

  /** A selection that both lists have is unchanged, so its `maybe` clusters are neither lost nor gained. */
  #compareSelections(oldSelections: readonly Selection[], newSelections: readonly Selection[]): SelectionChange {
    const { selections } = this;
    const [oldSet, newSet] = [new Set(oldSelections), new Set(newSelections)];
    const [before, after] = [selections.unite(oldSelections), selections.unite(newSelections)];
    return {
      before,
      after,
      lost: selections.subtract(selections.unite([...oldSet.difference(newSet)]), after),
      gained: selections.subtract(selections.unite([...newSet.difference(oldSet)]), before),
      kept: selections.intersect(after, before),
    };
  }

  #selectReach(delivery: Delivery): Selection[] {
    return (
      delivery.routes?.map((route) => this.#selectRoute(route, this.before)) ?? [
        getReachedClusters(delivery, this.before),
      ]
    );
  }

  #selectNewReach(
    oldDelivery: Delivery | undefined,
    newDelivery: Delivery | undefined,
    oldReach: Selection[],
  ): Selection[] {
    if (!newDelivery) return [];
    // Nothing is uninstalled when Placements stop managing an add-on.
    if (!newDelivery.routes) return oldReach;
    // The controller of a ManifestWorkReplicaSet stops at a missing Placement, and leaves its ManifestWorks.
    const oldRoutes = newDelivery.kind === 'ManifestWorkReplicaSet' ? oldDelivery?.routes : undefined;
    const oldNames = new Set(oldRoutes?.map(({ placement }) => placement.name));
    return newDelivery.routes.map((route) => {
      const isLeft = oldNames.has(route.placement.name) && !hasPlacement(this.after.hub, route.placement);
      return this.#selectRoute(route, isLeft ? this.before : this.after);
    });
  }

  #selectOverrides(delivery: Delivery | undefined, version: ScheduledHub): Selection[] {
    const routes = [...(delivery?.routes ?? []), ...(delivery?.overrides ?? [])];
    return routes.flatMap((route) => (route.enforces ? this.#selectRoute(route, version) : []));
  }

  #selectRoute(route: Route, version: ScheduledHub): Selection {
    this.budget.tryCharge(20 + (route.excluded?.length ?? 0));
    const selection = version.getSelection(route.placement);
    if (!route.excluded || selection.maxCount === 0) return selection.maxCount === 0 ? EMPTY_SELECTION : selection;
    return this.#withExclusions
      .getOrInsertComputed(selection, () => new Map<string, Selection>())
      .getOrInsertComputed(route.excluded.join(), () => {
        this.budget.tryCharge(selection.certain.size + selection.maybe.size);
        return selectRoute(route, version);
      });
  }
}
