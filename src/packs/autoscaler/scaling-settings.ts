import { DURATION_REMEDIATION, parseDuration } from '../../core/duration.ts';
import { invalid } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleClusterAutoscaler } from './examples.ts';
import { clusterAutoscaler } from './subjects.ts';

const DURATION_PATHS = [
  ['scaleDown', 'delayAfterAdd'],
  ['scaleDown', 'delayAfterDelete'],
  ['scaleDown', 'delayAfterFailure'],
  ['scaleDown', 'unneededTime'],
  ['scaleUp', 'newPodScaleUpDelay'],
  ['maxNodeProvisionTime'],
];
const DECIMAL = /^\+?[\d.]+(?:e[-+]?\d+)?$/i;

const createScenario = (unneededTime: string): Scenario => ({
  object: createExampleClusterAutoscaler({ scaleDown: { enabled: true, unneededTime } }),
});

export const scalingSettings = defineRule({
  id: 'autoscaler/scaling-settings',
  summary: 'Delays must be durations that are not negative, and utilizationThreshold must be between 0 and 1.',
  why: 'The CRD accepts "1d" and "10min", but the operator rejects them.',
  subject: clusterAutoscaler,
  check: ({ spec }, at) => {
    const findings = DURATION_PATHS.flatMap((path) => {
      const text = valueAt(spec, ...path);
      if (typeof text !== 'string') return [];
      const duration = parseDuration(text);
      if (duration !== undefined && duration >= 0) return [];
      return invalid(
        at.child('spec', ...path),
        text,
        duration === undefined ? DURATION_REMEDIATION : 'it must not be negative',
      );
    });
    const threshold = spec?.scaleDown?.utilizationThreshold;
    if (threshold !== undefined && !(DECIMAL.test(threshold) && Number(threshold) > 0 && Number(threshold) < 1)) {
      const remediation = 'give a fraction above 0 and below 1, such as "0.5"';
      findings.push(invalid(at.child('spec', 'scaleDown', 'utilizationThreshold'), threshold, remediation));
    }
    return findings;
  },
  examples: { failing: createScenario('10min'), passing: createScenario('10m') },
});
