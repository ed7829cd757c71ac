// Writes the generated files of deploy/, or of the directory in the first argument.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { loadSetup } from '../src/config/setup.ts';
import { generateChartValues } from '../src/commands/install/chart-values.ts';
import { generateKustomizeFiles } from '../src/commands/install/manifests.ts';
import { INSTALLATION_NAME } from '../src/commands/install/objects.ts';
import { embedConfigSchema } from './chart-schema.ts';

/** Files copied into the chart, which cannot read outside its own directory. */
const SHARED_WITH_CHART = [
  'components/monitoring/alerts.yaml',
  'components/monitoring/service-monitor.yaml',
  'overlays/cert-manager/certificates.yaml',
];

const deployDirectory = process.argv[2] ?? 'deploy';
const VALUES_SCHEMA = 'chart/values.schema.json';
const defaults = await loadSetup(undefined);
const files = generateKustomizeFiles(await loadSetup(join(deployDirectory, 'base/config.yaml')), INSTALLATION_NAME);
files.set('chart/generated/values.yaml', generateChartValues({ ...defaults, modules: new Map() }, defaults));
const schema = await embedConfigSchema(readFileSync(join(deployDirectory, VALUES_SCHEMA), 'utf8'));
files.set(VALUES_SCHEMA, await format(schema, { ...(await resolveConfig('package.json')), parser: 'json' }));
for (const [file, text] of files) writeFileSync(join(deployDirectory, file), text);
for (const file of SHARED_WITH_CHART)
  copyFileSync(join(deployDirectory, file), join(deployDirectory, 'chart/generated', basename(file)));
