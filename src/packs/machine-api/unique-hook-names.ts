import { duplicates } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachine } from './examples.ts';
import { machineSpec, LIFECYCLE_STAGES } from './subjects.ts';

const REMEDIATION = 'hook names must be unique within a lifecycle stage; rename or remove one';

const createMachineWithHooks = (...names: string[]): JsonObject =>
  createExampleMachine({ lifecycleHooks: { preDrain: names.map((name) => ({ name, owner: 'drain-controller' })) } });

export const uniqueHookNames = defineRule({
  id: 'machine-api/unique-hook-names',
  summary: 'Hook names must be unique within a lifecycle stage.',
  why: 'Where the CRD accepts it, a MachineSet with two hooks of one name is saved, and fails only when its controller next creates a Machine (Red Hat bug 2042906).',
  subject: machineSpec,
  check: ({ lifecycleHooks: hooks }, at) =>
    hooks
      ? LIFECYCLE_STAGES.flatMap((stage) =>
          duplicates(hooks[stage], 'name', at.child('lifecycleHooks', stage), REMEDIATION),
        )
      : [],
  examples: {
    failing: { object: createMachineWithHooks('drain1', 'drain1') },
    passing: { object: createMachineWithHooks('drain1', 'drain2') },
  },
});
