import { validateRange } from '../../core/range.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachineAutoscaler } from './examples.ts';
import { machineAutoscaler } from './subjects.ts';

export const replicaRange = defineRule({
  id: 'autoscaler/replica-range',
  summary: 'maxReplicas must not be below minReplicas.',
  why: 'The operator rejects such a MachineAutoscaler.',
  subject: machineAutoscaler,
  check: ({ spec }, at) => validateRange(spec, at.child('spec'), 'minReplicas', 'maxReplicas'),
  examples: {
    failing: { object: createExampleMachineAutoscaler({ minReplicas: 7 }) },
    passing: { object: createExampleMachineAutoscaler({ minReplicas: 6 }) },
  },
});
