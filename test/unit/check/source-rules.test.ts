import { describe, expect, test } from 'vitest';
import { loadSetup } from '../../../src/config/setup.ts';
import { listRuleCommands } from '../../../src/core/targets.ts';
import { runCli } from '../../support/cli.ts';
import { createAwsMachineSet, runCheck, toYaml } from './support.ts';

const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\n';
const DUPLICATE_KEY = `${CONFIG_MAP}data:\n  a: x\n  a: y\n`;
const MALFORMED_SET = `${toYaml(createAwsMachineSet())}status: [\n`;
const createGenerator = (...paths: string[]) => ({
  apiVersion: 'policy.open-cluster-management.io/v1',
  kind: 'PolicyGenerator',
  metadata: { name: 'generator' },
  policyDefaults: { namespace: 'policies' },
  policies: [{ name: 'web', manifests: paths.map((path) => ({ path })) }],
});
const GENERATOR_FILES = { 'kustomization.yaml': { generators: ['generator.yaml'] }, 'empty.yaml': '' };

/** `strictSeverity` is the severity in the mode `deny`. */
const CASES = [
  {
    rule: 'check/api-version-and-kind',
    files: { 'set.yaml': { ...createAwsMachineSet(), kind: 'Machineset' } },
    defaultSeverity: 'deny',
    strictSeverity: 'deny',
  },
  {
    rule: 'check/syntax',
    files: { 'map.yaml': `${CONFIG_MAP}data: [\n` },
    defaultSeverity: 'warn',
    strictSeverity: 'warn',
  },
  {
    rule: 'check/duplicate-key',
    files: { 'map.yaml': DUPLICATE_KEY },
    defaultSeverity: 'warn',
    strictSeverity: 'deny',
  },
  {
    rule: 'check/duplicate-object',
    files: { 'a.yaml': CONFIG_MAP, 'b.yaml': CONFIG_MAP, 'kustomization.yaml': { resources: ['a.yaml', 'b.yaml'] } },
    defaultSeverity: 'warn',
    strictSeverity: 'deny',
  },
  {
    rule: 'check/kustomization-paths',
    files: { 'kustomization.yaml': { resources: ['absent.yaml'] } },
    defaultSeverity: 'warn',
    strictSeverity: 'deny',
  },
  {
    rule: 'check/generator-paths',
    files: { ...GENERATOR_FILES, 'generator.yaml': createGenerator('empty.yaml') },
    defaultSeverity: 'deny',
    strictSeverity: 'deny',
  },
];

const moveFiles = (directory: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${directory}/${name}`, content]));

async function checkWithConfig(config: object, files: object, oldFiles?: object) {
  const result = await runCheck(
    { 'config.yaml': config, ...moveFiles('new', files), ...moveFiles('old', oldFiles ?? {}) },
    ['new', '--config=config.yaml', ...(oldFiles ? ['--old=old'] : [])],
  );
  const findings = result.findings.filter(({ rule }) => rule.startsWith('check/'));
  return { ...result, findings, severities: findings.map(({ severity }) => severity) };
}

describe.each(CASES)('$rule', ({ rule, files, defaultSeverity, strictSeverity }) => {
  test.each([
    { name: 'the default mode', config: {}, expected: [defaultSeverity] },
    { name: 'the mode deny', config: { rules: { [rule]: 'deny' } }, expected: [strictSeverity] },
    { name: 'the mode warn', config: { rules: { [rule]: 'warn' } }, expected: ['warn'] },
    { name: 'the mode off', config: { rules: { [rule]: 'off' } }, expected: [] },
    { name: 'a prefix', config: { rules: { 'check/*': 'off' } }, expected: [] },
    { name: 'the mode of its pack', config: { packs: { check: { mode: 'warn' } } }, expected: ['warn'] },
    { name: 'an exemption', config: { exemptions: [{ rules: [rule], kinds: ['*'] }] }, expected: [] },
  ])('applies $name', async ({ config, expected }) => {
    const { status, findings } = await checkWithConfig(config, files);
    expect(findings).toMatchObject(expected.map((severity) => ({ rule, severity })));
    expect(status).toBe(Number(expected.includes('deny')));
  });

  test('does not deny a violation that --old has', async () => {
    const { status, severities } = await checkWithConfig({ rules: { [rule]: 'deny' } }, files, files);
    expect([status, severities]).toEqual([0, ['warn']]);
  });
});

test('an exemption matches the kind, namespace and name of an object that no other rule covers', async () => {
  const exemptions = [{ kinds: ['ConfigMap'], namespaces: ['shop'], names: ['settings'] }];
  const files = { 'a.yaml': DUPLICATE_KEY, 'b.yaml': DUPLICATE_KEY.replace('settings', 'other') };
  expect((await checkWithConfig({ exemptions }, files)).findings).toMatchObject([{ file: 'new/b.yaml' }]);
});

test('denies only the duplicate key that --old does not have', async () => {
  const config = { rules: { 'check/duplicate-key': 'deny' } };
  const { findings } = await checkWithConfig(
    config,
    { 'a.yaml': `${DUPLICATE_KEY}  b: x\n  b: y\n` },
    { 'a.yaml': DUPLICATE_KEY },
  );
  expect(findings).toMatchObject([
    { field: 'data.a', severity: 'warn', message: expect.stringContaining('--old has this violation too') },
    { field: 'data.b', severity: 'deny' },
  ]);
});

test("matches a generator's manifests to those in --old by path", async () => {
  const createFiles = (...paths: string[]) => ({
    ...GENERATOR_FILES,
    'map.yaml': CONFIG_MAP,
    'generator.yaml': createGenerator(...paths),
  });
  const { severities } = await checkWithConfig({}, createFiles('map.yaml', 'empty.yaml'), createFiles('empty.yaml'));
  expect(severities).toEqual(['warn']);
});

test('omits a finding about an apiVersion that has a placeholder, but not a duplicate key that has one', async () => {
  const text = toYaml({ ...createAwsMachineSet(), apiVersion: 'machine.openshift.io/${VERSION}' });
  const { findings } = await checkWithConfig({}, { 'set.yaml': `${text}  replicas: \${COUNT}\n` });
  expect(findings).toMatchObject([{ rule: 'check/duplicate-key', field: 'spec.replicas' }]);
});

test.each([{ rules: { 'check/syntax': 'off' } }, { mode: 'audit' }, { packs: { check: { enabled: false } } }])(
  'a covered document that cannot be parsed exits with 2 under %j',
  async (config) => {
    expect((await checkWithConfig(config, { 'set.yaml': MALFORMED_SET })).status).toBe(2);
  },
);

test('the rules are listed, and run only in check', async () => {
  const { stdout } = await runCli(['rules', 'check', '-o', 'json']);
  expect(JSON.parse(stdout)).toMatchObject(CASES.map(({ rule }) => ({ id: rule, judgesEmbedded: false })));
  const { rules } = (await loadSetup(undefined)).packs.find(({ name }) => name === 'check')!;
  expect(rules.map(listRuleCommands)).toEqual(CASES.map(() => ['check']));
});
