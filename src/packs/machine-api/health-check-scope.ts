import { required } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleHealthCheck } from './examples.ts';
import { isEmptySelector } from './selector-matches-template.ts';
import { healthCheck } from './subjects.ts';
import { ROLE_LABEL } from './template.ts';

const REMEDIATION = `an empty selector covers every Machine, the control plane's too; select by a label such as "${ROLE_LABEL}"`;

export const healthCheckScope = defineRule({
  id: 'machine-api/health-check-scope',
  summary: "A health check's selector should not be empty.",
  why: 'It would cover the control plane, and maxUnhealthy would be counted over the whole cluster.',
  subject: healthCheck,
  severity: 'warn',
  check: ({ spec }, at) =>
    spec && isEmptySelector(spec.selector ?? {}) ? [required(at.child('spec', 'selector'), REMEDIATION)] : [],
  examples: {
    failing: { object: createExampleHealthCheck({ selector: {} }) },
    passing: { object: createExampleHealthCheck({}) },
  },
});
