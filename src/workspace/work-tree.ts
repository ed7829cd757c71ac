import { dirname, join } from 'node:path';
import type { IsExcluded } from './exclude.ts';
import { findOwningSnapshot } from './snapshot-directory.ts';
import type { Source } from '../lang/yaml/source.ts';
import { COMPARISON_INDEX, isKustomization, KUSTOMIZATION_NAMES, walkDirectory } from './walk.ts';
import type { Workspace } from './workspace.ts';

/**
 * Returns the other manifests and kustomizations in the Git work trees that contain `sources`. Outside a work tree,
 * returns the kustomizations in their ancestor directories. Unreadable files are skipped: they are reported only when
 * given as input.
 * @param paths The paths that `sources` were read from.
 */
export function readContext(
  workspace: Workspace,
  sources: readonly Source[],
  paths: readonly string[],
  isExcluded: IsExcluded,
): Source[] {
  const files = sources.filter(({ origin }) => origin !== 'piped').map(({ path }) => path);
  const seen = new Set(files);
  const context: Source[] = [];

  function addContextFile(file: string): void {
    const path = workspace.resolveFilePath(file);
    const source =
      seen.size < seen.add(path).size && findOwningSnapshot(workspace, path) === undefined
        ? workspace.tryReadSource(path)
        : undefined;
    if (source && (source.text.includes('kind') || isKustomization(path) || path.endsWith(COMPARISON_INDEX)))
      context.push(source);
  }

  const alreadyRead = new Set(paths.map((path) => workspace.resolveDirectoryPath(path)));
  const visited = new Set<string>();
  for (const file of files) {
    for (let directory = dirname(file); visited.size < visited.add(directory).size; directory = dirname(directory)) {
      const root = directory;
      if (!workspace.exists(join(root, '.git'))) {
        const kustomizationPaths = alreadyRead.has(root) ? [] : KUSTOMIZATION_NAMES.map((name) => join(root, name));
        kustomizationPaths
          .filter((candidate) => !seen.has(candidate) && workspace.exists(candidate) && !isExcluded(candidate))
          .forEach(addContextFile);
        continue;
      }
      if (alreadyRead.has(root)) break;
      walkDirectory(workspace, root, {
        // A symbolic link may point anywhere outside the work tree.
        shouldEnter: (path, isLink) => !isLink && !alreadyRead.has(path) && !isExcluded(path, root),
        onFile: (path) => isExcluded(path, root) || addContextFile(path),
        onError: () => undefined,
      });
      break;
    }
  }
  return context;
}
