import { forbidden } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleMachine } from './examples.ts';
import { machineSpec, LIFECYCLE_STAGES } from './subjects.ts';

const createDeletingMachine = (...names: string[]): JsonObject =>
  createExampleMachine(
    { lifecycleHooks: { preDrain: names.map((name) => ({ name, owner: 'velero' })) } },
    { deletionTimestamp: '2026-03-01T10:00:00Z' },
  );

export const hooksWhileDeleting = defineRule({
  id: 'machine-api/hooks-while-deleting',
  summary: 'A Machine that is being deleted may lose lifecycle hooks, but not gain or change any.',
  why: 'The deletion may be past that stage already, so the hook would never block it.',
  subject: machineSpec,
  operations: ['UPDATE'],
  check: ({ lifecycleHooks: hooks }, at, context) => {
    if (!hooks || context.kind !== 'Machine' || !context.meta.deleting) return [];
    const oldHooks = context.previous(machineSpec)?.lifecycleHooks;
    return LIFECYCLE_STAGES.flatMap((stage) => {
      const oldHookKeys = new Set(oldHooks?.[stage]?.map(({ name, owner }) => JSON.stringify([name, owner])));
      return (hooks[stage] ?? []).flatMap(({ name, owner }, index) => {
        if (oldHookKeys.has(JSON.stringify([name, owner]))) return [];
        const remediation = `the Machine is being deleted, so hook ${quote(name ?? '')} cannot be added or changed; hooks can only be removed now`;
        return [forbidden(at.child('lifecycleHooks', stage, index), remediation)];
      });
    });
  },
  examples: {
    failing: { oldObject: createDeletingMachine('backup'), object: createDeletingMachine('backup', 'snapshot') },
    passing: { oldObject: createDeletingMachine('backup'), object: createDeletingMachine() },
  },
});
