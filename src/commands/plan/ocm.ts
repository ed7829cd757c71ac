// Plans OCM's clusters: compares their desired contents before and after the change, and creates the plan items.
import type { Budget } from '../../core/budget.ts';
import { jsonEqual, valueAt, type JsonObject } from '../../core/json.ts';
import { isOfKind } from '../../core/kind.ts';
import { mergeFields } from '../../core/merge.ts';
import { metaOf } from '../../core/object.ts';
import { quote } from '../../core/text.ts';
import { Comparison, type HubVersion } from '../../fleet/comparison.ts';
import { listAllDeliveries } from '../../fleet/deliveries.ts';
import { clusters } from '../../fleet/resources.ts';
import { MANAGED_CLUSTER_ADD_ON } from '../../kinds/addon.ts';
import { WORK } from '../../kinds/ocm.ts';
import { listDeliveredObjects } from './delivered-objects.ts';
import { DeliveryContents } from './delivery-contents.ts';
import { compareDirectObject, createDirectPlanItem } from './direct.ts';
import type { PlanItem, FileNote } from './plan-item.ts';
import type { HubState } from './federated.ts';
import { HubInputs } from './hub-inputs.ts';
import type { HubSource } from './hub-source.ts';
import { findIndirectEffects } from './indirect-effects.ts';
import { isDeployer } from './kind-effects.ts';
import { getObjectKey, type HubObject } from './objects.ts';
import type { ObjectChange, OtherChanges } from './other-changes.ts';
import { schedulePlacements } from './placements.ts';
import type { PlannedFiles } from './read-files.ts';
import { addPlacementUsers, findBrokenSelectors, type SelectorUser } from './selector-users.ts';
import { SharedObjects } from './shared-objects.ts';

export interface OcmInputs {
  readonly hub: HubSource | undefined;
  readonly old: PlannedFiles;
  readonly files: PlannedFiles;
  readonly before: HubState;
  readonly after: HubState;
  readonly others: OtherChanges;
  readonly deletedNamespaces: ReadonlyMap<string, string>;
  readonly cluster: string | undefined;
  readonly budget: Budget;
}

export function planOcmClusters(inputs: OcmInputs): { entries: PlanItem[]; incomplete: FileNote[] } {
  const { hub, old, files, before, after, others, cluster, budget } = inputs;
  const schedule = schedulePlacements(before.hub, after.hub, { filesOnly: !hub, cluster, budget });
  const versions = { before: before.objects, after: after.objects, oldFiles: old.objects, newFiles: files.objects };
  const contents = new DeliveryContents(versions, hub, budget);
  const createVersion = (version: 'before' | 'after'): HubVersion => ({
    ...schedule[version],
    getContents: (delivery, isOverridden) => contents.getContents(version, delivery, isOverridden),
  });
  const comparison = new Comparison(createVersion('before'), createVersion('after'), budget);
  const deliveries = new Map(
    [before.hub, after.hub].flatMap(listAllDeliveries).map((delivery) => [delivery.key, delivery]),
  );
  const changes = [...deliveries.values()].map((delivery) => comparison.compareDelivery(delivery));

  const hubChanges = listHubChanges(inputs);
  const objectChanges = [...hubChanges, ...others.changes];
  const isDirect = ({ before: oldObject, after: newObject }: ObjectChange): boolean =>
    [clusters, MANAGED_CLUSTER_ADD_ON].some((kind) => isOfKind(kind, newObject ?? oldObject));
  const direct = [...hubChanges.filter(isDirect), ...others.direct].map((change) =>
    compareDirectObject(change, budget),
  );
  const unchanged = listUnchangedObjects(inputs);
  const unchangedWorks = unchanged.flatMap(({ object }) =>
    isOfKind(WORK, object) ? compareDirectObject({ before: object, after: object }, budget) : [],
  );
  const shared = new SharedObjects(
    [...changes.flatMap(({ groups }) => groups), ...direct, ...unchangedWorks],
    comparison.selections,
  );

  const { byPlacement, unplaced } = listDeliveredObjects({
    comparison,
    changes,
    shared,
    indirectEffects: findIndirectEffects(comparison, changes, contents, new HubInputs(objectChanges)),
    isEdited: (delivery) => contents.isEdited(delivery),
  });
  const users = unchanged.filter(({ object }) => isDeployer(object));
  return {
    entries: [
      ...addPlacementUsers(schedule.createEntries(byPlacement), users),
      ...unplaced,
      ...direct.flatMap((change) => createDirectPlanItem(change, shared)),
    ],
    incomplete: [...findBrokenSelectors(users, objectChanges), ...findDeletedClusterNamespaces(inputs)],
  };
}

/** Returns the changes to objects of `HUB_RESOURCES`. */
function listHubChanges({ before, after, old, files }: OcmInputs): ObjectChange[] {
  return [...new Set([...before.objects.keys(), ...after.objects.keys()])].flatMap((key) => {
    const [stored, applied] = [before.objects.get(key), after.objects.get(key)];
    const [oldFile, newFile] = [old.objects.get(key), files.objects.get(key)];
    if (stored === applied) return [];
    // A snapshot lacks most of a spec, so the old file supplies that.
    const restoreSpec = ({ object, isPartial }: HubObject): JsonObject =>
      isPartial && oldFile
        ? {
            ...object,
            spec: mergeFields(object.spec, valueAt(newFile?.object, 'spec'), (oldFile.object.spec ?? {}) as JsonObject),
          }
        : object;
    const change = { before: stored && restoreSpec(stored), after: applied?.object };
    const pickInputs = (object: JsonObject | undefined): unknown =>
      object && [metaOf(object).labels, object.spec ?? {}, object.subjects];
    return jsonEqual(pickInputs(change.before), pickInputs(change.after)) ? [] : change;
  });
}

/** Returns the objects of other kinds that the change leaves as they are, from the files and the state. */
function listUnchangedObjects({ hub, files, others }: OcmInputs): SelectorUser[] {
  const changedKeys = new Set(others.changes.map(({ before, after }) => getObjectKey(after ?? before ?? {})));
  const stored = (hub?.otherObjects ?? []).map((object) => [getObjectKey(object), { object, file: '(hub)' }] as const);
  const inFiles = [...files.otherObjects].map(([key, [first]]) => [key, first] as const);
  return [...new Map<string, SelectorUser>([...stored, ...inFiles])].flatMap(([key, user]) =>
    changedKeys.has(key) ? [] : user,
  );
}

/** A cluster's namespace has the copies of its Policies and all its ManifestWorks, which the plan does not list. */
function findDeletedClusterNamespaces({ after, deletedNamespaces }: OcmInputs): FileNote[] {
  return [...deletedNamespaces].flatMap(([name, file]) =>
    after.hub.get(clusters, name)
      ? {
          file,
          reason: `the Namespace ${quote(name)} is deleted, with all that the hub delivers to the cluster of that name`,
        }
      : [],
  );
}
