// The objects that a cluster loses when its contents change. This is the only code that decides what is deleted.
import type { Budget } from '../../core/budget.ts';
import { jsonEqual } from '../../core/json.ts';
import {
  createUnlistedObject,
  NO_CONTENTS,
  type Contents,
  type Deletion,
  type DesiredObject,
  type ObjectSet,
} from './model.ts';
import { ObjectIndex } from './object-index.ts';

/** Undefined stands for a cluster that does not receive the hub object. */
export function findDeletions(before: Contents | undefined, after: Contents | undefined, budget: Budget): Deletion[] {
  if (before === after || after?.isStalled) return [];
  const oldSets = (before ?? NO_CONTENTS).sets;
  const newSets = new Map(after?.sets.map((set) => [set.name, set]));
  const forbidden = findForbiddenObjects(oldSets, [...newSets.values()], budget);
  const removed = oldSets.flatMap((oldSet) => {
    const newSet = newSets.get(oldSet.name);
    if (!newSet) return listPrunedObjects(oldSet, budget);
    // The framework deletes templates by name, so a template whose name passes to another kind stays.
    return newSet.kind === oldSet.kind ? findUpdateDeletions(oldSet, newSet, budget) : [];
  });
  const isSummary = before?.isSummary ?? after?.isSummary;
  return [...removed, ...forbidden].map((deletion) =>
    isSummary && after ? { ...deletion, isCertain: false, dependsOn: 'snapshot' } : deletion,
  );
}

/** Returns the objects that are deleted when `set` is removed from a cluster. */
export function listPrunedObjects(set: ObjectSet, budget: Budget): Deletion[] {
  return isPruning(set) ? findPrunedObjects(set, set, [], budget) : [];
}

/** Returns the objects that are deleted when `set` is created on a cluster. */
export function listForbiddenObjects(set: ObjectSet, budget: Budget): Deletion[] {
  return findForbiddenObjects([], [set], budget);
}

/** Returns the objects that may be deleted if the conditions that pass `isAffected` have another result. */
export function findConditionalDeletions(
  set: ObjectSet,
  isAffected: (condition: string) => boolean,
  budget: Budget,
): Deletion[] {
  if (!isPruning(set) && !isDeleting(set)) return [];
  const affected = set.listObjects().filter(({ condition }) => condition !== undefined && isAffected(condition));
  const affectedSet = { ...set, listObjects: () => affected };
  return [...listPrunedObjects(affectedSet, budget), ...listForbiddenObjects(affectedSet, budget)];
}

function isPruning({ isEnforced, pruning }: ObjectSet): boolean {
  return isEnforced && pruning !== undefined;
}

function isDeleting({ isEnforced, mayDelete }: ObjectSet): boolean {
  return isEnforced && mayDelete;
}

/** Whether `set` has a dependency that `other` lacks, so that it may be pending while `other` is not. */
function hasOtherDependency(set: ObjectSet, other: ObjectSet): boolean {
  const shared = new Set(other.dependencies.map(({ key, compliance }) => `${key} ${compliance}`));
  return set.dependencies.some(({ key, compliance }) => !shared.has(`${key} ${compliance}`));
}

function findUpdateDeletions(oldSet: ObjectSet, newSet: ObjectSet, budget: Budget): Deletion[] {
  // A template with an unmet dependency is deleted without an update, so it prunes by its old settings.
  const pending = (hasOtherDependency(newSet, oldSet) ? listPrunedObjects(oldSet, budget) : []).map(
    (deletion): Deletion => ({
      ...deletion,
      isCertain: false,
      dependsOn: 'dependency',
    }),
  );
  const isUnchanged = oldSet.isEnforced && jsonEqual(oldSet.source, newSet.source);
  if (isUnchanged || !newSet.isEnforced || newSet.isStalled) return pending;
  const pruned = isPruning(newSet) ? findPrunedObjects(oldSet, newSet, newSet.listObjects(), budget) : [];
  const prunedObjects = new Set(pruned.map(({ object }) => object));
  return [
    ...pruned,
    ...pending.filter(({ object }) => !prunedObjects.has(object)),
    ...findRecreatedObjects(oldSet, newSet, budget),
  ];
}

