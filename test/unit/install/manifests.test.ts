import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { listFiles } from '../../support/list-files.ts';
import { runCli } from '../../support/cli.ts';
import { DEPLOY_DIRECTORY } from '../../support/installation.ts';
import { runProgram, createTempDirectory } from '../../support/processes.ts';

const readFiles = (directory) =>
  Object.fromEntries(listFiles(directory).map((file) => [file, readFileSync(join(directory, file), 'utf8')]));

function copyDeployDirectory() {
  const directory = createTempDirectory();
  cpSync(DEPLOY_DIRECTORY, directory, { recursive: true });
  return directory;
}

function writeConfigFile(config) {
  const file = join(createTempDirectory(), 'config.yaml');
  writeFileSync(file, JSON.stringify(config));
  return file;
}

const runManifestsCommand = async (...flags) => loadAll((await runCli(['manifests', ...flags])).stdout) as any[];

describe('deploy/', () => {
  it('equals what `npm run deploy` writes', async () => {
    const copy = copyDeployDirectory();
    const result = await runProgram(process.execPath, ['scripts/generate-deploy.ts', copy]);
    expect(result.status, result.stderr).toBe(0);
    expect(readFiles(DEPLOY_DIRECTORY)).toEqual(readFiles(copy));
  });

  it('contains what `fleetgate manifests` prints', async () => {
    const files = readFiles(DEPLOY_DIRECTORY);
    const shipped = ['base/rbac.yaml', 'components/kubefed-secrets/rbac.yaml', 'base/webhooks.yaml'];
    expect(shipped.flatMap((file) => loadAll(files[file]))).toEqual(await runManifestsCommand());
  });
});

describe('fleetgate manifests', () => {
  it("applies the config's pack settings, and registers the kinds of a disabled rule", async () => {
    const config = writeConfigFile({
      packs: {
        ...Object.fromEntries(['ocm', 'policy', 'addon', 'app', 'hive'].map((name) => [name, { enabled: false }])),
        kubefed: { failurePolicy: 'Ignore' },
      },
      rules: { 'acme/owner': 'off' },
      customRules: [
        { id: 'acme/owner', message: 'm', schema: {}, kinds: [{ apiVersion: 'v1', kind: 'Pod', plural: 'pods' }] },
      ],
    });
    const objects = await runManifestsCommand('--config', config, '-n', 'gate');
    const { webhooks } = objects.find(({ kind }) => kind === 'ValidatingWebhookConfiguration');
    for (const entry of webhooks)
      expect(entry).toMatchObject({ failurePolicy: 'Ignore', clientConfig: { service: { namespace: 'gate' } } });
    expect(webhooks[0].rules[0]).toMatchObject({ apiGroups: [''], resources: ['pods'] });
    expect(JSON.stringify(objects)).not.toMatch(/open-cluster-management|subjectaccessreviews/);
  });

  it('updates a copy of deploy/ with the configured KubeFed namespace', async () => {
    const copy = copyDeployDirectory();
    await runCli([
      'manifests',
      '--config',
      writeConfigFile({ packs: { kubefed: { namespace: 'fed', failurePolicy: 'Fail' } } }),
      '--update',
      copy,
    ]);
    const files = readFiles(copy);
    expect(loadAll(files['components/kubefed-secrets/rbac.yaml'])).toMatchObject([
      { kind: 'Role', metadata: { namespace: 'fed' }, rules: [{ resources: ['secrets'], verbs: ['list', 'watch'] }] },
      { kind: 'RoleBinding', metadata: { namespace: 'fed' } },
    ]);
    expect(files['base/webhooks.yaml']).toContain('system:serviceaccount:fed:');
  });

  it('warns when it does not grant a rule cluster-wide access to Secrets', async () => {
    const kinds = [{ apiVersion: 'v1', kind: 'Secret', plural: 'secrets' }];
    const config = writeConfigFile({ customRules: [{ id: 'acme/s', message: 'm', schema: {}, kinds }] });
    expect((await runCli(['manifests', '--config', config])).stderr).toContain('no cluster-wide read of Secrets');
    expect((await runCli(['manifests'])).stderr).toBe('');
  });

  it.each([
    [['-n', 'Not_One'], 'lower-case'],
    [['--only', 'webhook'], 'webhooks'],
    [['--update', createTempDirectory()], 'is not a copy of deploy/'],
    [['--helm-values', '-n', 'x'], 'cannot be used with'],
  ])('rejects %j with a one-line error', async (flags, expectedMessage) => {
    const { status, stdout, stderr } = await runCli(['manifests', ...flags]);
    expect({ status, stdout, lines: stderr.trim().split('\n') }).toEqual({
      status: 2,
      stdout: '',
      lines: [expect.stringContaining(expectedMessage)],
    });
  });
});
