import { Command, CommanderError } from 'commander';
import { getErrorMessage, UserError } from '../core/errors.ts';
import manifest from '../../package.json' with { type: 'json' };
import { printNote, printLines } from './print.ts';

type CommandLoader = () => Promise<{ defineCommand(command: Command): void }>;

const COMMANDS: [name: string, summary: string, load: CommandLoader][] = [
  ['serve', 'run the admission webhook', () => import('./serve.ts')],
  ['check', 'validate files as the webhook would', () => import('./check.ts')],
  ['plan', 'show which clusters a change will affect', () => import('./plan.ts')],
  ['audit', 'validate the existing objects in a cluster', () => import('./audit.ts')],
  ['snapshot', 'save the cluster state that check and plan need, for --state', () => import('./snapshot.ts')],
  ['status', 'report whether the installed webhook is working', () => import('./status.ts')],
  ['rules', 'list the rules', () => import('./rules.ts')],
  ['explain', "show a rule's rationale, a failing example and its fix", () => import('./explain.ts')],
  ['manifests', 'print the webhook configurations and RBAC that the rules need', () => import('./manifests.ts')],
  ['join', 'add a KubeFed member cluster, rolling back on failure', () => import('./join.ts')],
  ['unjoin', 'remove a KubeFed member cluster, rolling back on failure', () => import('./unjoin.ts')],
];
export const ERROR_EXIT_CODE = 2;

/**
 * Runs the command that `argv` selects, which sets `process.exitCode`. Returns `aborted` after an error, `--help` or
 * `--version`.
 */
export async function runCommandLine(argv: readonly string[]): Promise<'completed' | 'aborted'> {
  // Accept `-o=json` as `-o json`, as kubectl does.
  const args = argv.flatMap((arg) => /^(-[a-z])=(.+)/.exec(arg)?.slice(1) ?? arg);
  try {
    const program = await createProgram(args[0] === 'help' ? args[1] : args[0]);
    await program.parseAsync(args, { from: 'user' });
    return 'completed';
  } catch (error) {
    if (error instanceof UserError) printNote(getErrorMessage(error));
    else if (!(error instanceof CommanderError)) console.error(error);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : ERROR_EXIT_CODE;
    return 'aborted';
  }
}

/** Returns a program that lists every command, but loads only the one named `selectedName`. */
async function createProgram(selectedName: string | undefined): Promise<Command> {
  const program = new Command('fleetgate').description(manifest.description).version(manifest.version).exitOverride();
  for (const [name, summary, loadCommand] of COMMANDS) {
    const command = program.command(name).description(summary);
    if (name !== selectedName) continue;
    (await loadCommand()).defineCommand(command);
    const usage = `; the usage is fleetgate ${name} ${command.usage()}, and --help lists the options`;
    command.configureOutput({
      outputError: (text, write) => write(text.replace(/^error: unknown option.*(?=\n$)/, (line) => line + usage)),
    });
  }
  program
    .command('version')
    .description('print the version')
    .action(() => printLines([manifest.version]));
  return program;
}
