import { invalid, restingOn } from '../../core/finding.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleHealthCheck } from './examples.ts';
import { healthCheck } from './subjects.ts';

/** The status that each of the kubelet's conditions has on a healthy Node. */
const HEALTHY_STATUS_BY_TYPE = new Map([
  ['Ready', 'True'],
  ['MemoryPressure', 'False'],
  ['DiskPressure', 'False'],
  ['PIDPressure', 'False'],
  ['NetworkUnavailable', 'False'],
]);

const createScenario = (status: string): Scenario => ({
  object: createExampleHealthCheck({ unhealthyConditions: [{ type: 'Ready', status, timeout: '300s' }] }),
});

export const healthCheckConditions = defineRule({
  id: 'machine-api/health-check-conditions',
  summary: 'An unhealthy condition should not be one that healthy Nodes have.',
  why: 'Every selected Machine is deleted once the timeout has passed, and then each of its replacements.',
  subject: healthCheck,
  severity: 'warn',
  check: ({ spec }, root) =>
    spec?.unhealthyConditions?.flatMap(({ type = '', status }, index) => {
      if (!status || HEALTHY_STATUS_BY_TYPE.get(type) !== status) return [];
      const at = root.child('spec', 'unhealthyConditions', index);
      const remediation = `a healthy Node has ${type}=${status}, so healthy Machines would be deleted; use "${status === 'True' ? 'False' : 'True'}"`;
      return restingOn(invalid(at.child('status'), status, remediation), at.child('type'));
    }) ?? [],
  examples: { failing: createScenario('True'), passing: createScenario('False') },
});
