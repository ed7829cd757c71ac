// Indexes the objects that Placements deliver: Policies, ManifestWorkReplicaSets, add-ons and GitOpsClusters.
import type { Budget } from '../core/budget.ts';
import {
  addOns,
  gitOpsClusters,
  policies,
  policyBindings,
  policySets,
  replicaSets,
  type TemplateEffect,
} from './delivery-resources.ts';
import { formatRefKey, type PlacementRef } from './fleet.ts';
import type { Hub, Named } from './hub.ts';

export interface DeliveryRef extends Named {
  readonly kind: 'Policy' | 'ManifestWorkReplicaSet' | 'GitOpsCluster' | 'ClusterManagementAddOn';
}

/** One Placement through which a delivery reaches clusters. */
export interface Route {
  readonly placement: PlacementRef;
  /** The clusters that a PolicySet excludes for this Policy. */
  readonly excluded?: readonly string[] | undefined;
  /** Whether the binding overrides `remediationAction` with `enforce`. */
  readonly enforces?: boolean;
}

/** An object that is delivered to the clusters that its Placements select. */
export interface Delivery extends DeliveryRef {
  readonly key: string;
  /** Undefined for an add-on that is not installed by Placements. */
  readonly routes: readonly Route[] | undefined;
  /** Restricted bindings, which enforce a Policy on some of the clusters that it reaches anyway. */
  readonly overrides?: readonly Route[];
  readonly templates?: readonly TemplateEffect[];
}

interface DeliveryIndex {
  /** The lists from which the index was built. */
  readonly sources: readonly object[];
  readonly byKey: ReadonlyMap<string, Delivery>;
  readonly byPlacement: ReadonlyMap<string, readonly { readonly delivery: Delivery }[]>;
}

const EMPTY_INDEX: DeliveryIndex = { sources: [], byKey: new Map(), byPlacement: new Map() };
const indexes = new WeakMap<object, DeliveryIndex>();

/**
 * Returns the memoized index of `listDeliveries()`, rebuilt when a list in `sources` changes. Empty if `sources[0]` is.
 */
function getIndex(
  sources: readonly [readonly object[], ...object[]],
  listDeliveries: () => Omit<Delivery, 'key'>[],
): DeliveryIndex {
  if (sources[0].length === 0) return EMPTY_INDEX;
  let index = indexes.get(sources[0]);
  if (!index?.sources.every((list, position) => list === sources[position])) {
    const deliveries = listDeliveries().map((delivery) => ({ ...delivery, key: formatRefKey(delivery) }));
    const uses = deliveries.flatMap((delivery) =>
      [...new Set(delivery.routes?.map(({ placement }) => formatRefKey(placement)))].map((placement) => ({
        placement,
        delivery,
      })),
    );
    index = {
      sources,
      byKey: new Map(deliveries.map((delivery) => [delivery.key, delivery])),
      byPlacement: Map.groupBy(uses, ({ placement }) => placement),
    };
    indexes.set(sources[0], index);
  }
  return index;
}

