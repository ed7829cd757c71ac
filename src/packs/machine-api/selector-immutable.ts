import { forbidden } from '../../core/finding.ts';
import { jsonEqual, valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import type { Selector } from '../../core/selector.ts';
import { createExampleMachineSet } from './examples.ts';
import { anySet } from './subjects.ts';

function areSelectorsEqual(first: Selector = {}, second: Selector = {}): boolean {
  return (
    jsonEqual(first.matchLabels ?? {}, second.matchLabels ?? {}) &&
    jsonEqual(first.matchExpressions ?? [], second.matchExpressions ?? [])
  );
}

export const selectorImmutable = defineRule({
  id: 'machine-api/selector-immutable',
  summary: "A set's selector never changes.",
  why: 'The set would no longer select its existing Machines, and would create additional ones.',
  subject: anySet,
  operations: ['UPDATE'],
  check: ({ spec }, at, context) => {
    // Fast path: an identical selector needs no decoding of `oldObject`.
    if (jsonEqual(spec?.selector, valueAt(context.oldObject, 'spec', 'selector'))) return [];
    if (areSelectorsEqual(spec?.selector, context.previous(anySet)?.spec?.selector)) return [];
    return [
      forbidden(at.child('spec', 'selector'), 'the selector cannot be changed; put it back, or create a new set'),
    ];
  },
  examples: {
    failing: { oldObject: createExampleMachineSet({}), object: createExampleMachineSet({}, { labels: { pool: 'b' } }) },
    passing: {
      oldObject: createExampleMachineSet({}),
      object: createExampleMachineSet({}, { matchLabels: { pool: 'a' }, labels: { pool: 'a', team: 'b' } }),
    },
  },
});
