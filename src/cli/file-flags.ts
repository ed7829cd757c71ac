// The flags of `check` and `plan` that specify the input files, their previous versions and the cluster.
import { Option, type Command } from 'commander';
import type { RenderOptions } from '../render/renderer.ts';
import { Placeholders } from '../render/unknown/placeholders.ts';
import type { KubeClient } from '../cluster/client.ts';
import { loadSetup, type Setup } from '../config/setup.ts';
import { UserError } from '../core/errors.ts';
import { createExclusionMatcher, type IsExcluded } from '../workspace/exclude.ts';
import { FileSet } from '../workspace/file-set.ts';
import { readSources, type LoadedSources } from '../workspace/files.ts';
import { formatNoFilesError } from '../workspace/objects.ts';
import { readContext } from '../workspace/work-tree.ts';
import { Workspace } from '../workspace/workspace.ts';
import { connectToCluster } from './connect.ts';
import { createConfigOption, parseNamespaceName, appendFlagValue, type ConfigFlag } from './flags.ts';
import type { StateFlags } from './serve-state.ts';

export interface FileFlags extends ConfigFlag, StateFlags {
  readonly namespace?: string;
  readonly old?: readonly string[];
  readonly exclude?: readonly string[];
}

export interface FileInputs extends Omit<RenderOptions, 'kinds'> {
  readonly setup: Setup;
  readonly files: FileSet;
  readonly oldFiles: FileSet | undefined;
  readonly unreadable: Pick<LoadedSources, 'failures' | 'brokenLinks'>;
  readonly client: KubeClient | undefined;
}

/** Adds the file flags to `command`. `oldHelpSuffix` ends the help text of `--old`. */
export function addFileOptions(command: Command, oldHelpSuffix: string): Command {
  return command
    .option('-n, --namespace <name>', 'the namespace of objects that do not specify one', parseNamespaceName)
    .option('--old <path>', `the previous versions, ${oldHelpSuffix} (repeatable)`, appendFlagValue)
    .option('--exclude <glob>', 'files or directories to skip (repeatable)', appendFlagValue)
    .addOption(
      new Option('--state <path>', 'the complete cluster state, as a snapshot, files or directories (repeatable)')
        .argParser(appendFlagValue)
        .conflicts('kubeconfig'),
    )
    .option('--kubeconfig <file>', 'read the state from a live cluster')
    .option('--context <name>', 'the context of that kubeconfig')
    .addOption(createConfigOption());
}

/**
 * Loads the config and the files in `paths`, and connects to the cluster if `--kubeconfig` is set.
 * @param mayBeEmpty Whether `paths` may contain no files.
 */
export async function loadFileInputs(paths: string[], flags: FileFlags, mayBeEmpty = false): Promise<FileInputs> {
  if ([paths, flags.old, flags.state].filter((pathList) => pathList?.includes('-')).length > 1) {
    throw new UserError('standard input can be read only once; pass - for only one argument');
  }
  const setup = await loadSetup(flags.config);
  const { check } = setup.config;
  const isExcluded = await createExclusionMatcher([...(check?.exclude ?? []), ...(flags.exclude ?? [])]);
  const workspace = new Workspace();
  const found = await readSources(workspace, paths, isExcluded);
  if (found.isEmpty && found.failures.length === 0 && !mayBeEmpty) throw new UserError(formatNoFilesError(paths));
  const old = flags.old && (await readSources(workspace, flags.old, isExcluded));
  if (old?.failures.length) throw new UserError(`--old: ${old.failures.join('; ')}`);

  // The files of --old and --state are not about to be applied, so exclude them even if they are in the work tree.
  const oldAndStatePaths = new Set(
    [...(flags.old ?? []), ...(flags.state ?? [])].map((path) => workspace.resolveDirectoryPath(path)),
  );
  const isExcludedFromContext: IsExcluded = (path, directory) =>
    oldAndStatePaths.has(path) || isExcluded(path, directory);
  if (flags.context !== undefined && flags.kubeconfig === undefined)
    throw new UserError('--context needs --kubeconfig');
  const client = flags.kubeconfig === undefined ? undefined : await connectToCluster(flags);
  const addContext = (roots: readonly string[], { sources }: LoadedSources, isSkipped: IsExcluded): FileSet =>
    new FileSet(workspace, roots, sources, readContext(workspace, sources, roots, isSkipped));
  return {
    setup,
    unreadable: found,
    client,
    placeholders: new Placeholders(check?.placeholders),
    namespace: flags.namespace ?? client?.config.namespace,
    files: addContext(paths, found, isExcludedFromContext),
    oldFiles: old && addContext(flags.old ?? [], old, isExcluded),
  };
}
