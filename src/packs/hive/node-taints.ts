import { validateNodeTaints } from '../../core/node.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleMachinePool } from './examples.ts';
import { machinePool } from './subjects.ts';

const createScenario = (effect: string): Scenario => ({
  object: createExampleMachinePool({ taints: [{ key: 'infra', effect }] }),
});

export const nodeTaints = defineRule({
  id: 'hive/node-taints',
  summary: "A MachinePool's taints must be ones that a Node accepts.",
  why: 'They are copied to each Node in one update, so one invalid taint leaves it with none, and any pod can be scheduled on it.',
  subject: machinePool,
  check: ({ spec }, at) => validateNodeTaints(spec?.taints, at.child('spec', 'taints')),
  examples: { failing: createScenario('NoScheduled'), passing: createScenario('NoSchedule') },
});
