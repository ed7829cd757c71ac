import { symlinkSync, truncateSync } from 'node:fs';
import { devNull } from 'node:os';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openStateFiles } from '../../../src/cli/state-files.ts';
import { readSources } from '../../../src/workspace/files.ts';
import { Workspace } from '../../../src/workspace/workspace.ts';
import { parseDocument, parseYaml } from '../../../src/lang/yaml/parse.ts';
import { runCli } from '../../support/cli.ts';
import { readObjects } from '../../support/read-objects.ts';
import {
  runCheck,
  createInvalidMachineSet,
  createFixtureDirectory,
  HOOK_NAMES_RULE,
  findLastPosition,
  createAwsMachineSet,
  SECOND_HOOK_FIELD,
  toYaml,
} from './support.ts';

const TEXT = toYaml(createInvalidMachineSet());
const POSITION = findLastPosition(TEXT, 'drain\n');

describe('file formats', () => {
  const utf16 = Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`, 'utf16le');

  test('every encoding and line ending gives the same finding at the same location', async () => {
    const files = {
      'bom.yaml': `\ufeff${TEXT}`,
      'cr.yaml': TEXT.replaceAll('\n', '\r'),
      'crlf.YML': TEXT.replaceAll('\n', '\r\n'),
      'utf16be.yaml': Buffer.from(utf16).swap16(),
      'utf16le.yaml': utf16,
    };
    const { status, locations, findings } = await runCheck(files, ['.', '-'], utf16);
    expect(locations).toEqual([...Object.keys(files), '<stdin>'].map((file) => `${file}:${POSITION}`));
    expect(findings[0]).toMatchObject({
      rule: HOOK_NAMES_RULE,
      severity: 'deny',
      field: SECOND_HOOK_FIELD,
      name: 'workers',
    });
    expect(status).toBe(1);
  });

  test('documents, Lists and JSON are located within their files', async () => {
    const untyped = { ...createInvalidMachineSet(), apiVersion: undefined, kind: undefined };
    const files = {
      'a.yaml': `---\n# nothing\n---\n${toYaml(createAwsMachineSet())}--- # next\n${TEXT}...\n---\n`,
      'b.yaml': toYaml({ apiVersion: 'v1', kind: 'List', items: [createAwsMachineSet(), createInvalidMachineSet()] }),
      'c.json': JSON.stringify(
        { apiVersion: createInvalidMachineSet().apiVersion, kind: 'MachineSetList', items: [untyped] },
        null,
        '\t',
      ),
      'd.json': `${JSON.stringify(createAwsMachineSet())}\n${JSON.stringify(createAwsMachineSet())}${JSON.stringify(createInvalidMachineSet())}`,
    };
    const { locations, summary } = await runCheck(files);
    expect(locations).toEqual(
      Object.entries(files).map(
        ([file, text]) => `${file}:${findLastPosition(text, /json/.test(file) ? '"drain"' : 'drain\n')}`,
      ),
    );
    expect(summary).toMatchObject({ checked: 8, failures: [] });
  });

  test('locates a violation in a merged anchor, in the last duplicate key and in an under-indented flow sequence', async () => {
    const replaceHooks = (text: string) => TEXT.replace(/ {8}preDrain:\n(?: {10}.*\n)+/, text);
    const first = '{name: drain, owner: storage}';
    const files = {
      'a.yaml': `status: {x: &hook {name: drain, owner: network}}\n${replaceHooks(`        preDrain: [${first}, {<<: *hook}]\n`)}`,
      'b.yaml': replaceHooks(`        preDrain: [${first}, {name: other, name: drain, owner: network}]\n`),
      'c.yaml': replaceHooks(`        preDrain: [\n${first},\n  {name: drain, owner: network}\n]\n`),
    };
    const { locations, findings } = await runCheck(files);
    expect(locations.filter((_, index) => findings[index].rule === HOOK_NAMES_RULE)).toEqual(
      Object.entries(files).map(([file, text]) => `${file}:${findLastPosition(text, 'drain, owner: n')}`),
    );
  });

  test('a missing field is located at its parent, and an unknown one at its key', async () => {
    const text = toYaml(createAwsMachineSet())
      .replace('instanceType', 'instanceTipe')
      .replace('owner: network', 'ownr: network');
    const { findings, locations } = await runCheck({ 'a.yaml': text });
    const getFieldLocation = (field: string) =>
      locations[findings.findIndex((finding) => finding.field.endsWith(field))];
    expect(getFieldLocation('.instanceTipe')).toBe(`a.yaml:${findLastPosition(text, 'instanceTipe')}`);
    expect(getFieldLocation('.ownr')).toBe(`a.yaml:${findLastPosition(text, 'ownr')}`);
    expect(getFieldLocation('.owner')).toBe(`a.yaml:${findLastPosition(text, 'name: backup')}`);
  });

  test('a syntax error keeps its own offset after repaired lines', () => {
    const text = 'a: [\n  -,#c\n]\nb: "c"#d\ne: f: g\n';
    expect(() => parseDocument(text)).toThrow(expect.objectContaining({ offset: text.lastIndexOf(':') }));
  });

  test('masked characters do not count against the limit on repairs', () => {
    const { value } = parseYaml('- [-, a:, "\\\'"]\n'.repeat(100), { maxWorkFactor: 0 });
    expect(value).toEqual(Array.from({ length: 100 }, () => ['-', 'a:', "'"]));
  });

  test('embedded YAML follows the Go library, not the line reader of kubectl', () => {
    const text = 'a: 1\n<<: [{a: 2, b: 2}, {b: 3}]\nc: |\n  d';
    expect(parseDocument(text).value).toEqual({ a: 2, b: 2, c: 'd\n' });
    expect(parseYaml(text, {}).value).toEqual({ a: 2, b: 2, c: 'd' });
    expect(parseYaml(text, { isYamlV3: true }).value).toEqual({ a: 1, b: 2, c: 'd' });
  });

  test('__proto__ is a key like any other', () => {
    expect(JSON.stringify(parseDocument('__proto__:\n  a: 1\n').value)).toBe('{"__proto__":{"a":1}}');
  });
});

