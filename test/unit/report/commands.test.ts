import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { REFERENCE_FILE, generateRuleReference } from '../../../scripts/rule-reference.ts';
import { loadSetup } from '../../../src/config/setup.ts';
import { describeExample } from '../../../src/report/explanation.ts';
import { testRule } from '../../../src/testing.ts';
import { createColors } from '../../../src/core/colors.ts';
import { runCli } from '../../support/cli.ts';
import { createTempDirectory } from '../../support/processes.ts';

const HOOKS = 'machine-api/unique-hook-names';
const rules = (await loadSetup(undefined)).packs.flatMap((pack) => pack.rules);
const config = join(createTempDirectory(), 'config.yaml');
writeFileSync(
  config,
  JSON.stringify({
    packs: { ocm: { enabled: false } },
    rules: { [HOOKS]: 'audit' },
    customRules: [{ id: 'acme/zones', message: 'use \u001b[2Jour zones', subject: 'machine-spec', schema: {} }],
  }),
);

test('docs/rules.md matches the rules', async () => {
  expect(readFileSync(REFERENCE_FILE, 'utf8'), 'docs/rules.md has drifted: run `npm run docs`').toBe(
    await generateRuleReference(),
  );
});

describe('fleetgate rules', () => {
  test('lists every rule', async () => {
    const { status, stdout } = await runCli(['rules']);
    const ids = stdout
      .trim()
      .split('\n')
      .map((line) => line.split(' ')[0]);
    expect({ status, ids }).toEqual({ status: 0, ids: ['RULE', ...rules.map(({ id }) => id)] });
  });

  test("lists one pack, and accepts kubectl's -o=json", async () => {
    const listed = JSON.parse((await runCli(['rules', 'hive', '-o=json'])).stdout);
    expect(new Set(listed.map(({ pack }) => pack))).toEqual(new Set(['hive']));
    expect(await runCli(['rules', 'hiv'])).toMatchObject({ status: 2, stderr: expect.stringContaining('hive') });
  });

  test("shows the config's modes, packs and rules", async () => {
    const listed = JSON.parse((await runCli(['rules', '-o', 'json', '--config', config])).stdout);
    expect(listed.find(({ id }) => id === HOOKS)).toMatchObject({ mode: 'audit', defaultMode: 'deny' });
    const packs = listed.map(({ pack }) => pack);
    expect([packs.includes('ocm'), packs.at(-1)]).toEqual([false, 'acme']);
  });
});

describe('fleetgate explain', () => {
  test('shows the reason, the real finding and the fix', async () => {
    const { status, stdout } = await runCli(['explain', HOOKS, '--config', config]);
    expect(status).toBe(0);
    expect(stdout).toContain('2042906');
    expect(stdout).toContain('audit (default: deny)');
    expect(stdout).toMatch(/error: \S+preDrain\[1\]\.name: Duplicate value: "drain1"/);
    expect(stdout).toMatch(/Fix:[^]*- +- name: drain1\n +\+ +- name: drain2/);
  });

  test.each(rules.filter(({ subject, reportsLimits }) => !subject.inSourceText && !reportsLimits))(
    'has a fix or an edit to show for $id',
    async (rule) => {
      const outcome = await testRule(rule, rule.examples!.failing);
      const lines = [...describeExample(rule.examples!, outcome, createColors(false))];
      expect(lines.join('\n')).toMatch(/^(Fix|fleetgate changes it):\n[^]*^ {2}[-+] /m);
      expect(lines.join('\n').length).toBeLessThan(10_000);
    },
  );

  test.each([`[${HOOKS}]`, 'check/duplicate-key', 'fleetgate/limits'])('knows %s', async (id) => {
    const { status, stdout } = await runCli(['explain', id]);
    expect([status, stdout.split('\n')[0]]).toEqual([0, id.replace(/[[\]]/g, '')]);
  });

  test('explains a custom rule that has no examples', async () => {
    const { status, stdout } = await runCli(['explain', 'acme/zones', '--config', config]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^acme\/zones\nuse \\u001b\[2Jour zones\n[^]*Kinds: +Machine, MachineSet/);
  });

  test.each([
    ['machine-api/uniqe-hook-name', `did you mean "${HOOKS}"?`],
    ['unique-hook-names', `did you mean "${HOOKS}"?`],
    ['machine-api/qqqqqq', 'fleetgate rules lists them'],
    ['ocm/anything', 'the config disables pack "ocm"'],
  ])('prints a hint for %s', async (id, hint) => {
    const result = await runCli(['explain', id, '--config', config]);
    expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(hint) });
  });
});

test('fleetgate version is --version', async () => {
  expect(await runCli(['version'])).toEqual(await runCli(['--version']));
});

test("a flag of kubectl's that a command lacks gets the command's usage", async () => {
  const { status, stderr } = await runCli(['check', '-f', 'a.yaml']);
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringContaining('fleetgate check [options] <path...>'),
  });
});
