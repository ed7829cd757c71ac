import { fleetgatePack, machineApiPack, ocmPack, policyPack } from '../../../src/packs/index.ts';
import { createPackTester } from '../../support/pack-tester.ts';

const rules = [policyPack, ocmPack, machineApiPack, fleetgatePack].flatMap((pack) => pack.create().rules);

/**
 * Runs the policy pack and the packs for the objects that it embeds. In a summary, `T0` is a Policy's first template
 * and `O0` is that template's first object.
 */
export const runPacks = createPackTester(
  { name: 'policy', rules },
  {
    state: [],
    abbreviations: [
      [/ spec\.policy-templates\[(\d+)\]\.objectDefinition/, ' T$1'],
      [/spec\.object-templates\[(\d+)\]\.objectDefinition/, 'O$1'],
    ],
  },
);
