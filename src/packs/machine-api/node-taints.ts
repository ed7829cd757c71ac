import { validateNodeTaints } from '../../core/node.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleMachineSet } from './examples.ts';
import { machineSpec } from './subjects.ts';

const createScenario = (effect: string): Scenario => ({
  object: createExampleMachineSet({ taints: [{ key: 'infra', effect }] }),
});

export const nodeTaints = defineRule({
  id: 'machine-api/node-taints',
  summary: 'Taints must be ones that a Node accepts.',
  why: 'They are copied to the Node in one update, so one invalid taint leaves it with none, and any pod can be scheduled on it.',
  subject: machineSpec,
  check: ({ taints }, at) => (taints ? validateNodeTaints(taints, at.child('taints')) : []),
  examples: { failing: createScenario('NoScheduled'), passing: createScenario('NoSchedule') },
});
