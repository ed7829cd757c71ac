import { createTempDirectory } from './processes.ts';

/**
 * Vitest's global setup. Vitest kills its workers before they clean up, so TMPDIR is a directory that it removes on
 * exit.
 */
export function setup(): void {
  process.env.TMPDIR = createTempDirectory();
}
