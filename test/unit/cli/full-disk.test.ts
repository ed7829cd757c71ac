import { expect, test } from 'vitest';
import { runFleetgate } from '../../support/fleetgate.ts';
import { DISK_FULL, runOnFullDisk } from '../../support/full-disk.ts';

test.each([
  '--version',
  'check --help',
  'rules',
  'explain machine-api/unique-hook-names',
  'manifests',
  'serve --port=0 --ops-port=0 --cert-dir=certs',
])('%s reports a full disk in one line', async (commandLine) => {
  expect(await runOnFullDisk(commandLine.split(' '))).toEqual({ status: 2, stdout: '', stderr: DISK_FULL });
});

test('detects a disk that fills during the last write', async () => {
  expect(await runOnFullDisk(['manifests'], 'ulimit -f 1; exec "$@" > out')).toMatchObject({
    status: 2,
    stderr: 'fleetgate: cannot write to standard output: file too large\n',
  });
});

test('writes the same output to a file and to a pipe', async () => {
  expect(await runOnFullDisk(['rules'], '"$@" > out && cat out')).toEqual(await runFleetgate(['rules']));
});

test('keeps its exit status when stderr is full too', async () => {
  expect((await runOnFullDisk(['rules'], 'exec "$@" > /dev/full 2>&1')).status).toBe(2);
});
