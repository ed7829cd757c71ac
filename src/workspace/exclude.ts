import { relative, resolve, sep } from 'node:path';

/** @param directory The directory whose traversal found `path`. Undefined if `path` was given explicitly. */
export type IsExcluded = (path: string, directory?: string) => boolean;

/**
 * Returns a predicate for `patterns`. As in .gitignore, a pattern also matches all descendants, and one with no inner
 * slash matches at any depth.
 */
export async function createExclusionMatcher(patterns: readonly string[]): Promise<IsExcluded> {
  if (patterns.length === 0) return () => false;
  const { default: picomatch } = await import('picomatch');
  const globs = patterns.flatMap((pattern) => {
    const glob = pattern.replace(/\/$/, '');
    return glob.includes('/') ? [glob, `${glob}/**`] : [`**/${glob}`, `**/${glob}/**`];
  });
  const matchesGlob = picomatch(globs, { dot: true });
  return (path, directory) => {
    const relativePath = relative('.', path);
    if (matchesGlob(relativePath) || (directory !== undefined && matchesGlob(relative(directory, path)))) return true;
    // A file outside the working directory can be matched only by its absolute path.
    return directory === undefined && relativePath.startsWith(`..${sep}`) && matchesGlob(resolve(path));
  };
}
