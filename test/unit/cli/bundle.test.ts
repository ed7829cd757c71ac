import { expect, test } from 'vitest';
import { runCli } from '../../support/cli.ts';
import { runFleetgate } from '../../support/fleetgate.ts';
import { createInvalidMachineSet, toYaml } from '../check/support.ts';

const input = toYaml(createInvalidMachineSet());

test.each([
  ['check - -o=json', 1],
  ['check missing.yaml', 2],
  ['check --no-such-flag', 2],
  ['plan examples/state.yaml', 0],
  ['explain machine-api/unique-hook-names', 0],
  ['help check', 0],
])('the bundle and the in-process runner agree on `%s`', async (commandLine, status) => {
  const args = commandLine.split(' ');
  const spawned = await runFleetgate(args, { input });
  expect(spawned.status).toBe(status);
  expect(await runCli(args, { input })).toEqual(spawned);
});
