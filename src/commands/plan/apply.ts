// Computes the objects of a hub after files are applied to it.
import { isObject, jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { mergeFields } from '../../core/merge.ts';
import { metaOf } from '../../core/object.ts';
import { clusters } from '../../fleet/resources.ts';
import { parseLastApplied } from '../../kinds/last-applied.ts';
import { namespaces, type HubObject, type HubObjects } from './objects.ts';
import type { PlannedFiles } from './read-files.ts';

/** Controllers write into these too, so they lose only the keys that the old file had. */
const SHARED_MAPS = ['labels', 'annotations'];

/** Returns `stored` itself if applying `newFile` changes nothing. */
export function applyFile(stored: JsonObject, oldFile: JsonObject | undefined, newFile: JsonObject): JsonObject {
  const addSharedMaps = (object: JsonObject): JsonObject => {
    const metadata = isObject(object.metadata) ? object.metadata : {};
    return {
      ...object,
      metadata: { ...metadata, ...Object.fromEntries(SHARED_MAPS.map((key) => [key, metadata[key] ?? {}])) },
    };
  };
  const merged = {
    ...mergeFields(stored, oldFile ?? parseLastApplied(stored), addSharedMaps(newFile)),
    status: stored.status,
  };
  return jsonEqual(merged, { ...addSharedMaps(stored), status: stored.status }) ? stored : merged;
}

function applyToHub(
  { resource, object }: HubObject,
  stored: HubObject | undefined,
  oldFile: JsonObject | undefined,
): HubObject {
  // The hub gives every new cluster this label.
  const base = stored?.object ?? (resource === clusters ? { metadata: { labels: { name: metaOf(object).name } } } : {});
  const merged = applyFile(base, stored && oldFile, object);
  return merged === stored?.object ? stored : { resource, object: merged };
}

/** Returns whether a changed file that could not be read may still have an object, which then does not count as deleted. */
export function createUnreadPredicate(files: PlannedFiles, old: PlannedFiles): (object: JsonObject) => boolean {
  const unchanged = new Set(old.unread.map(({ source }) => source.text));
  const texts = [...new Set(files.unread.map(({ source }) => source.text))].filter((text) => !unchanged.has(text));
  return (object) => {
    const { name } = metaOf(object);
    // Either of its kind and its apiVersion will do, since a typo in the other may be why the file was not read.
    const typeMarkers = [stringAt(object, 'kind'), stringAt(object, 'apiVersion'), 'PolicyGenerator'];
    return texts.some((text) => text.includes(name) && typeMarkers.some((marker) => text.includes(marker)));
  };
}

export interface AppliedHub {
  readonly objects: HubObjects;
  /** The old file of each deleted Namespace, by name. */
  readonly deletedNamespaces: ReadonlyMap<string, string>;
}

/** @param hub Undefined to plan from the files alone. */
export function applyFiles(hub: HubObjects | undefined, oldFiles: PlannedFiles, files: PlannedFiles): AppliedHub {
  const old = oldFiles.objects;
  const mayBeUnread = createUnreadPredicate(files, oldFiles);
  const objects = new Map(hub ?? old);
  for (const [key, file] of files.objects)
    objects.set(key, hub ? applyToHub(file, hub.get(key), old.get(key)?.object) : file);
  const deletedNamespaces = new Map<string, string>();
  for (const [key, { resource, object, file = '' }] of old) {
    if (files.objects.has(key) || files.withheld.has(key) || mayBeUnread(object)) continue;
    objects.delete(key);
    if (resource === namespaces) deletedNamespaces.set(metaOf(object).name, file);
  }
  for (const [key, { resource, object }] of deletedNamespaces.size > 0 ? objects : [])
    if (resource.namespaced !== false && deletedNamespaces.has(metaOf(object).namespace)) objects.delete(key);
  return { objects, deletedNamespaces };
}
