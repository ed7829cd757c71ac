import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runProgram } from './processes.ts';

/** The release that installations are upgraded from. */
const COMMIT = '078ae24';
const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
const CACHE_DIRECTORY = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'fleetgate');

/** Returns an error message if the Git history lacks `COMMIT`. */
export function getMissingReleaseError(): string | undefined {
  const { status } = spawnSync('git', ['cat-file', '-e', `${COMMIT}^{commit}`], { cwd: REPOSITORY });
  return status === 0 ? undefined : `Git's history here lacks the release ${COMMIT}; run git fetch --unshallow`;
}

/** Builds the release from the Git history, unless it is cached, and returns its directory. */
export function buildRelease(): Promise<string> {
  const script = `git -C "$0" archive ${COMMIT} | tar -x && npm ci --ignore-scripts --prefer-offline --no-audit && npm run bundle`;
  return getOrBuildDirectory(`release-${COMMIT}`, script, REPOSITORY);
}

/**
 * Returns the cache directory `name`. If it is missing, runs `script` in a staging directory and renames that
 * atomically, so that a partial build is never used.
 */
export async function getOrBuildDirectory(name: string, script: string, ...args: string[]): Promise<string> {
  const directory = join(CACHE_DIRECTORY, name);
  if (existsSync(directory)) return directory;
  mkdirSync(dirname(directory), { recursive: true });
  const stagingDirectory = mkdtempSync(`${directory}-partial-`);
  try {
    const { status, stdout, stderr } = await runProgram('sh', ['-c', script, ...args], { cwd: stagingDirectory });
    if (status !== 0) throw new Error(`cannot build ${name}:\n${stdout}${stderr}`);
    if (!existsSync(directory)) renameSync(stagingDirectory, directory);
    return directory;
  } finally {
    rmSync(stagingDirectory, { recursive: true, force: true });
  }
}
