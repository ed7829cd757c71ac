import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachineAutoscaler, createExampleScaleTarget } from './examples.ts';
import { machineSets } from './resources.ts';
import { machineAutoscaler } from './subjects.ts';

export const targetExists = defineRule({
  id: 'autoscaler/target-exists',
  summary: 'The MachineSet that a MachineAutoscaler names should exist.',
  why: "A set's name contains its cluster's id, so a MachineAutoscaler copied from another cluster scales nothing.",
  subject: machineAutoscaler,
  severity: 'warn',
  reads: [machineSets],
  check: (_autoscaler, _at, context) =>
    context.meta.deleting
      ? []
      : findUnresolvedReferences(machineSets, context, {
          remediation: 'nothing is scaled until this MachineSet exists',
        }),
  examples: {
    failing: { object: createExampleMachineAutoscaler(), state: [createExampleScaleTarget('worker')] },
    passing: { object: createExampleMachineAutoscaler(), state: [createExampleScaleTarget('workers')] },
  },
});
