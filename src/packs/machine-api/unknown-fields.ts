import { defineRule } from '../../core/rule.ts';
import { createExampleMachineSet } from './examples.ts';
import { validateKnownKeys } from './release.ts';
import { clusterVersion, infrastructure } from './resources.ts';
import { anyObject, machineSpec } from './subjects.ts';

const taints = [{ key: 'infra', effect: 'NoSchedule' }];

export const unknownFields = defineRule({
  id: 'machine-api/unknown-fields',
  summary: 'A spec should have only the fields that its kind has.',
  why: 'The API server rejects an unknown field or silently drops it, depending on the client.',
  subject: anyObject,
  severity: 'warn',
  filesOnly: true,
  reads: [infrastructure, clusterVersion],
  check: (_object, _at, context) =>
    validateKnownKeys(anyObject, context).concat(validateKnownKeys(machineSpec, context)),
  examples: {
    failing: { object: createExampleMachineSet({ taint: taints }) },
    passing: { object: createExampleMachineSet({ taints }) },
  },
});
