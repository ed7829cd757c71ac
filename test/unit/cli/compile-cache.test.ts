import { expect, test } from 'vitest';
import { runFleetgate } from '../../support/fleetgate.ts';
import { createTempDirectory } from '../../support/processes.ts';

const UNSET = { NODE_COMPILE_CACHE: undefined, NODE_DISABLE_COMPILE_CACHE: undefined };

test('a second run uses the compile cache', async () => {
  const env = { ...UNSET, TMPDIR: createTempDirectory(), NODE_DEBUG_NATIVE: 'COMPILE_CACHE' };
  await runFleetgate(['rules'], { env });
  const { stderr } = await runFleetgate(['rules'], { env });
  expect(stderr).toMatch(/chunks\/rules-.* was accepted/);
  expect(stderr).not.toContain('was rejected');
});

test('a command succeeds silently when the cache directory cannot be created', async () => {
  const result = await runFleetgate(['rules'], { env: { ...UNSET, TMPDIR: '/dev/null' } });
  expect(result).toMatchObject({ status: 0, stderr: '' });
});
