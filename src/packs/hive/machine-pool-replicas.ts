import { forbidden, restingOn } from '../../core/finding.ts';
import { validateRange } from '../../core/range.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachinePool } from './examples.ts';
import { machinePool } from './subjects.ts';

const autoscaling = { minReplicas: 3, maxReplicas: 6 };

export const machinePoolReplicas = defineRule({
  id: 'hive/machine-pool-replicas',
  summary: 'A MachinePool may have replicas or autoscaling, and its maxReplicas must not be below its minReplicas.',
  why: "Hive's webhook rejects both together, and such a range.",
  subject: machinePool,
  check: ({ spec }, at) => {
    if (!spec?.autoscaling) return [];
    const autoscalingAt = at.child('spec', 'autoscaling');
    const findings = validateRange(spec.autoscaling, autoscalingAt, 'minReplicas', 'maxReplicas');
    if (spec.replicas !== undefined)
      findings.push(
        restingOn(forbidden(at.child('spec', 'replicas'), 'autoscaling is set too; keep only one'), autoscalingAt),
      );
    return findings;
  },
  examples: {
    failing: { object: createExampleMachinePool({ autoscaling, replicas: 3 }) },
    passing: { object: createExampleMachinePool({ autoscaling }) },
  },
});
