// The files of a snapshot. Users commit them, so every later release must read version 1 as it is described here.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { toCacheItem, type Resource } from '../../core/cluster.ts';
import { getSystemErrorDescription, UserError } from '../../core/errors.ts';
import { isObject, getListAt, valueAt, type JsonObject } from '../../core/json.ts';
import { readText } from '../../workspace/text.ts';
import { SNAPSHOT_INDEX } from '../../workspace/snapshot-directory.ts';

export const FORMAT_VERSION = 1;

/** Replaces a value that no rule read. */
export const NOT_SAVED = '(not saved)';
/**
 * A key of a saved object that has withheld values. It lists the digests of the items that are the same with and
 * without those values, such as "this Secret has a token". Rules may use those items.
 */
export const SAME_ITEMS = '(same items)';
/**
 * A key of a saved object that `plan` merges files into. It marks with `true` each saved field that kubectl last
 * applied. kubectl removes such a field when a file no longer has it.
 */
export const APPLIED_FIELDS = '(applied fields)';

export const RESOURCES_DIRECTORY = 'resources';

export interface SnapshotIndex {
  readonly formatVersion: number;
  /** The path of every other file in the snapshot, relative to its directory and separated by `/`. */
  readonly files: readonly string[];
}

/** A file in `RESOURCES_DIRECTORY`. A resource that the cluster does not serve has no objects. */
export interface SavedResource {
  readonly group: string;
  /** It may end in `*`. */
  readonly resourceKind: string;
  /** The only namespace that was read. */
  readonly onlyIn?: string | undefined;
  /** Objects with this label were not read. */
  readonly copyLabel?: string | undefined;
  /** The fields that were looked up. Only these are known to be absent from a saved object that lacks them. */
  readonly fields: readonly string[];
  readonly objects: readonly JsonObject[];
}

export function computeItemDigest(resource: Resource, object: JsonObject): string {
  const item = JSON.stringify(toCacheItem(resource, object));
  return createHash('sha256').update(item).digest('hex').slice(0, 16);
}

export function serializeSnapshotFile(content: SnapshotIndex | SavedResource): string {
  return `${JSON.stringify(content, null, 2)}\n`;
}

export function readIndex(directory: string): SnapshotIndex {
  const file = join(directory, SNAPSHOT_INDEX);
  const index = readJson(file);
  const { formatVersion, files } = index;
  if (typeof formatVersion === 'number' && formatVersion > FORMAT_VERSION) {
    throw new UserError(
      `the snapshot ${directory} has format version ${formatVersion}, and this release reads up to ${FORMAT_VERSION}; upgrade fleetgate`,
    );
  }
  if (formatVersion !== FORMAT_VERSION || !Array.isArray(files) || !files.every(isSafeRelativePath))
    throw createCorruptSnapshotError(file, 'it does not contain a format version and a list of files');
  return index as unknown as SnapshotIndex;
}

export function readResource(file: string): SavedResource {
  const saved = readJson(file);
  const isValid =
    ['group', 'resourceKind'].every((key) => typeof valueAt(saved, key) === 'string') &&
    ['fields', 'objects'].every((key) => Array.isArray(valueAt(saved, key))) &&
    getListAt(saved, 'objects').every(isObject);
  if (!isValid) throw createCorruptSnapshotError(file, 'it does not contain a kind, its fields and its objects');
  return saved as unknown as SavedResource;
}

export function createCorruptSnapshotError(file: string, reason: string): UserError {
  return new UserError(`cannot read ${file}: ${reason}; restore the snapshot, or remove it and take a new one`);
}

function isSafeRelativePath(path: unknown): boolean {
  return typeof path === 'string' && path.split('/').every((part) => /^[\w%][\w%.@-]*$/.test(part));
}

function readJson(file: string): JsonObject {
  try {
    const value: unknown = JSON.parse(readText(file));
    return isObject(value) ? value : {};
  } catch (error) {
    throw createCorruptSnapshotError(file, getSystemErrorDescription(error));
  }
}
