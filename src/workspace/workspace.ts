import { basename, dirname, join, resolve, sep } from 'node:path';
import { Source } from '../lang/yaml/source.ts';
import { DISK, type EntryType, type FileSystem } from './file-system.ts';
import { readText } from './text.ts';

const YAML_FILE = /\.ya?ml$/;

/** Queries on a file system that do not throw. It caches, so use one instance only while the files do not change. */
export class Workspace {
  readonly fileSystem: FileSystem;
  readonly #resolvedDirectories = new Map<string, string>();

  constructor(fileSystem = DISK) {
    this.fileSystem = fileSystem;
  }

  /** Returns the absolute path of `directory`, with symbolic links resolved if it exists. */
  resolveDirectoryPath(directory: string): string {
    return this.#resolvedDirectories.getOrInsertComputed(
      directory,
      () => tryCall(() => this.fileSystem.resolveLinks(directory)) ?? resolve(directory),
    );
  }

  /** Returns the canonical path of `file`: symbolic links are resolved in its directory, but not in its base name. */
  resolveFilePath(file: string): string {
    const directory = this.resolveDirectoryPath(dirname(file));
    return (directory.endsWith(sep) ? directory : directory + sep) + basename(file);
  }

  /** Returns undefined if `path` does not exist. */
  getType(path: string): EntryType | undefined {
    return tryCall(() => this.fileSystem.getType(path));
  }

  exists(path: string): boolean {
    return this.getType(path) !== undefined;
  }

  /** Returns the sorted entry names in `directory`, or an empty array if it is not a readable directory. */
  listNames(directory: string): string[] {
    return (tryCall(() => this.fileSystem.listDirectory(directory)) ?? []).map(({ name }) => name).sort();
  }

  /** Returns the paths of the YAML files that a generator reads from `directory`. */
  listYamlFiles(directory: string): string[] {
    return YAML_FILE.test(directory)
      ? []
      : this.listNames(directory).flatMap((name) => (YAML_FILE.test(name) ? join(directory, name) : []));
  }

  /** Reads `path` as a context source. Returns undefined if it is unreadable. */
  tryReadSource(path: string): Source | undefined {
    return tryCall(() => new Source(path, readText(path, this.fileSystem), 'context', path));
  }
}

function tryCall<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch {
    return undefined;
  }
}
