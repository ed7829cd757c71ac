import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { runCli } from '../../support/cli.ts';
import { createTempDirectory } from '../../support/processes.ts';

export const HOOK_NAMES_RULE = 'machine-api/unique-hook-names';
export const SECOND_HOOK_FIELD = 'spec.template.spec.lifecycleHooks.preDrain[1].name';

/** Returns a MachineSet that is valid unless `secondHook` is `drain`, which duplicates the first hook's name. */
export function createAwsMachineSet(secondHook = 'backup', name = 'workers'): any {
  const labels = { 'machine.openshift.io/cluster-api-cluster': 'prod', pool: name };
  return {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'MachineSet',
    metadata: { name, namespace: 'openshift-machine-api' },
    spec: {
      replicas: 2,
      selector: { matchLabels: { ...labels } },
      template: {
        metadata: { labels },
        spec: {
          lifecycleHooks: {
            preDrain: [
              { name: 'drain', owner: 'storage' },
              { name: secondHook, owner: 'network' },
            ],
          },
          providerSpec: {
            value: {
              apiVersion: 'machine.openshift.io/v1beta1',
              kind: 'AWSMachineProviderConfig',
              ami: { id: 'ami-0123456789abcdef0' },
              instanceType: 'm6i.xlarge',
              iamInstanceProfile: { id: 'prod-worker' },
              placement: { region: 'eu-west-1' },
              securityGroups: [{ id: 'sg-0123456789abcdef0' }],
              subnet: { id: 'subnet-0123456789abcdef0' },
            },
          },
        },
      },
    },
  };
}

export const createInvalidMachineSet = (name?: string) => createAwsMachineSet('drain', name);
export const toYaml = (...objects: unknown[]) => objects.map((object) => dump(object, { noRefs: true })).join('---\n');

/** Creates a temporary directory with `files`. Content other than a string or a Buffer is serialized as YAML. */
export function createFixtureDirectory(files: Record<string, unknown>) {
  const directory = createTempDirectory();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(
      join(directory, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : toYaml(content),
    );
  }
  return directory;
}

/** Runs `check` on `files`. `locations` contains `file:line:column` for each finding. */
export async function runCheck(files: Record<string, unknown>, args = ['.'], input?: string | Buffer) {
  const result = await runCli(['check', '-o', 'json', ...args], { cwd: createFixtureDirectory(files), input });
  const { findings = [], skipped = [], summary } = result.stdout === '' ? ({} as any) : JSON.parse(result.stdout);
  const locations = findings.map(({ file, line, column }: any) => `${file}:${line}:${column}`);
  return { ...result, findings: findings as any[], skipped: skipped as any[], summary, locations };
}

/** Returns the `line:column` of the last occurrence of `substring` in `text`. */
export function findLastPosition(text: string, substring: string) {
  const lines = text.slice(0, text.lastIndexOf(substring)).split('\n');
  return `${lines.length}:${lines.at(-1)!.length + 1}`;
}
