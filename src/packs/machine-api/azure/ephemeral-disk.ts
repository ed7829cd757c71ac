import { createProviderExamples } from '../examples.ts';
import { createExpectedValueFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { azure } from './platform.ts';

const osDisk = { osType: 'Linux', diskSizeGB: 128, diskSettings: { ephemeralStorageLocation: 'Local' } };

export const azureEphemeralDisk = createProviderRule(azure, {
  id: 'machine-api/azure-ephemeral-disk',
  summary: 'An ephemeral OS disk needs ReadOnly caching.',
  why: 'Azure supports no other caching on one.',
  check: ({ osDisk: disk }, at) =>
    disk?.diskSettings?.ephemeralStorageLocation === 'Local' && disk.cachingType !== 'ReadOnly'
      ? [
          createExpectedValueFinding(
            at.child('osDisk', 'cachingType'),
            disk.cachingType,
            'ReadOnly',
            'the OS disk is ephemeral',
          ),
        ]
      : [],
  examples: createProviderExamples(azure, { osDisk }, { osDisk: { ...osDisk, cachingType: 'ReadOnly' } }),
});
