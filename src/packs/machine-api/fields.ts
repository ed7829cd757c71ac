import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleMachineSet } from './examples.ts';
import { downgradeUnknownValues } from './release.ts';
import { clusterVersion, infrastructure } from './resources.ts';
import { anyObject, machineSpec } from './subjects.ts';

const validateSpecSchema = schemaFaults(machineSpec, ({ at }) => !at.segments.includes('lifecycleHooks'));
const validateObjectSchema = schemaFaults(anyObject);

const createMachineSet = (deletePolicy: string): JsonObject => {
  const set = createExampleMachineSet({});
  return { ...set, spec: { deletePolicy, ...(set.spec as JsonObject) } };
};

export const fields = defineRule({
  id: 'machine-api/fields',
  summary: 'Each field outside the providerSpec must have the right type and an allowed value.',
  why: 'The controllers cannot decode such an object. A current CRD rejects most of them, but only once they reach a cluster.',
  subject: anyObject,
  reads: [infrastructure, clusterVersion],
  check: (object, at, context) =>
    downgradeUnknownValues(
      validateObjectSchema(object, at, context).concat(validateSpecSchema(object, at, context)),
      context,
    ),
  examples: { failing: { object: createMachineSet('oldest') }, passing: { object: createMachineSet('Oldest') } },
});