describe('unreadable input', () => {
  test('is reported with its line, while the other documents and files are checked', async () => {
    const files = { 'a.yaml': `kind: A\n---\nkind: MachineSet\n  x: 1\n---\n${TEXT}`, 'b.yaml': TEXT };
    const { status, stderr, findings } = await runCheck(files, ['.', 'absent.yaml']);
    expect(stderr).toMatch(/a\.yaml:4:\d+: /);
    expect(stderr).toContain('cannot read absent.yaml: no such file or directory');
    expect(findings.map(({ file }) => file)).toEqual(['a.yaml', 'b.yaml']);
    expect(status).toBe(2);
  });

  const levels = Array.from({ length: 30 }, (_, level) => `k${level + 1}: &a${level + 1} [*a${level}, *a${level}]\n`);
  const chain = Array.from({ length: 5 }, (_, n) => `k${n + 1}: &a${n + 1} ${'['.repeat(50)}*a${n}${']'.repeat(50)}\n`);
  test.each([
    ['an alias bomb', `k: &a0 x\n${levels.join('')}`, 'aliases expand'],
    ['a long string, aliased often', `k: &a ${'x'.repeat(1e5)}\nl: [${'*a,'.repeat(1e3)}]`, 'aliases expand'],
    ['a cycle', 'k: &a [*a]', 'refers to no anchor'],
    ['deep brackets', '['.repeat(1e5), 'more than 200 levels'],
    ['deep lists', `${'- '.repeat(1e5)}a`, 'more than 200 levels'],
    ['depth by aliases', `k: &a0 x\n${chain.join('')}`, 'more than 200 levels'],
    ['an unclosed quote', 'a: "b\nc: d\n', 'still open'],
    ['UTF-16 without a byte order mark', 'a\0:\0', 'save it as UTF-8'],
    ['a byte order mark inside a document', '\n\ufeffa: 1', 'byte order mark'],
    ['a document that kubectl drops', 'a: 1\n...\nb: 2', 'ignores content after'],
    ['a fence', '```yaml\na: 1\n```', 'Markdown fence'],
    ['a no-break space', 'a:\u00a01\nb: 2', 'U+00A0'],
    ['a comment in JSON', '{\n  // a\n  "b": 1\n}', 'such comments'],
    ['a comment before JSON', '// a\n{\n  "b": 1\n}', 'such comments'],
    ['a "?" in a flow scalar', 'a: [http://b?c]', 'quote a value that contains "?"'],
    ['a flow scalar that starts with ":"', 'a: [:80]', 'starts with ":"'],
    ['a dot in an anchor', 'a: &b.c d', 'an anchor name allows only'],
    ['a tab that starts a block scalar', 'a: |\n  \tb\n', 'must not start with a tab'],
    ['a value of another type than its tag', 'a: !!int b', 'does not match its tag'],
    ['infinity', 'a: .inf', 'put it in quotes'],
  ])('%s is rejected', (_name, text, message) => {
    expect(() => parseDocument(text)).toThrow(message);
  });

  test('a file over the limit is rejected', async () => {
    const directory = createFixtureDirectory({ 'big.yaml': '' });
    truncateSync(join(directory, 'big.yaml'), 256 * 2 ** 20 + 1);
    await expect(readObjects([directory])).rejects.toThrow('exceeds the limit of 256 MiB');
  });

  test.each([
    [{ 'notes.txt': 'a' }, ['.'], 'found no .yaml, .yml or .json file in .'],
    [{}, ['-'], 'standard input is empty'],
    [{}, ['-', '--old', '-'], 'only once'],
    [{ 'a.yaml': TEXT }, ['.', '--old', 'absent'], '--old: cannot read absent'],
    [{ 'a.yaml': TEXT }, ['.', '--context', 'a'], '--context needs --kubeconfig'],
  ])('%j with %j is an error', async (files, args, message) => {
    const { status, stderr } = await runCheck(files, args);
    expect(stderr).toContain(message);
    expect(status).toBe(2);
  });
});

