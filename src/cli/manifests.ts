import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Option, type Command } from 'commander';
import { loadSetup } from '../config/setup.ts';
import { getErrorMessage, UserError } from '../core/errors.ts';
import { generateChartValues } from '../commands/install/chart-values.ts';
import {
  generateKustomizeFiles,
  generateManifests,
  MANIFEST_PARTS,
  toYaml,
  type ManifestPart,
} from '../commands/install/manifests.ts';
import { INSTALLATION_NAME } from '../commands/install/objects.ts';
import { requiresClusterWideSecrets } from '../commands/install/rbac.ts';
import { createConfigOption, parseNamespaceName, type ConfigFlag } from './flags.ts';

interface ManifestsFlags extends ConfigFlag {
  readonly namespace: string;
  readonly only: readonly ManifestPart[];
  readonly update?: string;
  readonly helmValues?: boolean;
}

export function defineCommand(command: Command): void {
  command
    .addOption(createConfigOption())
    .option('-n, --namespace <name>', 'namespace that fleetgate runs in', parseNamespaceName, INSTALLATION_NAME)
    .addOption(
      new Option('--only <parts...>', 'parts to print').choices(MANIFEST_PARTS).default(['rbac', 'roles', 'webhooks']),
    )
    .addOption(new Option('--update <dir>', 'rewrite the generated files in a copy of deploy/').conflicts('only'))
    .addOption(
      new Option('--helm-values', 'print values for the chart: the config and its dependencies').conflicts([
        'namespace',
        'only',
        'update',
      ]),
    )
    .action(runManifests);
}

async function runManifests(flags: ManifestsFlags): Promise<void> {
  const setup = await loadSetup(flags.config);
  if (requiresClusterWideSecrets(setup.packs))
    console.error('fleetgate: a rule validates or reads Secrets; no cluster-wide read of Secrets is granted');
  if (flags.update !== undefined) {
    updateGeneratedFiles(flags.update, generateKustomizeFiles(setup, flags.namespace));
  } else if (flags.helmValues) {
    const readModule = (module: string): Buffer => readFileSync(resolve(dirname(flags.config ?? ''), module));
    const modules = new Map(setup.config.modules?.map((module) => [module, readModule(module)]));
    process.stdout.write(generateChartValues({ ...setup, modules }, await loadSetup(undefined)));
  } else {
    const parts = generateManifests(setup, flags.namespace);
    process.stdout.write(
      toYaml(MANIFEST_PARTS.filter((part) => flags.only.includes(part)).flatMap((part) => parts[part])),
    );
  }
}

function updateGeneratedFiles(directory: string, files: ReadonlyMap<string, string>): void {
  const missingFile = [...files.keys()].find((file) => !existsSync(join(directory, file)));
  if (missingFile !== undefined) throw new UserError(`${directory} is not a copy of deploy/: it has no ${missingFile}`);
  try {
    for (const [file, text] of files) writeFileSync(join(directory, file), text);
  } catch (error) {
    throw new UserError(`cannot update ${directory}: ${getErrorMessage(error)}`);
  }
}
