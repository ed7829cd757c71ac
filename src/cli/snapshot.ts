import type { Command } from 'commander';
import type { KubeconfigOptions } from '../cluster/kubeconfig.ts';
import { loadSetup } from '../config/setup.ts';
import { getResourceName } from '../core/kind.ts';
import { listRequiredResources } from '../core/pack.ts';
import { formatCount } from '../core/text.ts';
import { HUB_RESOURCES } from '../commands/plan/objects.ts';
import { SavedAnnotations } from '../commands/snapshot/annotations.ts';
import { collectSnapshotContent } from '../commands/snapshot/collect.ts';
import { requireReplaceableDirectory, writeSnapshot } from '../commands/snapshot/directory.ts';
import { CLUSTER } from '../kinds/ocm.ts';
import { connectToCluster } from './connect.ts';
import { createConfigOption, type ConfigFlag } from './flags.ts';
import { collectGarbageEarly } from './garbage-collection.ts';
import { printNote } from './print.ts';

export function defineCommand(command: Command): void {
  command
    .argument('<dir>', 'a new or empty directory, or an existing snapshot')
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, ~/.kube/config, then the service account of the pod')
    .option('--context <name>', 'default: the current context')
    .addOption(createConfigOption())
    .action(runSnapshot);
}

async function runSnapshot(directory: string, flags: ConfigFlag & KubeconfigOptions): Promise<void> {
  collectGarbageEarly();
  const { packs, config } = await loadSetup(flags.config);
  requireReplaceableDirectory(directory);
  const annotations = new SavedAnnotations(config.snapshot?.annotations);
  const { files, objectCount, withheld } = await collectSnapshotContent(
    await connectToCluster(flags),
    listRequiredResources(packs),
    HUB_RESOURCES,
    annotations,
  );
  writeSnapshot(directory, files);
  for (const name of withheld) {
    const remediation =
      name === getResourceName(CLUSTER) ? '; to save an annotation, list it under snapshot.annotations' : '';
    printNote(`a rule needs values of ${name} that were not saved, so it will be skipped with --state${remediation}`);
  }
  printNote(`saved ${formatCount(objectCount, 'object')} and the cluster's schemas in ${directory}`);
}
