import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleSchedule } from './examples.ts';
import { schedule } from './subjects.ts';

export const scheduleShape = defineRule({
  id: 'kubefed/schedule-shape',
  summary:
    'A ReplicaSchedulingPreference must target a FederatedDeployment or a FederatedReplicaSet, and have no negative number.',
  why: 'The scheduler retries any other kind indefinitely, and computes invalid replica counts from negative numbers.',
  subject: schedule,
  check: schemaFaults(schedule),
  examples: {
    failing: { object: createExampleSchedule({ targetKind: 'Deployment' }) },
    passing: { object: createExampleSchedule({ targetKind: 'FederatedDeployment' }) },
  },
});
