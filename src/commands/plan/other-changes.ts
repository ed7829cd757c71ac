// Finds the changes to objects that are not of `HUB_RESOURCES`. Only objects that the files change are read from the
// hub.
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { findKind } from '../../core/kind.ts';
import { mergeFields } from '../../core/merge.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { quote } from '../../core/text.ts';
import { DIRECT_KINDS } from '../../fleet/contents/read.ts';
import { applyFile, createUnreadPredicate } from './apply.ts';
import type { FileNote } from './plan-item.ts';
import type { HubSource } from './hub-source.ts';
import { hasEffectiveChange, isDeployer, isHubLocal } from './kind-effects.ts';
import { getObjectKey } from './objects.ts';
import type { FileObject, PlannedFiles } from './read-files.ts';

/** At least one version is defined. */
export interface ObjectChange {
  readonly before: JsonObject | undefined;
  readonly after: JsonObject | undefined;
  /** Whether `before` is the old file, because the hub's version is not available. */
  readonly isFromFile?: boolean;
}

export interface OtherChanges {
  /** Every object that changes, or may. */
  readonly changes: ObjectChange[];
  /** Those that the model can evaluate. */
  readonly direct: ObjectChange[];
  /** One note for each change that may affect clusters and cannot be evaluated. */
  readonly incomplete: FileNote[];
}

export interface OtherInputs {
  readonly hub: HubSource | undefined;
  readonly old: PlannedFiles | undefined;
  readonly files: PlannedFiles;
  /** The file of each deleted Namespace, by name. */
  readonly deletedNamespaces: ReadonlyMap<string, string>;
}

export async function findOtherChanges({ hub, old, files, deletedNamespaces }: OtherInputs): Promise<OtherChanges> {
  const result: OtherChanges = { changes: [], direct: [], incomplete: [] };
  const mayBeUnread = old && createUnreadPredicate(files, old);
  const seenKeys = new Set<string>();
  for (const [key, [latest]] of new Map([...(old?.otherObjects ?? []), ...files.otherObjects])) {
    const oldVersions = old?.otherObjects.get(key) ?? [];
    const isInDeletedNamespace = deletedNamespaces.has(metaOf(latest.object).namespace);
    const newVersions = isInDeletedNamespace ? [] : (files.otherObjects.get(key) ?? []);
    const isUnchanged = haveSameVersions(oldVersions, newVersions);
    if (isUnchanged || (newVersions.length === 0 && mayBeUnread?.(latest.object))) continue;
    seenKeys.add(key);
    const { change, isEvaluable } = await resolveChange(oldVersions, newVersions, hub, old !== undefined);
    if (change) addChange(result, change, latest.file, isEvaluable);
  }
  for (const [namespace, file] of deletedNamespaces) {
    const stored = (await hub?.listNamespace(namespace)) ?? [];
    if (stored === 'unknown') {
      const reason = `the Namespace ${quote(namespace)} is deleted, and not all of its objects are known; give a --kubeconfig that can list them`;
      result.incomplete.push({ file, reason });
      continue;
    }
    for (const before of stored)
      if (!seenKeys.has(getObjectKey(before))) addChange(result, { before, after: undefined }, file, true);
  }
  return result;
}

function haveSameVersions(first: readonly FileObject[], second: readonly FileObject[]): boolean {
  return first.length === second.length && first.every(({ object }, index) => jsonEqual(object, second[index]?.object));
}

function isDirect(object: JsonObject): boolean {
  const { group, kind } = getGroupVersionKind(object);
  return findKind(DIRECT_KINDS, group, kind) !== undefined;
}

/** `isEvaluable` is false if the versions of `change` only approximate what the hub has and gets. */
async function resolveChange(
  oldVersions: readonly FileObject[],
  newVersions: readonly FileObject[],
  hub: HubSource | undefined,
  hasOld: boolean,
): Promise<{ change?: ObjectChange; isEvaluable: boolean }> {
  const [before, after] = [oldVersions[0]?.object, newVersions[0]?.object];
  const latest = after ?? before ?? {};
  const isLiteral = [oldVersions, newVersions].every((versions) =>
    versions.every(({ object, isLiteral: isBuilt }) => isBuilt && jsonEqual(object, versions[0]?.object)),
  );
  // Several directories may have one name. If the versions are only added to, nothing that existed changes.
  if (!isLiteral) {
    const isAdded =
      hasOld && oldVersions.every(({ object }) => newVersions.some((version) => jsonEqual(version.object, object)));
    return { change: { before: isAdded ? undefined : (before ?? after), after }, isEvaluable: isAdded };
  }
  const stored = before && !isDirect(latest) ? undefined : await hub?.getObject(latest);
  if (stored === 'unknown' && !hasOld) return { change: { before: after, after }, isEvaluable: false };
  if (stored === undefined || stored === 'unknown')
    return { change: { before, after, isFromFile: true }, isEvaluable: true };
  const applied = after && applyFile(stored, before, after);
  if (applied !== stored) return { change: { before: stored, after: applied }, isEvaluable: true };
  // The hub has the new version already.
  return { change: before && { before: mergeFields(stored, after, before), after: stored }, isEvaluable: true };
}

function addChange(
  { changes, direct, incomplete }: OtherChanges,
  change: ObjectChange,
  file: string,
  isEvaluable: boolean,
): void {
  const { before, after } = change;
  const object = after ?? before ?? {};
  changes.push(change);
  if ([before, after].every((version) => !version || isHubLocal(version))) return;
  const subject = `the ${stringAt(object, 'kind')} ${quote(metaOf(object).name)}`;
  if (!isEvaluable) {
    const reason = `${subject} may affect clusters, and its versions cannot be compared; give --old, and plan from built output`;
    incomplete.push({ file, reason });
  } else if (isDirect(object)) direct.push(change);
  else if (before ? !after || hasEffectiveChange(before, after) : isDeployer(object)) {
    const verb = before ? (after ? 'changed' : 'deleted') : 'created';
    incomplete.push({ file, reason: `${subject} is ${verb}, and fleetgate cannot evaluate its effect on clusters` });
  }
}
