import type { Finding } from '../../../core/finding.ts';
import { parseQuantity } from '../../../core/quantity.ts';
import { createProviderExamples } from '../examples.ts';
import { createMissingOrInvalidFinding, createBelowMinimumWarning } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { nutanix } from './platform.ts';

const GIB = 2 ** 30;

/**
 * Returns whether `quantity` is below `minimum`. Returns false for an unparsable quantity, which schema validation
 * reports.
 */
function isBelowMinimum(quantity: string | number | undefined, minimum: number): boolean {
  return Math.ceil(parseQuantity(quantity ?? 0) ?? minimum) < minimum;
}

export const nutanixSize = createProviderRule(nutanix, {
  id: 'machine-api/nutanix-size',
  summary:
    'A Nutanix data disk must have at least 1Gi, and the VM should have a CPU, 2Gi of memory and a 20Gi system disk.',
  why: 'The provider creates nothing smaller. Sizes are in bytes unless they have a unit.',
  check: ({ vcpuSockets, vcpusPerSocket, memorySize, systemDiskSize, dataDisks }, at) => {
    const findings: Finding[] = [];
    if (isBelowMinimum(vcpuSockets, 1))
      findings.push(createBelowMinimumWarning(at.child('vcpuSockets'), vcpuSockets, 1));
    if (isBelowMinimum(vcpusPerSocket, 1))
      findings.push(createBelowMinimumWarning(at.child('vcpusPerSocket'), vcpusPerSocket, 1));
    if (isBelowMinimum(memorySize, 2 * GIB))
      findings.push(createBelowMinimumWarning(at.child('memorySize'), memorySize, '2Gi'));
    if (isBelowMinimum(systemDiskSize, 20 * GIB))
      findings.push(createBelowMinimumWarning(at.child('systemDiskSize'), systemDiskSize, '20Gi'));
    dataDisks?.forEach(({ diskSize }, index) => {
      if (isBelowMinimum(diskSize, GIB))
        findings.push(
          createMissingOrInvalidFinding(at.child('dataDisks', index, 'diskSize'), diskSize, 'use at least "1Gi"'),
        );
    });
    return findings;
  },
  examples: createProviderExamples(nutanix, { dataDisks: [{ diskSize: 50 }] }, { dataDisks: [{ diskSize: '50Gi' }] }),
});