test('reads a file once regardless of its path, and terminates on a symbolic link loop', async () => {
  const cwd = createFixtureDirectory({ 'sub/a.yaml': TEXT });
  symlinkSync(join(cwd, 'sub'), join(cwd, 'sub/loop'));
  const { stdout } = await runCli(['check', 'sub/a.yaml', '.', './sub/'], { cwd });
  expect(stdout).toContain('1 object checked');
});

describe('a pointer file', () => {
  const lfsPointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'a'.repeat(64)}\nsize 12345\n`;

  test.each([
    ['Git LFS', lfsPointer],
    ['Git LFS', lfsPointer.replaceAll('\n', '\r\n')],
    ['git-annex', '/annex/objects/SHA256E-s12--ab.yaml\n'],
    ['symbolic link', '../base/set.yaml'],
  ])('is an error that names %s', async (cause, content) => {
    await expect(readObjects([createFixtureDirectory({ 'a.yaml': TEXT, 'b.json': content })])).rejects.toThrow(cause);
  });

  test.each([
    ['check', 'good', 'lfs'],
    ['check', '-'],
    ['plan', 'lfs', '--old=good'],
    ['plan', 'good', '--old=lfs'],
  ])('fails %s %s', async (...args) => {
    const cwd = createFixtureDirectory({ 'good/a.yaml': createAwsMachineSet(), 'lfs/a.yaml': lfsPointer });
    const { status, stderr } = await runCli(args, { cwd, input: lfsPointer });
    expect(stderr).toContain('it is a Git LFS pointer');
    expect(status).toBe(2);
  });
});

describe('a snapshot index', () => {
  const listing = JSON.stringify({ formatVersion: 1, files: ['a.yaml', 'resources/b.yaml', 'resources/saved.json'] });
  const json = JSON.stringify(createInvalidMachineSet());

  test.each([
    ['that is empty', '', ['a.yaml', 'resources/b.yaml', 'resources/c.json', 'resources/saved.json']],
    ['that is valid', listing, ['a.yaml', 'resources/b.yaml', 'resources/c.json']],
  ])('%s hides no file that is not part of the snapshot', async (_name, index, expected) => {
    const files = { 'a.yaml': TEXT, 'resources/b.yaml': TEXT, 'resources/c.json': json, 'resources/saved.json': json };
    const directory = createFixtureDirectory({ ...files, 'fleetgate-snapshot.json': index });
    for (const paths of [[directory], Object.keys(files).map((file) => join(directory, file))]) {
      const { sources } = await readSources(new Workspace(), paths);
      expect(sources.map(({ file }) => relative(directory, file))).toEqual(expected);
    }
  });

  test('that is corrupt is an error for --state', async () => {
    const { status, stderr } = await runCheck({ 'a.yaml': TEXT, 'hub/fleetgate-snapshot.json': '' }, [
      'a.yaml',
      '--state=hub',
    ]);
    expect(stderr).toContain('restore the snapshot');
    expect(status).toBe(2);
  });
});

describe('--state', () => {
  test('accepts files and directories, and skips other YAML in directories', async () => {
    const list = { apiVersion: 'v1', kind: 'List', items: [createAwsMachineSet()] };
    const directory = createFixtureDirectory({ 'a/list.yaml': list, 'values.yaml': 'a: 1', 'z.yaml': `\ufeff${TEXT}` });
    expect(await readObjects([directory])).toEqual([createAwsMachineSet(), createInvalidMachineSet()]);
    await expect(readObjects([join(directory, 'values.yaml')])).rejects.toThrow('values.yaml:1: this is not an object');
  });

  test.each([
    ['an empty file', '\n', 'a.yaml is empty'],
    [
      'a misspelled kind',
      { ...createAwsMachineSet(), kind: 'Machineset.' },
      'a.yaml:1: the kind "Machineset." does not exist; write "MachineSet"',
    ],
    [
      'an object with no name',
      { ...createAwsMachineSet(), metadata: {} },
      'a.yaml:1: a MachineSet has no metadata.name',
    ],
  ])('rejects %s, which would be mistaken for a missing object', async (_name, content, message) => {
    await expect(openStateFiles([createFixtureDirectory({ 'a.yaml': content })])).rejects.toThrow(message);
  });

  test('accepts the null device, and other kinds with no name', async () => {
    const directory = createFixtureDirectory({
      'kustomization.yaml': { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' },
    });
    expect((await openStateFiles([devNull, directory])).objects).toHaveLength(1);
  });

  test('rejects a file that it cannot parse completely', async () => {
    await expect(
      readObjects([createFixtureDirectory({ 'a.yaml': `${TEXT}---\n{{- if .a }}\na: 1\n` })]),
    ).rejects.toThrow('template');
  });
});
