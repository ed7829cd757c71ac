// Writes a snapshot directory atomically, and modifies no file that is not part of a snapshot.
import { chmodSync, existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { getSystemErrorDescription, UserError } from '../../core/errors.ts';
import { SNAPSHOT_INDEX, findEnclosingSnapshot } from '../../workspace/snapshot-directory.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { FORMAT_VERSION, readIndex, serializeSnapshotFile } from './format.ts';

const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const REMEDIATION = 'specify a new directory, an empty directory or an existing snapshot';

/** Returns the real path of `directory`. Throws unless it is missing, is empty, or contains only a snapshot. */
export function requireReplaceableDirectory(directory: string): string {
  return wrapWriteErrors(directory, () => {
    const exists = lstatSync(directory, { throwIfNoEntry: false }) !== undefined;
    const path = exists ? realpathSync(directory) : resolve(directory);
    if (findEnclosingSnapshot(new Workspace(), dirname(path)) !== undefined)
      throw new UserError(`${directory} is inside a snapshot; ${REMEDIATION}`);
    if (exists) requireOnlySnapshot(path, directory);
    if (path === realpathSync('.'))
      throw new UserError(`${directory} is the working directory, which would be replaced; run this from outside it`);
    return path;
  });
}

/** @param files The text of each file, keyed by its path relative to `directory`. */
export function writeSnapshot(directory: string, files: ReadonlyMap<string, string>): void {
  const path = requireReplaceableDirectory(directory);
  const index = serializeSnapshotFile({ formatVersion: FORMAT_VERSION, files: [...files.keys()].sort() });
  // With a listener installed, a signal cannot terminate the process during synchronous code.
  const ignoreSignal = (): void => undefined;
  for (const signal of TERMINATION_SIGNALS) process.on(signal, ignoreSignal);
  try {
    wrapWriteErrors(directory, () => replaceDirectory(path, directory, [...files, [SNAPSHOT_INDEX, index]]));
  } finally {
    for (const signal of TERMINATION_SIGNALS) process.off(signal, ignoreSignal);
  }
}

function replaceDirectory(path: string, directory: string, files: readonly (readonly [string, string])[]): void {
  mkdirSync(dirname(path), { recursive: true });
  // If the process is killed, `check` skips a directory whose name starts with two dots, and Git ignores its content.
  const tempDirectory = mkdtempSync(join(dirname(path), '..fleetgate-'));
  const [newPath, backupPath] = [join(tempDirectory, 'new'), join(tempDirectory, 'old')];
  let isReplaced = false;
  try {
    writeFileSync(join(tempDirectory, '.gitignore'), '*\n');
    for (const [name, text] of files) {
      mkdirSync(dirname(join(newPath, name)), { recursive: true });
      writeFileSync(join(newPath, name), text, { flag: 'wx', flush: true });
    }
    if (existsSync(path)) {
      chmodSync(newPath, statSync(path).mode);
      renameSync(path, backupPath);
      // Checks again after the rename, when no other process can add a file.
      requireOnlySnapshot(backupPath, directory);
    }
    renameSync(newPath, path);
    isReplaced = true;
  } finally {
    // If this rename also fails, the previous snapshot remains at `backupPath` and is not removed.
    if (!isReplaced && existsSync(backupPath)) renameSync(backupPath, path);
    rmSync(tempDirectory, { recursive: true });
  }
}

function requireOnlySnapshot(path: string, directory: string): void {
  if (!statSync(path).isDirectory()) throw new UserError(`${directory} is not a directory; ${REMEDIATION}`);
  if (readdirSync(path).length === 0) return;
  if (!existsSync(join(path, SNAPSHOT_INDEX))) throw new UserError(`${directory} is not a snapshot; ${REMEDIATION}`);
  const files = new Set([SNAPSHOT_INDEX, ...readIndex(path).files]);
  const subdirectories = new Set([...files].map((file) => posix.dirname(file)));
  for (const subdirectory of subdirectories) {
    if (!existsSync(join(path, subdirectory))) continue;
    for (const entry of readdirSync(join(path, subdirectory), { withFileTypes: true })) {
      const name = posix.join(subdirectory, entry.name);
      if (entry.isFile() ? files.has(name) : entry.isDirectory() && subdirectories.has(name)) continue;
      throw new UserError(`${join(directory, name)} is not part of the snapshot, and would be lost; move it elsewhere`);
    }
  }
}

function wrapWriteErrors<T>(directory: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw error instanceof UserError
      ? error
      : new UserError(`cannot write ${directory}: ${getSystemErrorDescription(error)}`);
  }
}
