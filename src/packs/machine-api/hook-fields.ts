import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleMachine } from './examples.ts';
import { machineSpec } from './subjects.ts';

export const hookFields = defineRule({
  id: 'machine-api/hook-fields',
  summary: 'Each lifecycle hook needs a valid name and an owner.',
  why: 'A hook blocks the deletion of its Machine until its owner removes it, so one that nobody owns blocks it indefinitely. Older CRDs save such a MachineSet, which then cannot create Machines (Red Hat bug 2042906).',
  subject: machineSpec,
  check: schemaFaults(machineSpec, ({ at }) => at.segments.includes('lifecycleHooks')),
  examples: {
    failing: { object: createExampleMachine({ lifecycleHooks: { preDrain: [{ name: 'backup', owner: '' }] } }) },
    passing: { object: createExampleMachine({ lifecycleHooks: { preDrain: [{ name: 'backup', owner: 'velero' }] } }) },
  },
});
