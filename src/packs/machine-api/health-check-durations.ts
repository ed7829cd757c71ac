import { DURATION_REMEDIATION, parseDuration } from '../../core/duration.ts';
import { asWarning, invalid, required, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleHealthCheck } from './examples.ts';
import { healthCheck } from './subjects.ts';

function validateDuration(text: string | undefined, at: Path): Finding[] {
  if (text === undefined) return [];
  const milliseconds = parseDuration(text);
  if (milliseconds === undefined) return [invalid(at, text, `not a duration; ${DURATION_REMEDIATION}`)];
  return milliseconds < 0 ? [invalid(at, text, 'a negative timeout has always run out already; remove the "-"')] : [];
}

export const healthCheckDurations = defineRule({
  id: 'machine-api/health-check-durations',
  summary: "A health check's timeouts must be Go durations, and not negative.",
  why: 'The CRD accepts "1d12h". The controller then cannot decode its list of health checks, and all of them stop. With a negative timeout it deletes Machines at once.',
  subject: healthCheck,
  check: ({ spec: { nodeStartupTimeout, unhealthyConditions = [] } = {} }, at) => [
    ...validateDuration(nodeStartupTimeout, at.child('spec', 'nodeStartupTimeout')),
    ...unhealthyConditions.flatMap(({ timeout }, index) => {
      const timeoutAt = at.child('spec', 'unhealthyConditions', index, 'timeout');
      if (timeout !== undefined) return validateDuration(timeout, timeoutAt);
      return [
        asWarning(
          required(
            timeoutAt,
            'give a timeout such as "300s", or the Machine is deleted the moment its Node has this condition',
          ),
        ),
      ];
    }),
  ],
  examples: {
    failing: { object: createExampleHealthCheck({ nodeStartupTimeout: '1d12h' }) },
    passing: { object: createExampleHealthCheck({ nodeStartupTimeout: '36h' }) },
  },
});
