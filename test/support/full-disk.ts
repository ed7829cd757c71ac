import { join } from 'node:path';
import { FLEETGATE } from './fleetgate.ts';
import { runProgram, createTempDirectory, type ProcessResult } from './processes.ts';

export const DISK_FULL = 'fleetgate: cannot write to standard output: no space left on device\n';

/** Runs the built CLI with `args` through the script `shell`, which by default redirects stdout to /dev/full. */
export function runOnFullDisk(args: readonly string[], shell = 'exec "$@" > /dev/full'): Promise<ProcessResult> {
  const cwd = createTempDirectory();
  const env = { KUBERNETES_SERVICE_HOST: undefined, KUBECONFIG: join(cwd, 'none') };
  return runProgram('sh', ['-c', shell, 'sh', process.execPath, FLEETGATE, ...args], { cwd, env });
}