/** @param settings The version of the set whose `pruning` applies. */
function findPrunedObjects(
  oldSet: ObjectSet,
  settings: ObjectSet,
  remaining: readonly DesiredObject[],
  budget: Budget,
): Deletion[] {
  // DeleteAll also deletes the objects that the template only found.
  const isPrunable = ({ action }: DesiredObject): boolean =>
    action === 'apply' ||
    (settings.pruning === 'all' && (action === 'match' || (action === 'delete' && !oldSet.isEnforced)));
  const cause = settings.removalCause ?? (settings.pruning === 'all' ? 'pruned' : 'pruned-if-created');
  const oldObjects = oldSet.isStalled ? [createUnlistedObject('apply')] : oldSet.listObjects().filter(isPrunable);
  return subtractObjects(oldObjects, new ObjectIndex(remaining, budget), settings, cause);
}

function findForbiddenObjects(
  oldSets: readonly ObjectSet[],
  newSets: readonly ObjectSet[],
  budget: Budget,
): Deletion[] {
  const listForbidden = (set: ObjectSet): DesiredObject[] =>
    set.listObjects().filter(({ action }) => action === 'delete');
  const enforcedSets = new Map(oldSets.filter(isDeleting).map((set) => [set.name, set]));
  let unconditional: ObjectIndex | undefined;
  return newSets.filter(isDeleting).flatMap((set) => {
    // An old set has deleted its objects only if its dependencies were met, which is known only if it had none.
    const oldSet = enforcedSets.get(set.name);
    const isAsActive = oldSet !== undefined && !hasOtherDependency(oldSet, set);
    if (isAsActive && jsonEqual(oldSet.source, set.source)) return [];
    unconditional ??= new ObjectIndex(
      [...enforcedSets.values()].filter(({ dependencies }) => dependencies.length === 0).flatMap(listForbidden),
      budget,
    );
    const deletions = subtractObjects(listForbidden(set), unconditional, set, 'mustnothave');
    if (!oldSet || oldSet.dependencies.length === 0) return deletions;
    const own = new ObjectIndex(listForbidden(oldSet), budget);
    const added = new Set(listForbidden(set).filter((object) => own.findMissingParts(object).length > 0));
    return deletions.flatMap((deletion): Deletion | [] => {
      if (added.has(deletion.object)) return deletion;
      return isAsActive ? [] : { ...deletion, isCertain: false, dependsOn: 'dependency' };
    });
  });
}

function findRecreatedObjects(oldSet: ObjectSet, newSet: ObjectSet, budget: Budget): Deletion[] {
  if (!newSet.mayRecreate) return [];
  const applied = new Set(oldSet.isEnforced ? oldSet.listObjects().map(({ recreationKey }) => recreationKey) : []);
  const oldKeys = new Set(oldSet.listObjects().map(({ key }) => key));
  const changed = newSet
    .listObjects()
    .filter(({ recreationKey }) => recreationKey !== undefined && !applied.has(recreationKey))
    .filter(({ key }) => oldKeys.has(key) || oldKeys.has(''));
  return subtractObjects(changed, new ObjectIndex([], budget), { ...newSet, isCertain: false }, 'recreated');
}

function subtractObjects(
  objects: readonly DesiredObject[],
  index: ObjectIndex,
  set: ObjectSet,
  cause: Deletion['cause'],
): Deletion[] {
  return objects.flatMap((object) => {
    const isUnlisted = object.key === '';
    const { kind, name } = isUnlisted ? set : object;
    const parts = index.findMissingParts(object);
    return (isUnlisted && parts.length > 0 ? [{ namespace: '', isCertain: false }] : parts).map(
      ({ namespace, isCertain }) => ({
        kind,
        namespace,
        name,
        isUnlisted,
        cause,
        isCertain: isCertain && set.isCertain,
        set,
        object,
      }),
    );
  });
}
