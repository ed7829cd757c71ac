import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Returns the path of every file under `directory`, relative to it. */
export function listFiles(directory: string): string[] {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(directory, join(parentPath, name)));
}
