import { asWarning, invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleHealthCheck } from './examples.ts';
import { healthCheck } from './subjects.ts';

const REMEDIATION = 'use a count such as 2, or a percentage such as "40%"';

export const healthCheckMaxUnhealthy = defineRule({
  id: 'machine-api/health-check-max-unhealthy',
  summary: 'maxUnhealthy must be a count or a percentage, and should not be negative.',
  why: 'The controller remediates nothing when it cannot parse the value, and treats a negative one as 0, which has the same effect.',
  subject: healthCheck,
  check: ({ spec: { maxUnhealthy } = {} }, root) => {
    if (maxUnhealthy === undefined) return [];
    const at = root.child('spec', 'maxUnhealthy');
    const amount = Number(/^([-+]?\d+)%?$/.exec(String(maxUnhealthy))?.[1]);
    if (Number.isNaN(amount)) return [invalid(at, maxUnhealthy, REMEDIATION)];
    return amount < 0
      ? [asWarning(invalid(at, maxUnhealthy, `a negative value turns remediation off; ${REMEDIATION}`))]
      : [];
  },
  examples: {
    failing: { object: createExampleHealthCheck({ maxUnhealthy: '40 percent' }) },
    passing: { object: createExampleHealthCheck({ maxUnhealthy: '40%' }) },
  },
});
