// Creates the plan items for KubeFed's federated objects, each of which defines its own placement.
import type { Item } from '../../core/cluster.ts';
import { stringAt } from '../../core/json.ts';
import {
  FEDERATIONS,
  hasOwnControlPlane,
  createMemberFilter,
  listMembers,
  type FederatedFacts,
  type Federation,
  type Member,
} from '../../fleet/federation.ts';
import type { Hub } from '../../fleet/hub.ts';
import {
  subtractSelections,
  filterSelection,
  EMPTY_SELECTION,
  selectClusters,
  isSameSelection,
  type Rejection,
  type Selection,
} from '../../fleet/selection.ts';
import { getChangeType, type PlanItem } from './plan-item.ts';
import { getCacheItem, type HubObjects } from './objects.ts';

export interface HubState {
  readonly objects: HubObjects;
  readonly hub: Hub;
}

type FederatedItem = Item<FederatedFacts>;

const NOT_FEDERATED: Rejection = { isCertain: true, getReason: () => 'the namespace has no FederatedNamespace' };
const NO_MEMBER: Rejection = { isCertain: true, getReason: () => 'it is not a member of this control plane' };

function createPlacementFilter(
  hub: Hub,
  federation: Federation,
  item: FederatedItem,
): (member: Member) => Rejection | undefined {
  const objectFilter = createMemberFilter(item);
  const { namespace } = item;
  if (namespace === '') return objectFilter;
  const federated = hub.get(federation.namespaces, namespace, namespace);
  if (!federated) return hasOwnControlPlane(hub, federation, namespace) ? objectFilter : () => NOT_FEDERATED;
  const namespaceFilter = createMemberFilter(federated);
  return (member) => {
    const [rejection, namespaceRejection] = [objectFilter(member), namespaceFilter(member)];
    if (rejection?.isCertain || !namespaceRejection) return rejection;
    return {
      isCertain: namespaceRejection.isCertain,
      getReason: () => `for its FederatedNamespace, ${namespaceRejection.getReason()}`,
    };
  };
}

export function planFederatedObjects(before: HubState, after: HubState, cluster: string | undefined): PlanItem[] {
  return [...new Map([...before.objects, ...after.objects])].flatMap(([key, latest]) => {
    const federation = FEDERATIONS.find(
      ({ namespaces, objects }) => latest.resource === namespaces || latest.resource === objects,
    );
    if (!federation) return [];
    const item = getCacheItem(latest) as FederatedItem;
    const { namespace, name } = item;
    const getSelection = ({ objects, hub }: HubState): Selection => {
      const found = objects.get(key);
      return found
        ? selectClusters(
            listMembers(hub, federation, namespace),
            createPlacementFilter(hub, federation, getCacheItem(found) as FederatedItem),
          )
        : EMPTY_SELECTION;
    };
    const [oldSelection, newSelection, exists] = [getSelection(before), getSelection(after), after.objects.has(key)];
    const differs = !isSameSelection(oldSelection, newSelection);
    // KubeFed removes nothing from a cluster that is no longer a member.
    const members = listMembers(after.hub, federation, namespace);
    const memberNames = new Set(members.map((candidate) => candidate.name));
    const lost =
      differs && (exists || !item.orphans)
        ? filterSelection(subtractSelections(oldSelection, newSelection), (clusterName) => memberNames.has(clusterName))
        : EMPTY_SELECTION;
    const gained = differs ? subtractSelections(newSelection, oldSelection) : EMPTY_SELECTION;
    const kind = stringAt(latest.object, 'kind');
    const member = members.find((candidate) => candidate.name === cluster);
    const deleted: Rejection = { isCertain: true, getReason: () => `the ${kind} is deleted` };
    const rejection = member
      ? exists
        ? createPlacementFilter(after.hub, federation, item)(member)
        : deleted
      : NO_MEMBER;
    const deliveredObjects = [
      {
        kind: kind.replace('Federated', ''),
        namespace: kind === federation.namespaces.kind ? '' : namespace,
        name,
        lost,
        gained,
      },
    ];
    const change = getChangeType(before.objects.has(key), exists, differs);
    return {
      kind,
      namespace,
      name,
      change,
      before: oldSelection,
      after: newSelection,
      lost,
      gained,
      deliveredObjects,
      rejection: cluster === undefined ? undefined : rejection,
    };
  });
}
