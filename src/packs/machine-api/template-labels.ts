import { labelFindings } from '../../core/names.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleMachineSet } from './examples.ts';
import { anySet } from './subjects.ts';
import { getTemplatePaths, getMachineLabels } from './template.ts';

const createScenario = (team: string): Scenario => ({
  object: createExampleMachineSet({}, { matchLabels: { pool: 'a' }, labels: { pool: 'a', team } }),
});

export const templateLabels = defineRule({
  id: 'machine-api/template-labels',
  summary: "The labels of a set's template must be valid labels.",
  why: 'The API server validates them only on a Machine, so the set is saved and cannot create any.',
  subject: anySet,
  check: (_set, _at, context) => labelFindings(getMachineLabels(context), getTemplatePaths(context).labelsAt),
  examples: { failing: createScenario('data & storage'), passing: createScenario('storage') },
});
