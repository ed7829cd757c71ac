import { asWarning, invalid, type Finding } from '../../../core/finding.ts';
import { formatList, quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createMissingOrInvalidFinding, createBelowMinimumWarning } from '../findings.ts';
import { isDefaultingApplied, createProviderRule } from '../provider-rule.ts';
import { powervs } from './platform.ts';

const LIMITS = new Map([
  ['s922', { memoryGiB: 942, processors: 15 }],
  ['e880', { memoryGiB: 7463, processors: 143 }],
  ['e980', { memoryGiB: 15307, processors: 143 }],
]);
const DEFAULT_SYSTEM = 's922';
const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$/;

export const powervsSize = createProviderRule(powervs, {
  id: 'machine-api/powervs-size',
  summary: 'The memory and processors of a PowerVS machine must fit its system type.',
  why: 'IBM rejects an instance that exceeds the limits of its system type, and a node with less than 32 GiB or half a processor may not boot.',
  dependsOn: ['systemType'],
  check: (spec, at, context) => {
    const hasDefaults = isDefaultingApplied(context);
    const systemType = spec.systemType || (hasDefaults ? DEFAULT_SYSTEM : '');
    const limits = LIMITS.get(systemType);
    if (!limits) {
      const remediation = `the sizes are checked only for ${formatList([...LIMITS.keys()], 'and')}; make sure that your workspace offers this system type`;
      return [asWarning(createMissingOrInvalidFinding(at.child('systemType'), systemType, remediation))];
    }
    const validateSize = (field: keyof typeof limits, minimum: number): Finding[] => {
      const rawValue = spec[field];
      if (hasDefaults && !rawValue) return [];
      if (typeof rawValue === 'string' && !DECIMAL.test(rawValue))
        return [invalid(at.child(field), rawValue, 'use a number, such as 2 or "0.5"')];
      const amount = Number(rawValue ?? 0);
      if (amount < 0 || amount > limits[field]) {
        return [
          invalid(at.child(field), rawValue, `use ${minimum} to ${limits[field]} on system type ${quote(systemType)}`),
        ];
      }
      return amount < minimum ? [createBelowMinimumWarning(at.child(field), rawValue, minimum)] : [];
    };
    return validateSize('memoryGiB', 32).concat(
      validateSize('processors', spec.processorType === 'Dedicated' ? 1 : 0.5),
    );
  },
  examples: createProviderExamples(
    powervs,
    { systemType: 's922', processors: 16 },
    { systemType: 'e980', processors: 16 },
  ),
});
