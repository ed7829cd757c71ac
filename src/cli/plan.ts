import { Option, type Command } from 'commander';
import type { KubeClient } from '../cluster/client.ts';
import { UserError } from '../core/errors.ts';
import { Engine } from '../engine/engine.ts';
import { FileCheck } from '../commands/check/check-files.ts';
import { FORMATS } from '../commands/plan/formats.ts';
import { createFileHubSource, type HubSource } from '../commands/plan/hub-source.ts';
import { HUB_RESOURCES } from '../commands/plan/objects.ts';
import { getMaxLossError, createPlan } from '../commands/plan/plan.ts';
import { PLANNED_KINDS, readFiles } from '../commands/plan/read-files.ts';
import { findViolations } from '../commands/plan/violations.ts';
import { KindRecognizer } from '../render/kind-recognizer.ts';
import { addFileOptions, loadFileInputs, type FileFlags } from './file-flags.ts';
import { createIntegerParser } from './flags.ts';
import { printNote, printLines } from './print.ts';
import { openStateFiles } from './state-files.ts';

interface PlanFlags extends FileFlags {
  readonly output: keyof typeof FORMATS;
  readonly all?: boolean;
  readonly cluster?: string;
  readonly maxLoss?: number;
}

export function defineCommand(command: Command): void {
  addFileOptions(command, 'so that objects removed from the files are planned as deletions')
    .argument('[path...]', 'files, directories, or - for standard input')
    .addOption(new Option('-o, --output <format>', 'output format').choices(Object.keys(FORMATS)).default('text'))
    .option('--all', 'also list unchanged placements')
    .option('--cluster <name>', 'explain why each placement selects or excludes this cluster')
    .option(
      '--max-loss <count>',
      'exit with 1 if more than this number of clusters may lose a resource',
      createIntegerParser(0, 1e9),
    )
    .action(runPlan);
}

async function runPlan(paths: string[], flags: PlanFlags): Promise<void> {
  if (paths.length === 0 && !flags.old && !flags.state && flags.kubeconfig === undefined)
    throw new UserError('specify the files to apply, or a hub with --state or --kubeconfig');
  // A change may delete every file.
  const { setup, files, oldFiles, unreadable, client, ...options } = await loadFileInputs(
    paths,
    flags,
    paths.length === 0 || !!flags.old,
  );
  if (unreadable.failures.length > 0) throw new UserError(unreadable.failures.join('; '));
  const engine = new Engine(setup.packs, setup.enforcement);
  const checkOptions = { ...options, engine, kinds: new KindRecognizer(PLANNED_KINDS), state: undefined, oldFiles };
  const result = await createPlan({
    hub: await openHub(flags, client),
    ...readFiles(files, oldFiles, options),
    faults: await findViolations(files, oldFiles, (changedFiles) => new FileCheck(changedFiles, checkOptions).run()),
    all: flags.all,
    cluster: flags.cluster,
  });
  await printLines(FORMATS[flags.output](result));
  const failure = flags.maxLoss === undefined ? undefined : getMaxLossError(result, flags.maxLoss);
  if (failure === undefined) return;
  printNote(failure);
  process.exitCode = 1;
}

async function openHub({ state }: PlanFlags, client?: KubeClient): Promise<HubSource | undefined> {
  if (client) return (await import('../commands/plan/read-hub.ts')).readHub(client);
  if (!state) return undefined;
  const files = await openStateFiles(state);
  if (files.snapshot === undefined) return createFileHubSource(files.objects);
  return createFileHubSource(files.objects, { objects: files.listAllObjects(HUB_RESOURCES), state: files.state });
}
