import type { Command } from 'commander';
import type { KubeClient } from '../cluster/client.ts';
import { Discovery } from '../cluster/discovery.ts';
import { listRequiredResources, type Pack } from '../core/pack.ts';
import { SCHEMA_RULE } from '../core/schemas.ts';
import type { ClusterState } from '../core/state.ts';
import { Engine } from '../engine/engine.ts';
import type { ClusterDefinitions } from '../schema/openapi/known-schemas.ts';
import { createStateDefinitions, LiveDefinitions } from '../cluster/schemas/sources.ts';
import { FileCheck } from '../commands/check/check-files.ts';
import { KindRecognizer } from '../render/kind-recognizer.ts';
import { addFileOptions, loadFileInputs, type FileFlags } from './file-flags.ts';
import { addReportOptions, reportScanResult, type ReportFlags } from './report.ts';
import type { StateFlags } from './serve-state.ts';
import { openStateFiles } from './state-files.ts';

export function defineCommand(command: Command): void {
  addFileOptions(addReportOptions(command), 'so that the files are validated as updates')
    .argument('<path...>', 'files, directories, or - for standard input')
    .action(runCheck);
}

async function runCheck(paths: string[], flags: FileFlags & ReportFlags): Promise<void> {
  const { setup, files, unreadable, client, ...readOptions } = await loadFileInputs(paths, flags);
  const { packs, enforcement } = setup;
  const engine = new Engine(packs, enforcement);
  const usesSchemas = engine.isRuleEnabled(SCHEMA_RULE);
  const texts = usesSchemas ? files.sources.map(({ text }) => text) : [];
  const { state, definitions } = await loadClusterInputs(flags, packs, texts, client);
  const fileCheck = new FileCheck(files, {
    ...readOptions,
    engine,
    kinds: new KindRecognizer(engine.listFileKinds()),
    state,
    schemas: usesSchemas ? { cluster: definitions } : undefined,
  });
  await reportScanResult(await fileCheck.run(unreadable), flags, packs);
}

interface ClusterInputs {
  readonly state?: ClusterState;
  readonly definitions?: ClusterDefinitions;
}

/**
 * Loads the cluster state and schemas from `client`, or else from `--state`.
 * @param texts The contents of the checked files. From a live cluster, only the schemas of the kinds in them are read.
 */
async function loadClusterInputs(
  flags: StateFlags,
  packs: readonly Pack[],
  texts: readonly string[],
  client?: KubeClient,
): Promise<ClusterInputs> {
  if (client) {
    const { listState } = await import('../cluster/listed-state.ts');
    const discovery = await Discovery.create(client);
    const liveDefinitions = new LiveDefinitions(client, discovery);
    const [state] = await Promise.all([
      listState(client, listRequiredResources(packs), discovery),
      liveDefinitions.prefetchSchemas(texts),
    ]);
    return { state, definitions: liveDefinitions.find };
  }
  if (!flags.state) return {};
  const { state, objects, readGroupSchemas } = await openStateFiles(flags.state);
  return { state, definitions: createStateDefinitions(objects, readGroupSchemas) };
}
