import { lstatSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { writeSnapshot } from '../../../src/commands/snapshot/directory.ts';
import { listFiles } from '../../support/list-files.ts';
import { runProgram, createTempDirectory } from '../../support/processes.ts';
import { runCheck, createInvalidMachineSet, createFixtureDirectory, createAwsMachineSet } from '../check/support.ts';

const INDEX = 'fleetgate-snapshot.json';
const NEW_FILES = new Map([['resources/new.json', 'new']]);
const createIndexText = (formatVersion: unknown, ...files: string[]) => JSON.stringify({ formatVersion, files });

function createExistingSnapshot() {
  const directory = join(createTempDirectory(), 'hub');
  writeSnapshot(directory, new Map([['resources/old.json', 'old']]));
  return directory;
}

/** Returns every entry under the parent of `directory`, with each file's text. */
function readDirectoryTree(directory: string) {
  const cwd = dirname(directory);
  const names = readdirSync(cwd, { recursive: true, encoding: 'utf8' }).sort();
  return names.map((name) => [
    name,
    statSync(join(cwd, name)).isDirectory() ? '' : readFileSync(join(cwd, name), 'utf8'),
  ]);
}

/** Writes a snapshot in a child process, after running the command `shell` and the script `prepare`. */
function writeSnapshotInChildProcess(directory: string, shell: string, prepare = '') {
  const moduleUrl = new URL('../../../src/commands/snapshot/directory.ts', import.meta.url);
  const script = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
    import { writeSnapshot } from ${JSON.stringify(moduleUrl)}; ${prepare}; syncBuiltinESMExports();
    writeSnapshot(process.argv[1], new Map([['resources/new.json', 'x'.repeat(1e7)]]));`;
  const node = [process.execPath, '--input-type=module', '-e', script, directory];
  return runProgram('sh', ['-c', `${shell}; exec "$@"`, 'sh', ...node]);
}
const createRenameHook = (statement: string) =>
  `const rename = fs.renameSync; fs.renameSync = (from, to) => { rename(from, to); if (to.endsWith('old')) ${statement}; }`;

test('replaces an existing snapshot entirely, also through a symbolic link', () => {
  const directory = createExistingSnapshot();
  const link = join(createTempDirectory(), 'link');
  symlinkSync(directory, link);
  writeSnapshot(link, NEW_FILES);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readDirectoryTree(directory).map(([name]) => name)).toEqual([
    'hub',
    `hub/${INDEX}`,
    'hub/resources',
    'hub/resources/new.json',
  ]);
});

test('accepts an empty directory, and creates missing directories', () => {
  for (const directory of [createTempDirectory(), join(createTempDirectory(), 'a', 'b')]) {
    writeSnapshot(directory, NEW_FILES);
    expect(readdirSync(directory)).toEqual([INDEX, 'resources']);
  }
});

test.each(['notes.md', '.git/', 'resources/mine.json', 'resources/mine/'])(
  'does not modify a snapshot that contains %s',
  (name) => {
    const directory = createExistingSnapshot();
    if (name.endsWith('/')) mkdirSync(join(directory, name));
    else writeFileSync(join(directory, name), 'mine');
    const before = readDirectoryTree(directory);
    expect(() => writeSnapshot(directory, NEW_FILES)).toThrow(`${name.replace(/\/$/, '')} is not part of the snapshot`);
    expect(readDirectoryTree(directory)).toEqual(before);
  },
);

test.each([
  [{ hub: 'mine' }, 'is not a directory'],
  [{ 'hub/a.yaml': 'mine' }, 'is not a snapshot'],
  [{ [`hub/${INDEX}`]: '{}' }, 'does not contain a format version'],
  [{ [`hub/${INDEX}`]: createIndexText(1, '../mine'), mine: 'mine' }, 'does not contain a format version'],
  [{ [`hub/${INDEX}`]: createIndexText(2) }, 'upgrade fleetgate'],
  [{ [INDEX]: createIndexText(1) }, 'is inside a snapshot'],
])('throws without modifying %j', (files, message) => {
  const directory = join(createFixtureDirectory(files), 'hub');
  const before = readDirectoryTree(directory);
  expect(() => writeSnapshot(directory, NEW_FILES)).toThrow(message);
  expect(readDirectoryTree(directory)).toEqual(before);
});

test('preserves the previous snapshot when the disk is full', async () => {
  const directory = createExistingSnapshot();
  const before = readDirectoryTree(directory);
  expect((await writeSnapshotInChildProcess(directory, 'ulimit -f 4000')).stderr).toContain(
    `cannot write ${directory}: file too large`,
  );
  expect(readDirectoryTree(directory)).toEqual(before);
});

test('completes when SIGINT arrives between the two renames', async () => {
  const directory = createExistingSnapshot();
  await writeSnapshotInChildProcess(directory, ':', createRenameHook("process.kill(process.pid, 'SIGINT')"));
  expect(readdirSync(dirname(directory))).toEqual(['hub']);
  expect(readdirSync(join(directory, 'resources'))).toEqual(['new.json']);
});

test('preserves a file that is added concurrently', async () => {
  const directory = createExistingSnapshot();
  const { stderr } = await writeSnapshotInChildProcess(
    directory,
    ':',
    createRenameHook("fs.writeFileSync(to + '/mine', '')"),
  );
  expect(stderr).toContain('mine is not part of the snapshot');
  expect(listFiles(directory).sort()).toEqual([INDEX, 'mine', 'resources/old.json']);
});

test.each([['.'], ['a.yaml', `hub/${INDEX}`, 'hub/resources/a.json']])(
  'check %s does not validate snapshot files',
  async (...paths) => {
    const files = {
      'a.yaml': createAwsMachineSet(),
      [`hub/${INDEX}`]: JSON.stringify({ formatVersion: 1, files: ['resources/a.json'] }),
      'hub/resources/a.json': JSON.stringify(createInvalidMachineSet()),
    };
    expect(await runCheck(files, paths)).toMatchObject({
      status: 0,
      findings: [],
      summary: { checked: 1, notCovered: 0 },
    });
  },
);

test.each([
  [{ [`s/${INDEX}`]: createIndexText(2) }, 'has format version 2, and this release reads up to 1; upgrade fleetgate'],
  [{ [`s/${INDEX}`]: createIndexText(1, 'schemas/apps.openapi') }, 'apps.openapi: it is missing'],
  [
    { [`s/${INDEX}`]: createIndexText(1, 'resources/a.json'), 's/resources/a.json': '<<<<<<< HEAD' },
    'restore the snapshot',
  ],
  [{ [`s/${INDEX}`]: createIndexText(1, 'resources/a.json'), 's/resources/a.json': '{}' }, 'does not contain a kind'],
  [{ [`s/a/${INDEX}`]: createIndexText(1), [`s/b/${INDEX}`]: createIndexText(1) }, 'are both snapshots'],
])('--state rejects %j', async (files, message) => {
  const result = await runCheck({ 'a.yaml': createAwsMachineSet(), ...files }, ['a.yaml', '--state', 's']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
