// Objects that the model does not evaluate, and that choose their clusters by a Placement or by labels.
import { isObject, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { matchesRequirement } from '../../core/selector.ts';
import { quote } from '../../core/text.ts';
import { formatRefKey } from '../../fleet/fleet.ts';
import { parseRequirements } from '../../fleet/requirements.ts';
import { toUncertain } from '../../fleet/selection.ts';
import { PLACEMENT_LABEL } from '../../kinds/scheduling.ts';
import type { PlanItem, FileNote } from './plan-item.ts';
import type { ObjectChange } from './other-changes.ts';

export interface SelectorUser {
  readonly object: JsonObject;
  readonly file: string;
}

/** The key of a selector in an ApplicationSet, a Subscription and a SelectorSyncSet, and the kind that it selects. */
const SELECTORS = [
  [['clusters', 'selector'], 'ManagedCluster'],
  [['clusterSelector'], 'ManagedCluster'],
  [['clusterDeploymentSelector'], 'ClusterDeployment'],
] as const;

/** Returns the value at `path` below each map in `root`. Generators of an ApplicationSet can be nested. */
function findNestedValues(root: unknown, path: readonly string[]): unknown[] {
  if (typeof root !== 'object' || root === null) return [];
  const own = isObject(root) ? valueAt(root, ...path) : undefined;
  return [
    ...(own === undefined ? [] : [own]),
    ...Object.values(root).flatMap((child) => findNestedValues(child, path)),
  ];
}

/** Adds to each Placement's entry the objects that use its decisions. What they delete is not known. */
export function addPlacementUsers(entries: readonly PlanItem[], users: readonly SelectorUser[]): PlanItem[] {
  const usersByPlacement = new Map<string, JsonObject[]>();
  for (const { object } of users) {
    const { namespace } = metaOf(object);
    const byLabel = findNestedValues(object.spec, ['matchLabels', PLACEMENT_LABEL]).map((name) => ({
      kind: 'Placement',
      name,
    }));
    const refs = [...byLabel, ...findNestedValues(object.spec, ['placementRef'])];
    const keys = refs.map((ref) =>
      formatRefKey({ kind: stringAt(ref, 'kind') || 'PlacementRule', namespace, name: stringAt(ref, 'name') }),
    );
    for (const key of new Set(keys)) usersByPlacement.getOrInsertComputed(key, () => []).push(object);
  }
  return entries.map((entry) => {
    const added = (usersByPlacement.get(formatRefKey(entry)) ?? []).map((object) => {
      const { namespace, name } = metaOf(object);
      return {
        kind: stringAt(object, 'kind'),
        namespace,
        name,
        lost: toUncertain(entry.lost),
        gained: toUncertain(entry.gained),
      };
    });
    return { ...entry, deliveredObjects: [...entry.deliveredObjects, ...added] };
  });
}

/** Returns a note for each user with a requirement that a cluster's labels no longer meet. */
export function findBrokenSelectors(users: readonly SelectorUser[], changes: readonly ObjectChange[]): FileNote[] {
  const editsByKind = Map.groupBy(
    changes.filter(({ before, after }) => before && after),
    ({ after }) => after?.kind,
  );
  return users.flatMap(({ object, file }) =>
    SELECTORS.flatMap(([path, kind]) => {
      const requirements = findNestedValues(object.spec, path).flatMap(parseRequirements);
      const edit = editsByKind
        .get(kind)
        ?.find(({ before, after }) =>
          requirements.some(
            (requirement) =>
              matchesRequirement(metaOf(before).labels, requirement) &&
              !matchesRequirement(metaOf(after).labels, requirement),
          ),
        );
      if (!edit) return [];
      const user = `the ${stringAt(object, 'kind')} ${quote(metaOf(object).name)}`;
      return {
        file,
        reason: `${user} may no longer select ${quote(metaOf(edit.after).name)}, and fleetgate cannot evaluate what that deletes`,
      };
    }),
  );
}
