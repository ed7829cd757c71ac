import { basename, join, sep } from 'node:path';
import type { DirectoryEntry, EntryType } from './file-system.ts';
import type { Workspace } from './workspace.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
/** The index of a reference configuration for kube-compare. */
export const COMPARISON_INDEX = 'metadata.yaml';
const MANIFEST_NAME = /\.(?:ya?ml|json)$|^Kustomization$/i;
/** Directories to skip. A mounted ConfigMap duplicates its files under `..data`. */
const SKIPPED_DIRECTORY = /^(?:\.git|node_modules|\.\..+)$/;

export function isKustomization(path: string): boolean {
  return path.includes('ustomization') && KUSTOMIZATION_NAMES.includes(basename(path));
}

export interface DirectoryVisitor {
  /** Matches the names of the files to visit. Default: YAML, JSON and kustomization files. */
  readonly namePattern?: RegExp;
  /** Returns whether to descend into `directory`. */
  readonly shouldEnter: (directory: string, isLink: boolean) => boolean;
  readonly onFile: (file: string) => void;
  /** Called for a directory that cannot be listed, or a broken link that may have pointed to a directory. */
  readonly onError: (path: string, error: unknown, isLink: boolean) => void;
}

/** Visits the files under `root` in name order. A glob library would silently skip unreadable directories. */
export function walkDirectory(workspace: Workspace, root: string, visitor: DirectoryVisitor): void {
  const { namePattern = MANIFEST_NAME, shouldEnter, onFile, onError } = visitor;
  const visited = new Set<string>();

  function visitDirectory(directory: string): void {
    if (visited.size === visited.add(workspace.resolveDirectoryPath(directory)).size) return;
    const prefix = join(directory, sep).replace(/^\.[\\/]/, '');
    for (const entry of readEntries(directory)) {
      const path = prefix + entry.name;
      const isLink = entry.type === 'link';
      const type = isLink ? getLinkTargetType(path, entry.name) : entry.type;
      if (type === 'directory') {
        if (!SKIPPED_DIRECTORY.test(entry.name) && shouldEnter(path, isLink)) visitDirectory(path);
      } else if ((type ?? 'file') === 'file' && namePattern.test(entry.name)) onFile(path);
    }
  }

  function readEntries(directory: string): DirectoryEntry[] {
    try {
      return workspace.fileSystem.listDirectory(directory).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      onError(directory, error, false);
      return [];
    }
  }

  function getLinkTargetType(link: string, name: string): EntryType | undefined {
    try {
      return workspace.fileSystem.getType(link);
    } catch (error) {
      if (!/.\./.test(name) && !SKIPPED_DIRECTORY.test(name)) onError(link, error, true);
      return undefined;
    }
  }

  visitDirectory(root);
}
