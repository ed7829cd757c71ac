import fs, { mkdirSync, symlinkSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { readSources } from '../../../src/workspace/files.ts';
import { Workspace } from '../../../src/workspace/workspace.ts';
import { runCli } from '../../support/cli.ts';
import { runCheck, createFixtureDirectory, findLastPosition, createAwsMachineSet, toYaml } from './support.ts';

// Tests may run as root, which bypasses file permissions, so EACCES is simulated.
beforeAll(() => {
  const { readdirSync } = fs;
  const spy = vi.spyOn(fs, 'readdirSync').mockImplementation((path: any, options: any) => {
    if (path.endsWith('locked')) throw Object.assign(new Error('EACCES'), { errno: -13 });
    return readdirSync(path, options);
  });
  syncBuiltinESMExports();
  return () => {
    spy.mockRestore();
    syncBuiltinESMExports();
  };
});

const TEXT = toYaml(createAwsMachineSet());
const INVALID_YAML = 'a: b\n  c: d\n';
const CONFIG_MAP = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';

test('an unparsable document is an error, a warning or ignored, depending on its inferred type', async () => {
  const failures = {
    'covered.yaml': TEXT + INVALID_YAML,
    'indented-kind.yaml': TEXT.replace('\nkind', '\n kind'),
    'list.yaml': toYaml({ apiVersion: 'v1', kind: 'List', items: [createAwsMachineSet()] }) + INVALID_YAML,
    'minified.json': JSON.stringify({ a: { kind: 'A' }, ...createAwsMachineSet() }).slice(0, -1),
    'pretty.json': JSON.stringify(createAwsMachineSet(), null, 2).replace('{', '{ // a'),
    'template.yaml':
      toYaml({ apiVersion: 'template.openshift.io/v1', kind: 'Template', objects: [createAwsMachineSet()] }) +
      INVALID_YAML,
    'utf16.yaml': Buffer.from(TEXT, 'utf16le'),
  };
  const warnings = {
    'other.yaml': CONFIG_MAP + INVALID_YAML,
    'reference.yaml': `apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nspec:\n  ref:\n    apiVersion: machine.openshift.io/v1beta1\n    kind: MachineSet\n${INVALID_YAML}`,
  };
  const ignored = {
    '.travis.yml': 'script:\n  - [[ -d build ]] || mkdir build\n',
    'Chart.yaml': `apiVersion: v2\n${INVALID_YAML}`,
    'README.md': `# Sets\n\n\`\`\`yaml\n${TEXT}\`\`\`\n`,
    'playbook.yaml': toYaml([{ name: 'a', k8s: { definition: createAwsMachineSet() } }]) + INVALID_YAML,
    'tasks.json': '{\n  // a\n  "tasks": [\n    {\n      "kind": "build"\n    }\n  ]\n}\n',
  };
  const files = { ...failures, ...warnings, ...ignored };
  const { status, summary, findings } = await runCheck(files, Object.keys(files));
  expect(summary.failures.map(({ file }: any) => file)).toEqual(Object.keys(failures));
  expect(findings).toMatchObject(
    Object.keys(warnings).map((file) => ({ file, rule: 'check/syntax', severity: 'warn' })),
  );
  expect({ status, checked: summary.checked }).toEqual({ status: 2, checked: 0 });
  expect((await runCheck({ ...warnings, ...ignored })).status).toBe(0);
});

describe('standard input', () => {
  test.each([
    'Error: chart not found\n',
    'error: accumulating resources: open x: no such file\n',
    'bash: kustomize: command not found',
    'No resources found',
    `${TEXT}---\nError: timed out\n`,
    '{"apiVersion": "v1", "kind": "Status", "status": "Failure"}',
  ])('%j fails the run', async (text) => {
    const { status, stderr } = await runCheck({}, ['-'], text);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('<stdin>:') });
  });

  test.each(['---\n# Source: a.yaml\n', CONFIG_MAP, 'apiVersion: v1\nkind: List\nitems: []\n'])(
    '%j does not fail the run',
    async (text) => {
      expect((await runCheck({}, ['-'], text)).status).toBe(0);
    },
  );
});

test('a directory that cannot be listed is a failure, unless it is excluded', async () => {
  const directory = createFixtureDirectory({ 'a.yaml': TEXT });
  mkdirSync(join(directory, 'locked'));
  expect((await readSources(new Workspace(), [directory])).failures).toEqual([
    `cannot read ${directory}/locked: permission denied`,
  ]);
  expect((await readSources(new Workspace(), [directory], (path) => path.endsWith('locked'))).failures).toEqual([]);
});

test.each([
  ['prod.yaml', 2, 'cannot read prod.yaml: no such file'],
  ['prod', 0, 'these symbolic links are broken'],
  ['notes.txt', 0, ', 0 skipped'],
])('a broken symbolic link named %s exits with status %i', async (name, expected, expectedOutput) => {
  const cwd = createFixtureDirectory({ 'a.yaml': TEXT });
  symlinkSync('gone', join(cwd, name));
  const { status, stdout, stderr } = await runCli(['check', '.'], { cwd });
  expect([status, stdout + stderr]).toEqual([expected, expect.stringContaining(expectedOutput)]);
});

test('warns about a duplicate key in a manifest, unless it overrides a merge key', async () => {
  const duplicated = TEXT.replace('  replicas: 2\n', '  replicas: 2\n  "replicas": 3\n');
  const { status, findings, locations } = await runCheck({
    'a.yaml': duplicated,
    'b.yaml': `${CONFIG_MAP}data: {a: b, a: c}\n`,
    'merge.yaml': `${CONFIG_MAP}x: &x {a: b}\ndata: {<<: *x, a: c}\n`,
    'values.yaml': 'kind: a\nkind: b\n',
  });
  expect(findings).toMatchObject([
    { rule: 'check/duplicate-key', field: 'spec.replicas', message: expect.stringContaining('on line 7 is lost') },
    { rule: 'check/duplicate-key', field: 'data.a', kind: 'ConfigMap' },
  ]);
  expect([status, locations[0]]).toEqual([0, `a.yaml:${findLastPosition(duplicated, '"replicas"')}`]);
});

test('applies the configured mode to the findings of check/ rules', async () => {
  const files = { 'a.yaml': { ...createAwsMachineSet(), kind: 'Machineset' }, config: { mode: 'warn' } };
  const { status, findings } = await runCheck(files, ['.', '--config=config']);
  expect([status, findings]).toMatchObject([0, [{ field: 'kind', severity: 'warn', wouldRefuse: true }]]);
});

test('escapes CI runner commands in file names on stderr', async () => {
  const { stderr } = await runCheck({ 'state/##[error]a.yaml': INVALID_YAML, 'a.yaml': TEXT }, [
    'a.yaml',
    '--state=state',
  ]);
  expect(stderr).toContain('#\\u0023[error]a.yaml');
});
