import { basename, dirname, join } from 'node:path';
import { getListAt } from '../core/json.ts';
import { readText } from './text.ts';
import type { Workspace } from './workspace.ts';

/** The file that makes a directory a snapshot, and lists the snapshot's other files. */
export const SNAPSHOT_INDEX = 'fleetgate-snapshot.json';
const SNAPSHOT_FILE = /^(?:resources\/.+\.json|schemas\/.+\.openapi)$/;

/** Returns `directory` or its parent, whichever is a snapshot. A snapshot has only one level of subdirectories. */
export function findEnclosingSnapshot(workspace: Workspace, directory: string): string | undefined {
  const resolved = workspace.resolveDirectoryPath(directory);
  return [resolved, dirname(resolved)].find((candidate) => workspace.exists(join(candidate, SNAPSHOT_INDEX)));
}

/**
 * Returns the directory of the snapshot that the file at the absolute `path` is part of. Only the index and the files
 * that it lists are part of one, so an index cannot hide manifests.
 */
export function findOwningSnapshot(workspace: Workspace, path: string): string | undefined {
  const parent = dirname(path);
  if (basename(path) === SNAPSHOT_INDEX) return parent;
  const name = `${basename(parent)}/${basename(path)}`;
  return SNAPSHOT_FILE.test(name) && readListedFiles(workspace, dirname(parent)).includes(name)
    ? dirname(parent)
    : undefined;
}

/**
 * Returns the files that the index in `directory` lists, or none if it is missing or corrupt. `--state` reports the
 * corruption when it opens the snapshot.
 */
function readListedFiles({ fileSystem }: Workspace, directory: string): readonly unknown[] {
  try {
    return getListAt(JSON.parse(readText(join(directory, SNAPSHOT_INDEX), fileSystem)), 'files');
  } catch {
    return [];
  }
}
