import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import { sendHttpsRequest } from '../support/https.ts';
import { findFreePort, Program, runProgram, createTempDirectory, waitUntil } from '../support/processes.ts';

const INSTALL_TIMEOUT_MS = 600_000;
const EXAMPLES = resolve('examples/own-rules');

async function runProgramOk(command: string, args: string[], cwd?: string) {
  const result = await runProgram(command, args, { cwd });
  expect(result, `${command} ${args.join(' ')}\n${result.stdout}${result.stderr}`).toMatchObject({ status: 0 });
  return result.stdout;
}

/** Creates a project outside the checkout, and installs fleetgate in it from `source`. */
async function installInProject(source: string) {
  const project = createTempDirectory();
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  await runProgramOk('npm', ['install', '--prefer-offline', '--no-audit', source], project);
  return { project, bin: join(project, 'node_modules/.bin/fleetgate') };
}

async function startServer(bin: string, cwd: string, getFlags: (port: number) => string[] = () => []) {
  const [port, opsPort] = [await findFreePort(), await findFreePort()];
  const env = { KUBERNETES_SERVICE_HOST: undefined };
  const program = new Program(bin, ['serve', `--port=${port}`, `--ops-port=${opsPort}`, ...getFlags(port)], {
    cwd,
    env,
  });
  await program.waitUntil('readiness', async () => (await fetch(`http://127.0.0.1:${opsPort}/readyz`)).ok);
  return { program, port };
}

async function expectToServe({ project, bin }: { project: string; bin: string }) {
  const { program, port } = await startServer(bin, project);
  const options = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    ca: readFileSync(join(project, 'certs/ca.crt')),
  };
  const { text } = await sendHttpsRequest(
    `https://127.0.0.1:${port}/validate`,
    options,
    readFileSync('examples/review.json'),
  );
  expect(text).toContain('did you mean \\"Cluster\\"');
  expect((await program.kill('SIGTERM')).status).toBe(0);
}

/** The URL of a repository with a copy of the working tree, so that uncommitted changes are tested too. */
let gitUrl: string;
beforeAll(async () => {
  const repository = createTempDirectory();
  const files = await runProgramOk('git', ['ls-files', '--cached', '--others', '--exclude-standard']);
  for (const file of files.trim().split('\n').filter(existsSync)) cpSync(file, join(repository, file));
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.test'];
  for (const command of ['init --quiet', 'add .', 'commit --quiet -m Test'])
    await runProgramOk('git', [...author, ...command.split(' ')], repository);
  gitUrl = `git+file://${repository}`;
});

test(
  'installed from a git URL with --global, as pre-commit does it, it serves',
  { timeout: INSTALL_TIMEOUT_MS },
  async () => {
    const prefix = createTempDirectory();
    await runProgramOk(
      'npm',
      ['install', '--prefer-offline', '--no-audit', '--global', `--prefix=${prefix}`, gitUrl],
      prefix,
    );
    await expectToServe({ project: createTempDirectory(), bin: join(prefix, 'bin/fleetgate') });
  },
);

describe('installed from a git URL in a project', () => {
  let installed: { project: string; bin: string };
  /** The config in a copy of the examples that has no node_modules in any parent directory. */
  const config = join(createTempDirectory(), 'fleetgate.yaml');
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'default' },
    spec: {
      selector: { matchLabels: { app: 'web' } },
      template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web' }] } },
    },
  };
  const machine = {
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'Machine',
    metadata: { name: 'gpu', namespace: 'default' },
    spec: { providerSpec: { value: { kind: 'AWSMachineProviderConfig', instanceType: 'p5.48xlarge' } } },
  };

  beforeAll(async () => {
    installed = await installInProject(gitUrl);
    cpSync(EXAMPLES, join(config, '..'), { recursive: true });
  }, INSTALL_TIMEOUT_MS);

  test('it serves', () => expectToServe(installed));

  test("the documented rule's own test passes, and the API has types", async () => {
    const directory = join(installed.project, 'rules');
    cpSync(EXAMPLES, directory, { recursive: true });
    expect(await runProgramOk(process.execPath, ['--test', '--test-reporter=tap'], directory)).toContain('# pass 1');

    mkdirSync(join(installed.project, 'typed'));
    const createRuleSource = (field: string) => `import { defineRule, objectSubject } from 'fleetgate';
      import { testRule } from 'fleetgate/testing';
      const subject = objectSubject<{ lifecycleHooks?: { preDrain?: object[] } }>('spec', [], { type: 'object' });
      const rule = defineRule({ id: 'a/b', summary: 'C.', subject, check: (spec) => spec.${field}?.preDrain ? [] : [] });
      export const allowed: boolean = (await testRule(rule, { object: {} })).allowed;
      // @ts-expect-error The result is typed.
      (await testRule(rule, { object: {} })).absent;`;
    const compileRule = (field: string) => {
      writeFileSync(join(installed.project, 'typed/rule.ts'), createRuleSource(field));
      return runProgram(
        resolve('node_modules/.bin/tsc'),
        ['--noEmit', '--strict', '--module', 'nodenext', 'typed/rule.ts'],
        {
          cwd: installed.project,
        },
      );
    };
    expect(await compileRule('lifecycleHooks')).toMatchObject({ status: 0, stdout: '' });
    expect((await compileRule('lifecycleHook')).stdout).toContain("Did you mean 'lifecycleHooks'");
  });

  test('check runs both documented rules', async () => {
    const input = [deployment, machine].map((object) => JSON.stringify(object)).join('\n---\n');
    const { status, stdout } = await runProgram(
      installed.bin,
      ['check', '-', '--config', config, '--state', resolve('examples/state.yaml'), '-o', 'json'],
      { input },
    );
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings.map(({ rule }: any) => rule)).toEqual(
      expect.arrayContaining(['billing/cost-centre', 'acme/instance-types']),
    );
  });

  describeE2e('on an API server', () => {
    test('both documented rules are registered, deny only new violations, and are audited', async () => {
      const plane = await ControlPlane.start({ crds: ['machine-api'] });
      await plane.apply([deployment, machine]);
      const cluster = ['--kubeconfig', plane.kubeconfig, '--config', config];
      const { program } = await startServer(installed.bin, installed.project, (port) => [
        ...cluster,
        `--register=https://127.0.0.1:${port}`,
      ]);
      try {
        for (const [object, rule] of [
          [deployment, 'billing/cost-centre'],
          [machine, 'acme/instance-types'],
        ] as const) {
          const input = JSON.stringify({ ...object, metadata: { name: 'another', namespace: 'default' } });
          const createDryRun = () => plane.kubectl(['create', '--dry-run=server', '-f', '-'], { input });
          await waitUntil(`a denial by ${rule}`, async () => (await createDryRun()).stderr.includes(`[${rule}]`));
          expect((await createDryRun()).status).toBe(1);
          const labelResult = await plane.kubectl(['label', object.kind, object.metadata.name, 'team=a']);
          expect(labelResult).toMatchObject({ status: 0, stderr: expect.stringContaining(rule) });
          expect(await runProgram(installed.bin, ['audit', ...cluster])).toMatchObject({
            status: 1,
            stdout: expect.stringContaining(rule),
          });
        }
      } finally {
        await program.kill();
        await plane.stop();
      }
    });
  });
});
