import { expect, test } from 'vitest';
import type { JsonObject } from '../../../src/core/json.ts';
import { createExampleMachineSet, createExampleMachineSpec } from '../../../src/packs/machine-api/examples.ts';
import { machineApiPack } from '../../../src/packs/machine-api/index.ts';
import type { Platform } from '../../../src/packs/machine-api/platform.ts';
import { createPackTester } from '../../support/pack-tester.ts';

export const pack = machineApiPack.create();

/** Runs the pack. A finding's summary is `severity field`, with a providerSpec field relative to `providerSpec.value`. */
export const runPack = createPackTester(pack, {
  abbreviations: [[/^(deny|warn) \S+ (?:.*providerSpec\.value\.)?/, '$1 ']],
});

/** Defines a test per case: overrides for the example providerSpec of `platform`, then a new MachineSet's expected summaries. */
export function testProviderOverrides(platform: Platform, cases: [JsonObject, ...string[]][]): void {
  for (const [overrides, ...expected] of cases) {
    const title = JSON.stringify(overrides, (_key, value) => (value === undefined ? '(absent)' : value)).slice(0, 200);
    test(`${platform.name} ${title}: ${expected.join(', ') || 'no findings'}`, async () => {
      const { summaries } = await runPack({
        object: createExampleMachineSet(createExampleMachineSpec(platform, overrides)),
      });
      expect(summaries).toEqual(expected);
    });
  }
}
