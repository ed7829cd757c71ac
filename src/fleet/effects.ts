// Computes the clusters that a delivery reaches on one version of a hub, and a Policy's remediation on them.
import type { Delivery, Route } from './deliveries.ts';
import { installedAddOns, type Pruning } from './delivery-resources.ts';
import type { PlacementRef } from './fleet.ts';
import type { Hub } from './hub.ts';
import { filterSelection, createSelection, uniteSelections, type Selection } from './selection.ts';

/** A hub before or after a change. */
export interface ScheduledHub {
  readonly hub: Hub;
  getSelection(placement: PlacementRef): Selection;
}

export function selectRoute({ placement, excluded }: Route, version: ScheduledHub): Selection {
  if (!excluded) return version.getSelection(placement);
  const names = new Set(excluded);
  return filterSelection(version.getSelection(placement), (name) => !names.has(name));
}

export function getReachedClusters({ routes, name }: Delivery, version: ScheduledHub): Selection {
  if (routes) return uniteSelections(routes.map((route) => selectRoute(route, version)));
  return createSelection(
    new Set(version.hub.list(installedAddOns).flatMap((addOn) => (addOn.name === name ? addOn.namespace : []))),
  );
}

/** The effective remediation of a Policy on a set of clusters. */
export interface Remediation {
  /** Whether any of its templates is enforced on any of them. */
  readonly enforces: boolean;
  readonly pruning: Pruning;
}

/** @param isOverridden Whether a binding enforces the Policy on any of the clusters. */
export function getRemediation({ templates = [] }: Delivery, isOverridden: boolean): Remediation {
  const active = templates.filter(({ enforced, enforceable }) => enforced || (enforceable && isOverridden));
  const pruning = (['all', 'created'] as const).find((level) => active.some((template) => template.pruning === level));
  return { enforces: active.length > 0, pruning };
}
