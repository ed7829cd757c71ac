import { formatOtherObject } from '../../core/disclosure.ts';
import { duplicate } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { MACHINE_NAMESPACE } from '../../kinds/machine-api.ts';
import { createExampleMachineAutoscaler } from './examples.ts';
import { machineAutoscalers } from './resources.ts';
import { machineAutoscaler } from './subjects.ts';

export const uniqueTarget = defineRule({
  id: 'autoscaler/unique-target',
  summary: 'A MachineSet should have only one MachineAutoscaler.',
  why: 'The first one owns the set. The limits of any other are ignored.',
  subject: machineAutoscaler,
  severity: 'warn',
  reads: [machineAutoscalers],
  dependsOn: ['metadata.name'],
  check: ({ spec }, at, context) => {
    const { meta, cluster } = context;
    const target = spec?.scaleTargetRef?.name;
    if (!target || meta.deleting) return [];
    const otherAutoscaler = cluster.find(
      machineAutoscalers,
      (autoscaler) => autoscaler.target === target && autoscaler.name !== meta.name && !autoscaler.deleting,
      MACHINE_NAMESPACE,
    );
    if (!otherAutoscaler) return [];
    const remediation = `${formatOtherObject(context, 'MachineAutoscaler', otherAutoscaler.name)} has this target too, and only one of them takes effect; name another MachineSet, or keep only one`;
    return [duplicate(at.child('spec', 'scaleTargetRef', 'name'), target, remediation)];
  },
  examples: {
    failing: { object: createExampleMachineAutoscaler({}, 'copy'), state: [createExampleMachineAutoscaler()] },
    passing: { object: createExampleMachineAutoscaler(), state: [createExampleMachineAutoscaler()] },
  },
});
