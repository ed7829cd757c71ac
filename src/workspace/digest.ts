import { hash } from 'node:crypto';
import { basename, relative } from 'node:path';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';
import { walkDirectory } from './walk.ts';
import type { Workspace } from './workspace.ts';

/** Returns a digest of the paths and contents of the files under `directory`, except hidden and Markdown files. */
export function computeDirectoryDigest(workspace: Workspace, directory: string): string {
  const entries: string[] = [];
  walkDirectory(workspace, directory, {
    namePattern: /^(?!\.|.*\.md$)/,
    shouldEnter: (path) => !basename(path).startsWith('.'),
    onFile: (path) => {
      // A broken symbolic link has no content.
      const content = workspace.exists(path) ? workspace.fileSystem.readFile(path) : '';
      entries.push(relative(directory, path), hash('sha256', content));
    },
    onError: (path, error, isLink) => {
      if (!isLink) throw new UserError(`cannot read ${path}: ${getSystemErrorDescription(error)}`);
    },
  });
  return hash('sha256', entries.join('\0'));
}
