import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleSchedule } from './examples.ts';
import { schedule } from './subjects.ts';

export const scheduleBounds = defineRule({
  id: 'kubefed/schedule-bounds',
  summary: "A cluster's minReplicas must not be above its maxReplicas.",
  why: 'The scheduler cannot satisfy both, and violates one of them with no error.',
  subject: schedule,
  check: ({ spec }, at) =>
    Object.entries(spec?.clusters ?? {}).flatMap(([name, { minReplicas, maxReplicas }]) => {
      if (minReplicas === undefined || maxReplicas === undefined || minReplicas <= maxReplicas) return [];
      const remediation = `it is above maxReplicas (${maxReplicas}); lower it, or raise that`;
      const clusterPath = at.child('spec', 'clusters', name);
      const finding = invalid(clusterPath.child('minReplicas'), minReplicas, remediation);
      return [{ ...finding, value: [minReplicas, maxReplicas], dependsOn: [clusterPath.child('maxReplicas')] }];
    }),
  examples: {
    failing: { object: createExampleSchedule({ clusters: { '*': { weight: 1, minReplicas: 5, maxReplicas: 2 } } }) },
    passing: { object: createExampleSchedule({ clusters: { '*': { weight: 1, minReplicas: 2, maxReplicas: 5 } } }) },
  },
});
