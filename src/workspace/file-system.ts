import { readdirSync, readFileSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';

/** A `stream` is a pipe or a socket, and `other` is a device. */
export type EntryType = 'file' | 'directory' | 'link' | 'stream' | 'other';

export interface DirectoryEntry {
  readonly name: string;
  readonly type: EntryType;
}

/** Read access to a tree of files. Each method throws if `path` is missing or unreadable. */
export interface FileSystem {
  readFile(path: string): Uint8Array;
  /** Returns the entries in any order, without following symbolic links. */
  listDirectory(path: string): DirectoryEntry[];
  /** Follows symbolic links. */
  getType(path: string): EntryType;
  /** Returns the absolute path, with every symbolic link resolved. */
  resolveLinks(path: string): string;
}

export const DISK: FileSystem = {
  readFile: (path) => readFileSync(path),
  listDirectory: (path) =>
    readdirSync(path, { withFileTypes: true }).map((entry) => ({ name: entry.name, type: getEntryType(entry) })),
  getType: (path) => getEntryType(statSync(path)),
  resolveLinks: (path) => realpathSync.native(path),
};

function getEntryType(entry: Dirent | Stats): EntryType {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  if (entry.isSymbolicLink()) return 'link';
  return entry.isFIFO() || entry.isSocket() ? 'stream' : 'other';
}
