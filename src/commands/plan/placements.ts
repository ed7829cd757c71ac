// Creates the plan items for OCM's Placements and PlacementRules.
import type { Budget } from '../../core/budget.ts';
import { jsonEqual } from '../../core/json.ts';
import type { ScheduledHub } from '../../fleet/effects.ts';
import { hasPlacement, Fleet, formatRefKey, PLACEMENT_KINDS, type PlacementRef } from '../../fleet/fleet.ts';
import type { Hub } from '../../fleet/hub.ts';
import { clusters, placementRules, placements } from '../../fleet/resources.ts';
import {
  subtractSelections,
  EMPTY_SELECTION,
  isSameSelection,
  createSelection,
  type Rejection,
  type Selection,
} from '../../fleet/selection.ts';
import { getChangeType, type DeliveredObject, type PlanItem } from './plan-item.ts';
import { decisions } from './objects.ts';

export interface PlanOptions {
  readonly filesOnly: boolean;
  readonly cluster?: string | undefined;
  readonly budget: Budget;
}

export interface Schedule {
  readonly before: ScheduledHub;
  /** Returns the selection of `before` for a Placement that the files do not affect. */
  readonly after: ScheduledHub;
  /** @param delivered The delivered objects, by Placement key. */
  createEntries(delivered: ReadonlyMap<string, readonly DeliveredObject[]>): PlanItem[];
}

const NO_CLUSTER: Rejection = { isCertain: true, getReason: () => 'the change deletes the cluster' };

function collectDecisions(hub: Hub): Map<string, Set<string>> {
  const decided = new Map<string, Set<string>>();
  for (const { namespace, placement: name, clusters: names } of hub.list(decisions)) {
    const clusterNames = decided.getOrInsertComputed(
      formatRefKey({ kind: 'Placement', namespace, name }),
      () => new Set<string>(),
    );
    for (const clusterName of names) clusterNames.add(clusterName);
  }
  for (const rule of hub.list(placementRules))
    if (rule.decided) decided.set(formatRefKey({ ...rule, kind: 'PlacementRule' }), new Set(rule.decided));
  return decided;
}

function listPlacementRefs(hub: Hub): PlacementRef[] {
  return [placements, placementRules].flatMap((resource) =>
    hub
      .list<object>(resource)
      .map(({ namespace, name }) => ({ kind: resource.kind as PlacementRef['kind'], namespace, name })),
  );
}

export function schedulePlacements(hub: Hub, newHub: Hub, { filesOnly, cluster: name, budget }: PlanOptions): Schedule {
  const decided = collectDecisions(hub);
  const options = { budget, filesOnly };
  const oldFleet = new Fleet(hub, {
    ...options,
    getDecisions: (ref) => decided.get(formatRefKey(ref)) ?? (isPaused(hub, ref) ? undefined : EMPTY_SELECTION.certain),
  });
  const selections = new Map<string, Selection>();
  const before: ScheduledHub = {
    hub,
    getSelection: (ref) =>
      selections.getOrInsertComputed(formatRefKey(ref), () => {
        const names = hasPlacement(hub, ref) ? decided.get(formatRefKey(ref)) : undefined;
        return names ? createSelection(names) : oldFleet.getSelection(ref);
      }),
  };
  const getCertainDecisions = (ref: PlacementRef): ReadonlySet<string> | undefined =>
    before.getSelection(ref).maybe.size === 0 ? before.getSelection(ref).certain : undefined;
  const fleet = newHub === hub ? oldFleet : new Fleet(newHub, { ...options, getDecisions: getCertainDecisions });

  // A Placement counts as changed only if the files affect its selection, not if the hub's decisions are stale.
  const changed = new Map<string, boolean>();
  const hasChanged = (ref: PlacementRef): boolean =>
    changed.getOrInsertComputed(formatRefKey(ref), () => {
      const [oldSelection, newSelection] = [oldFleet.getSelection(ref), fleet.getSelection(ref)];
      const [old, current] = [hub, newHub].map((version) =>
        version.get<object>(PLACEMENT_KINDS[ref.kind], ref.name, ref.namespace),
      );
      return (
        !isSameSelection(oldSelection, newSelection) ||
        ((newSelection.maybe.size > 0 || oldSelection.note !== newSelection.note) && !jsonEqual(old, current))
      );
    });
  const after: ScheduledHub = {
    hub: newHub,
    getSelection: (ref) => (hasChanged(ref) ? fleet : before).getSelection(ref),
  };

  const refs = new Map([hub, newHub].flatMap(listPlacementRefs).map((ref) => [formatRefKey(ref), ref]));
  const cluster = name === undefined ? undefined : newHub.get(clusters, name);
  const createEntries: Schedule['createEntries'] = (delivered) =>
    [...refs].map(([key, ref]): PlanItem => {
      const deliveredObjects = delivered.get(key) ?? [];
      const [oldSelection, newSelection] = [before.getSelection(ref), after.getSelection(ref)];
      const isAffected =
        hasChanged(ref) ||
        deliveredObjects.some(({ lost, gained, update }) => lost.maxCount + gained.maxCount > 0 || update);
      return {
        ...ref,
        change: getChangeType(hasPlacement(hub, ref), hasPlacement(newHub, ref), isAffected),
        before: oldSelection,
        after: fleet.getSelection(ref),
        lost: subtractSelections(oldSelection, newSelection),
        gained: subtractSelections(newSelection, oldSelection),
        deliveredObjects,
        rejection: name === undefined ? undefined : cluster ? fleet.findRejection(ref, cluster) : NO_CLUSTER,
      };
    });
  return { before, after, createEntries };
}

function isPaused(hub: Hub, { kind, name, namespace }: PlacementRef): boolean {
  return hub.get<{ paused: boolean }>(PLACEMENT_KINDS[kind], name, namespace)?.paused === true;
}
