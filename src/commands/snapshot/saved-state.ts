import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getOutOfScopeStore } from '../../cluster/scope.ts';
import { toCacheItem, Unknown, type Resource } from '../../core/cluster.ts';
import { getErrorMessage, UserError } from '../../core/errors.ts';
import { Draft, getListAt, type JsonObject } from '../../core/json.ts';
import { getResourceName } from '../../core/kind.ts';
import { WITHHELD } from '../../core/secrets.ts';
import { Store, type ClusterState } from '../../core/state.ts';
import { quote } from '../../core/text.ts';
import { LAST_APPLIED } from '../../kinds/last-applied.ts';
import { findNeededKey } from './annotations.ts';
import {
  createCorruptSnapshotError,
  computeItemDigest,
  readIndex,
  readResource,
  type SavedResource,
} from './format.ts';
import { APPLIED_FIELDS, NOT_SAVED, RESOURCES_DIRECTORY, SAME_ITEMS } from './format.ts';
import { getWildcardFieldPath, getChildFieldPath, traceFieldReads } from './trace.ts';

const RETAKE_REMEDIATION = 'take a new one with this release and config';

/**
 * The cluster state in a snapshot. Fields that another release or config reads, but that were not saved, are unknown.
 */
export class SavedState implements ClusterState {
  readonly #saved: readonly SavedResource[];
  readonly #stores = new Map<Resource, Store<object>>();

  constructor(directory: string) {
    const { files } = readIndex(directory);
    const missing = files.find((file) => !existsSync(join(directory, file)));
    if (missing !== undefined) throw createCorruptSnapshotError(join(directory, missing), 'it is missing');
    this.#saved = files
      .filter((file) => file.startsWith(`${RESOURCES_DIRECTORY}/`))
      .map((file) => readResource(join(directory, file)));
  }

  getStore<T extends object>(resource: Resource<T>, namespace?: string): Store<T> {
    const outOfScopeStore = getOutOfScopeStore(resource, namespace);
    if (outOfScopeStore) return outOfScopeStore;
    return this.#stores.getOrInsertComputed(resource, () => this.#loadStore(resource)) as Store<T>;
  }

  /**
   * Returns the objects of `resource`, for `plan` to merge files into. Throws if one lacks a field that `keep` reads.
   */
  listObjects(resource: Resource): JsonObject[] {
    const { objects, problem } = this.#findUsableObjects(resource);
    if (problem !== undefined) throw new UserError(problem);
    return objects.map(({ object, applied }) => {
      const draft = new Draft(object);
      if (applied) draft.set(['metadata', 'annotations', LAST_APPLIED], JSON.stringify(applied));
      return draft.root as JsonObject;
    });
  }

  #loadStore(resource: Resource): Store<object> {
    const { objects, problem } = this.#findUsableObjects(resource);
    const items = objects.map(({ object }) => toCacheItem(resource, object));
    return new Store(items, problem === undefined ? undefined : new Unknown('unreadable', problem));
  }

  /**
   * Returns the objects from which the items of `resource` can be built, and in `problem` why the list may be
   * incomplete.
   */
  #findUsableObjects(resource: Resource): { objects: { object: JsonObject; applied: unknown }[]; problem?: string } {
    const saved = this.#saved.find(
      ({ group, resourceKind, onlyIn, copyLabel }) =>
        group === resource.group &&
        resourceKind === resource.kind &&
        onlyIn === resource.onlyIn &&
        copyLabel === (resource.copyLabel ?? copyLabel),
    );
    const name = getResourceName(resource);
    if (!saved) return { objects: [], problem: `the snapshot does not cover ${name}; ${RETAKE_REMEDIATION}` };
    const fields = new Set(saved.fields);
    const objects = [];
    let problem: string | undefined;
    for (const { [SAME_ITEMS]: sameItems, [APPLIED_FIELDS]: applied, ...object } of saved.objects) {
      try {
        const missingDataError = getMissingDataError(resource, object, fields, getListAt(sameItems));
        if (missingDataError === undefined) objects.push({ object, applied });
        problem ??= missingDataError;
      } catch (error) {
        problem ??= `cannot read ${name}: its keep function failed: ${getErrorMessage(error)}`;
      }
    }
    return { objects, problem };
  }
}

/** Returns an error message if the item of `resource` cannot be built from the saved `object`. */
function getMissingDataError(
  resource: Resource,
  object: JsonObject,
  fields: ReadonlySet<string>,
  sameItems: readonly unknown[],
): string | undefined {
  const read: { unsaved?: string } = {};
  const withheldReads: [JsonObject, string][] = [];
  traceFieldReads(resource, object, {
    onKeyLookup(map, at, key) {
      if (Object.hasOwn(map, key)) return;
      // The last-applied annotation is omitted from every object.
      const isAbsent =
        key !== LAST_APPLIED && (fields.has(getWildcardFieldPath(at)) || fields.has(getChildFieldPath(at, key)));
      if (!isAbsent) read.unsaved ??= key;
    },
    onKeyEnumeration(at) {
      if (!fields.has(getWildcardFieldPath(at))) read.unsaved ??= at.slice(at.lastIndexOf('/') + 1) || '*';
    },
    onValueRead(map, key) {
      if (map[key] === NOT_SAVED) read.unsaved ??= key;
      if (map[key] === WITHHELD) withheldReads.push([map, key]);
    },
  });
  const { unsaved } = read;
  const resourceSuffix = `of ${getResourceName(resource)}`;
  if (unsaved !== undefined)
    return `the field ${quote(unsaved)} ${resourceSuffix} was not saved in the snapshot; ${RETAKE_REMEDIATION}`;
  const withheld = findNeededKey(resource, object, withheldReads);
  if (withheld === undefined || sameItems.includes(computeItemDigest(resource, object))) return undefined;
  return `the snapshot withholds the value of the field ${quote(withheld)} ${resourceSuffix}; ${RETAKE_REMEDIATION}, or use --kubeconfig`;
}
