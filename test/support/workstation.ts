import { chmodSync, cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlPlane } from './control-plane.ts';
import { FLEETGATE } from './fleetgate.ts';
import { DEPLOY_DIRECTORY } from './installation.ts';
import { runProgram, createTempDirectory, type ProcessResult } from './processes.ts';
import { getToolPath } from './tools.ts';

const DEPLOYMENT_PATH = '/apis/apps/v1/namespaces/fleetgate/deployments/fleetgate';

/** Returns the only shell code block in docs/install.md that contains `text`. */
export function getDocumentedCommands(text: string): string {
  const page = readFileSync(join(DEPLOY_DIRECTORY, '../docs/install.md'), 'utf8');
  const blocks = [...page.matchAll(/(?<=```sh\n)[^`]*/g)].map(([block]) => block);
  const [block, secondMatch] = blocks.filter((commands) => commands.includes(text));
  if (block === undefined || secondMatch !== undefined)
    throw new Error(`expected exactly one shell block in docs/install.md to contain "${text}"`);
  return block;
}

/** A working directory with a copy of deploy/, and a shell with fleetgate, helm and kubectl on PATH. */
export class Workstation {
  readonly directory = realpathSync(createTempDirectory());
  readonly #binDirectory = join(createTempDirectory(), 'bin');
  readonly #plane: ControlPlane;

  constructor(plane: ControlPlane) {
    this.#plane = plane;
    cpSync(DEPLOY_DIRECTORY, join(this.directory, 'deploy'), { recursive: true });
    mkdirSync(this.#binDirectory);
    for (const name of ['helm', 'kubectl'] as const) symlinkSync(getToolPath(name), join(this.#binDirectory, name));
    writeFileSync(join(this.#binDirectory, 'fleetgate'), `#!/bin/sh\nexec '${process.execPath}' '${FLEETGATE}' "$@"\n`);
    chmodSync(join(this.#binDirectory, 'fleetgate'), 0o755);
  }

  writeFile(file: string, content: string | object): void {
    mkdirSync(join(this.directory, file, '..'), { recursive: true });
    writeFileSync(join(this.directory, file), typeof content === 'string' ? content : JSON.stringify(content));
  }

  /**
   * Runs `commands` in a shell. The cluster has no nodes, so this marks the Deployment as rolled out while they run.
   */
  async runShell(commands: string, env: NodeJS.ProcessEnv = {}): Promise<ProcessResult> {
    const result = runProgram('sh', ['-c', commands], {
      cwd: this.directory,
      env: {
        PATH: this.#binDirectory + delimiter + (process.env.PATH ?? ''),
        KUBECONFIG: this.#plane.kubeconfig,
        KUBECACHEDIR: join(this.#plane.directory, 'cache'),
        HELM_CACHE_HOME: join(this.#plane.directory, 'helm'),
        IMAGE: 'example.test/fleetgate:1',
        ...env,
      },
    });
    while (!(await Promise.race([result, sleep(100)]))) await this.#reportRollout();
    return result;
  }

  async #reportRollout(): Promise<void> {
    const { client } = this.#plane;
    const deployment = (await client.get(DEPLOYMENT_PATH)) as
      { metadata: { generation: number }; spec: { replicas: number } } | undefined;
    if (!deployment) return;
    const countFields = ['replicas', 'updatedReplicas', 'readyReplicas', 'availableReplicas'];
    const status = {
      ...Object.fromEntries(countFields.map((field) => [field, deployment.spec.replicas])),
      observedGeneration: deployment.metadata.generation,
      conditions: [
        { type: 'Available', status: 'True' },
        { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
      ],
    };
    const patch = { body: { status }, contentType: 'application/merge-patch+json' };
    // A concurrent uninstall may have deleted the Deployment.
    await client.call('PATCH', `${DEPLOYMENT_PATH}/status`, patch).catch(() => undefined);
  }
}
