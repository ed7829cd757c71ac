import { invalid, restingOn, warning, type Finding } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createBelowMinimumWarning } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { vsphere } from './platform.ts';

const MINIMUMS = [
  ['numCPUs', 2],
  ['memoryMiB', 2048],
  ['diskGiB', 120],
] as const;

export const vsphereSize = createProviderRule(vsphere, {
  id: 'machine-api/vsphere-size',
  summary: 'A vSphere VM should have at least 2 CPUs in whole sockets, 2048 MiB of memory and 120 GiB of disk.',
  why: "A smaller node may not boot. A linked clone has its template's disk, regardless of diskGiB.",
  severity: 'warn',
  check: (spec, at) => {
    const findings: Finding[] = [];
    for (const [field, minimum] of MINIMUMS) {
      if ((spec[field] ?? 0) < minimum) findings.push(createBelowMinimumWarning(at.child(field), spec[field], minimum));
    }
    const { numCPUs = 0, numCoresPerSocket: cores = 0, cloneMode, diskGiB = 0 } = spec;
    if (cores < 0 || (cores > 0 && numCPUs % cores !== 0)) {
      findings.push(
        restingOn(
          invalid(at.child('numCoresPerSocket'), cores, `use a number that divides numCPUs, which is ${numCPUs}`),
          at.child('numCPUs'),
        ),
      );
    }
    if (cloneMode === 'linkedClone' && diskGiB > 0) {
      findings.push(
        warning(
          at.child('diskGiB'),
          `is ignored, as a "linkedClone" has its template's disk; use "fullClone" to set the size`,
        ),
      );
    }
    return findings;
  },
  examples: createProviderExamples(vsphere, { memoryMiB: 16 }),
});
