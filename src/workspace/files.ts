import { relative } from 'node:path';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';
import type { IsExcluded } from './exclude.ts';
import { findOwningSnapshot } from './snapshot-directory.ts';
import { Source } from '../lang/yaml/source.ts';
import { readStandardInput, readText } from './text.ts';
import { walkDirectory } from './walk.ts';
import type { Workspace } from './workspace.ts';

export interface LoadedSources {
  readonly sources: Source[];
  /** One error message for each path that could not be read. */
  readonly failures: string[];
  /** Broken symbolic links whose names do not indicate whether they pointed to manifests. */
  readonly brokenLinks: string[];
  /** The directories of the snapshots that were found. Their own files are not among `sources`. */
  readonly snapshots: Set<string>;
  /** Whether no input was found, counting excluded paths as input. */
  isEmpty: boolean;
}

/** Reads the files, directories and `-` in `paths`. Each file is read once, in argument order and then by name. */
export async function readSources(
  workspace: Workspace,
  paths: readonly string[],
  isExcluded: IsExcluded = () => false,
): Promise<LoadedSources> {
  const loaded: LoadedSources = { sources: [], failures: [], brokenLinks: [], snapshots: new Set(), isEmpty: true };
  const { fileSystem } = workspace;
  const seen = new Set<string>();

  function recordFailure(path: string, error: unknown): void {
    loaded.failures.push(`cannot read ${path}: ${getSystemErrorDescription(error)}`);
  }

  function shouldInclude(path: string, directory?: string): boolean {
    const isIncluded = !isExcluded(path, directory);
    loaded.isEmpty &&= isIncluded;
    return isIncluded;
  }

  function readFile(file: string, directory?: string): void {
    loaded.isEmpty = false;
    const path = workspace.resolveFilePath(file);
    if (isExcluded(file, directory) || seen.size === seen.add(path).size) return;
    const snapshot = findOwningSnapshot(workspace, path);
    if (snapshot !== undefined) {
      loaded.snapshots.add(snapshot);
      return;
    }
    try {
      const [origin, relativePath] =
        directory === undefined ? (['named', file] as const) : (['found', relative(directory, file)] as const);
      loaded.sources.push(new Source(file, readText(file, fileSystem), origin, path, relativePath));
    } catch (error) {
      recordFailure(file, error);
    }
  }

  function readDirectory(directory: string): void {
    walkDirectory(workspace, directory, {
      shouldEnter: (path) => shouldInclude(path, directory),
      onFile: (file) => readFile(file, directory),
      onError: (path, error, isLink) => {
        if (!isLink) recordFailure(path, error);
        else if (shouldInclude(path, directory)) loaded.brokenLinks.push(path);
      },
    });
  }

  function addStream(name: string, text: string): void {
    loaded.isEmpty = false;
    // Empty input most likely means that the producing command failed.
    if (text.trim() === '') throw new UserError(`${name === '<stdin>' ? 'standard input' : 'the pipe'} is empty`);
    loaded.sources.push(new Source(name, text, 'piped'));
  }

  for (const path of new Set(paths)) {
    try {
      const type = path === '-' ? undefined : fileSystem.getType(path);
      if (!type) addStream('<stdin>', await readStandardInput());
      else if (type === 'directory') readDirectory(path);
      else if (type === 'stream') addStream(path, readText(path, fileSystem));
      else readFile(path);
    } catch (error) {
      if (shouldInclude(path)) recordFailure(path, error);
    }
  }
  return loaded;
}
