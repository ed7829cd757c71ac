// The deliveries that one write can affect, so that a review evaluates no others.
import type { Budget } from '../core/budget.ts';
import type { Item, Resource } from '../core/cluster.ts';
import { jsonEqual } from '../core/json.ts';
import { matchesRequirement } from '../core/selector.ts';
import { listPlacementDeliveries, type Delivery, type DeliveryRef } from './deliveries.ts';
import { addOns, gitOpsClusters, policies, policyBindings, policySets, replicaSets } from './delivery-resources.ts';
import type { PlacementRef } from './fleet.ts';
import type { Hub, Named } from './hub.ts';
import { isMember } from './placement.ts';
import type { Requirements } from './requirements.ts';
import { clusters, placementRules, placements, setBindings, sets, type Cluster } from './resources.ts';

/** A version of the hub. */
export interface HubScope {
  readonly hub: Hub;
  readonly budget: Budget;
}

/** Returns the deliveries that may reach fewer clusters if `item`, which `scope` has, is replaced by `other`. */
type FindDependents<T extends object = object> = (
  scope: HubScope,
  item: Item<T>,
  other: Item<T> | undefined,
) => readonly DeliveryRef[];

function defineDependents<T extends object>(
  resource: Resource<T>,
  find: FindDependents<T>,
): [Resource, FindDependents] {
  return [resource, find as FindDependents];
}

function listDeliveries({ hub, budget }: HubScope, kind: PlacementRef['kind'], items: readonly Named[]): Delivery[] {
  return items.flatMap(({ namespace, name }) => {
    const deliveries = listPlacementDeliveries(hub, { kind, namespace, name }, budget);
    budget.charge(20 + deliveries.length);
    return deliveries;
  });
}

function listSetDeliveries(scope: HubScope, { namespace, name }: Named): Delivery[] {
  const users = scope.hub.list(placements, namespace).filter(({ sets: setNames }) => {
    scope.budget.charge(1 + setNames.length);
    return setNames.length === 0 || setNames.includes(name);
  });
  return listDeliveries(scope, 'Placement', users);
}

/** Returns the deliveries of the Placements whose filters may give different results for `cluster` and `other`. */
function listClusterDeliveries(scope: HubScope, cluster: Cluster, other: Cluster | undefined): Delivery[] {
  const { hub, budget } = scope;
  const labelKeys = Object.keys({ ...cluster.labels, ...other?.labels });
  const changedKeys = new Set(labelKeys.filter((key) => cluster.labels[key] !== other?.labels[key]));
  const mayChange = (requirements: Requirements): boolean =>
    !other ||
    requirements.some((requirement) => {
      if (!changedKeys.has(requirement.key)) return false;
      budget.charge(2 + requirement.values.length / 10);
      return matchesRequirement(cluster.labels, requirement) !== matchesRequirement(other.labels, requirement);
    });
  const changedSets = new Set(
    hub
      .list(sets)
      .flatMap((set) =>
        mayChange(set.members ?? []) && isMember(set, cluster) !== (other !== undefined && isMember(set, other))
          ? set.name
          : [],
      ),
  );
  const affectsAll = !other || !jsonEqual(cluster.taints, other.taints);
  budget.charge(hub.list(placements).length + hub.list(placementRules).length);
  const affected = hub
    .list(placements)
    .filter(
      ({ sets: setNames, predicates }) =>
        affectsAll ||
        (changedSets.size > 0 && (setNames.length === 0 || setNames.some((name) => changedSets.has(name)))) ||
        predicates.some(({ labels, expressions }) => mayChange(labels) || expressions.length > 0),
    );
  const rules = hub.list(placementRules).filter(({ labels }) => mayChange(labels));
  return [...listDeliveries(scope, 'Placement', affected), ...listDeliveries(scope, 'PlacementRule', rules)];
}

const DEPENDENTS = new Map([
  defineDependents(clusters, listClusterDeliveries),
  defineDependents(sets, (scope, set) =>
    scope.hub
      .list(setBindings)
      .flatMap((binding) => (binding.name === set.name ? listSetDeliveries(scope, binding) : [])),
  ),
  defineDependents(setBindings, listSetDeliveries),
  defineDependents(placements, (scope, placement) => listDeliveries(scope, 'Placement', [placement])),
  defineDependents(placementRules, (scope, rule) => listDeliveries(scope, 'PlacementRule', [rule])),
  defineDependents(policyBindings, ({ hub, budget }, { namespace, policies: names, sets: setNames }) =>
    [...names, ...[...new Set(setNames)].flatMap((name) => hub.get(policySets, name, namespace)?.policies ?? [])].map(
      (name) => {
        budget.charge(5);
        return { kind: 'Policy', namespace, name };
      },
    ),
  ),
  defineDependents(policySets, (_scope, { namespace, policies: names }) =>
    names.map((name) => ({ kind: 'Policy', namespace, name })),
  ),
  ...[policies, replicaSets, gitOpsClusters, addOns].map((resource: Resource) =>
    defineDependents(resource, (_scope, { namespace, name }) => [
      { kind: resource.kind as DeliveryRef['kind'], namespace, name },
    ]),
  ),
]);

/** The resources that decide which clusters receive what. */
export const PLACING_RESOURCES: readonly Resource[] = [...DEPENDENTS.keys()];

/** Returns the deliveries that may reach fewer clusters if `item` is replaced by `other`. Swap them for more clusters. */
export function findDependents(
  scope: HubScope,
  resource: Resource,
  item: Item<object>,
  other: Item<object> | undefined,
): readonly DeliveryRef[] {
  return DEPENDENTS.get(resource)?.(scope, item, other) ?? [];
}

/** Returns the deliveries of the Placements and PlacementRules in `namespace`. */
export function listNamespaceDeliveries(scope: HubScope, namespace: string): Delivery[] {
  return [
    ...listDeliveries(scope, 'Placement', scope.hub.list(placements, namespace)),
    ...listDeliveries(scope, 'PlacementRule', scope.hub.list(placementRules, namespace)),
  ];
}
