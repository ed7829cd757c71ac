import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleSchedule } from './examples.ts';
import { schedule } from './subjects.ts';

export const scheduleWeights = defineRule({
  id: 'kubefed/schedule-weights',
  summary: 'A cluster that a ReplicaSchedulingPreference names should have a weight.',
  why: 'A named cluster inherits nothing from *, and an omitted weight is 0.',
  subject: schedule,
  severity: 'warn',
  check: ({ spec }, at) => {
    const entries = Object.entries(spec?.clusters ?? {});
    const hasAnyWeight = entries.some(([, { weight }]) => weight !== undefined);
    return entries.flatMap(([name, { weight, minReplicas = 0, maxReplicas = Infinity }]) => {
      // A fixed replica count needs no weight, and a `*` entry beside weighted ones may intentionally get only
      // `minReplicas`.
      if (weight !== undefined || minReplicas >= maxReplicas || (name === '*' && hasAnyWeight)) return [];
      const share = minReplicas > 0 ? 'only its minReplicas' : 'no replicas';
      const message = `with no weight this entry is given ${share}; set a weight, or 0 if that is intended`;
      return [warning(at.child('spec', 'clusters', name, 'weight'), message)];
    });
  },
  examples: {
    failing: { object: createExampleSchedule({ clusters: { '*': { weight: 1 }, east: { maxReplicas: 4 } } }) },
    passing: {
      object: createExampleSchedule({ clusters: { '*': { weight: 1 }, east: { weight: 1, maxReplicas: 4 } } }),
    },
  },
});