function getPolicyIndex(hub: Hub, namespace: string, budget?: Budget): DeliveryIndex {
  const bindings = hub.list(policyBindings, namespace);
  if (bindings.length === 0) return EMPTY_INDEX;
  const [items, sets] = [hub.list(policies, namespace), hub.list(policySets, namespace)];
  return getIndex([bindings, items, sets], () => {
    budget?.charge(20 * (bindings.length + items.length + sets.length));
    const setsByName = new Map(sets.map((set) => [set.name, set]));
    const bound = new Map<string, { routes: Route[]; overrides: Route[] }>();
    for (const { placement: placementRef, enforces, restricted, ...subjects } of bindings) {
      if (!placementRef || (restricted && !enforces)) continue;
      const placement = { ...placementRef, namespace };
      const addRoute = (policy: string, excluded?: readonly string[]): void => {
        // Bindings multiply the members of PolicySets, so the routes can far outnumber the stored objects.
        budget?.charge(30 + (excluded?.length ?? 0), 200 + 8 * (excluded?.length ?? 0));
        const { routes, overrides } = bound.getOrInsertComputed(policy, () => ({ routes: [], overrides: [] }));
        (restricted ? overrides : routes).push({ placement, enforces, excluded });
      };
      for (const policy of new Set(subjects.policies)) addRoute(policy);
      for (const name of new Set(subjects.sets)) {
        const set = setsByName.get(name);
        budget?.charge(1 + (set?.exclusions.length ?? 0) + (set?.policies.length ?? 0));
        const exclusions = Map.groupBy(set?.exclusions ?? [], ({ policy }) => policy);
        for (const policy of new Set(set?.policies))
          addRoute(
            policy,
            exclusions.get(policy)?.flatMap(({ clusters }) => clusters),
          );
      }
    }
    return items.flatMap(({ name, disabled, templates }) => {
      const policyRoutes = disabled ? undefined : bound.get(name);
      return policyRoutes ? { kind: 'Policy' as const, namespace, name, templates, ...policyRoutes } : [];
    });
  });
}

const createRoute = ({ namespace, name }: Named): Route => ({ placement: { kind: 'Placement', namespace, name } });

/** Returns an indexer for `resource`, whose objects reference Placements in their own namespace. */
function createLocalIndexer(
  kind: DeliveryRef['kind'],
  resource: typeof replicaSets,
): (hub: Hub, namespace: string) => DeliveryIndex {
  return (hub, namespace) => {
    const items = hub.list(resource, namespace);
    return getIndex([items], () =>
      items.map(({ name, placements }) => ({
        kind,
        namespace,
        name,
        routes: placements.map((placementName) => createRoute({ namespace, name: placementName })),
      })),
    );
  };
}

function getAddOnIndex(hub: Hub): DeliveryIndex {
  const items = hub.list(addOns);
  return getIndex([items], () =>
    items.map(({ name, placements }) => ({
      kind: 'ClusterManagementAddOn',
      namespace: '',
      name,
      routes: placements?.map(createRoute),
    })),
  );
}

const INDEXERS: Record<DeliveryRef['kind'], (hub: Hub, namespace: string, budget?: Budget) => DeliveryIndex> = {
  Policy: getPolicyIndex,
  ManifestWorkReplicaSet: createLocalIndexer('ManifestWorkReplicaSet', replicaSets),
  ClusterManagementAddOn: getAddOnIndex,
  GitOpsCluster: createLocalIndexer('GitOpsCluster', gitOpsClusters),
};

export function listPlacementDeliveries(hub: Hub, placement: PlacementRef, budget?: Budget): Delivery[] {
  const key = formatRefKey(placement);
  const deliveries: Delivery[] = [];
  for (const getKindIndex of Object.values(INDEXERS))
    for (const { delivery } of getKindIndex(hub, placement.namespace, budget).byPlacement.get(key) ?? [])
      deliveries.push(delivery);
  return deliveries;
}

/** Returns the delivery for `ref`. Undefined if it does not exist, or is a disabled or unbound Policy. */
export function findDelivery(hub: Hub, ref: DeliveryRef, budget?: Budget): Delivery | undefined {
  return INDEXERS[ref.kind](hub, ref.namespace, budget).byKey.get(formatRefKey(ref));
}

export function listAllDeliveries(hub: Hub): Delivery[] {
  const users = [policyBindings, replicaSets, gitOpsClusters].flatMap((resource) => hub.list<object>(resource));
  const namespaces = ['', ...new Set(users.map(({ namespace }) => namespace))];
  const items = new Set(
    namespaces.flatMap((namespace) => Object.values(INDEXERS).map((getKindIndex) => getKindIndex(hub, namespace))),
  );
  return [...items].flatMap(({ byKey }) => [...byKey.values()]);
}
