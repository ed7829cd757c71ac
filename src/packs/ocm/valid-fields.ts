import { asWarning, type Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { schemaFaults } from '../../schema/subject.ts';
import { createExampleManagedCluster } from './examples.ts';
import { ocmObject } from './subjects.ts';

/** The fields under which new OCM releases add enum values. */
const EXTENSIBLE_FIELDS: ReadonlySet<unknown> = new Set(['manifestConfigs', 'rolloutStrategy', 'sortBy']);

function mayBeNewerEnumValue({ reason, at }: Finding): boolean {
  return reason === 'FieldValueNotSupported' && at.segments.some((segment) => EXTENSIBLE_FIELDS.has(segment));
}

const validateSchema = schemaFaults(ocmObject);

export const validFields = defineRule({
  id: 'ocm/valid-fields',
  summary: 'Fields must have the types, ranges and values that OCM can use.',
  why: "The CRDs accept some values that the controllers cannot use: a negative lease marks a cluster as lost, a negative numberOfClusters crashes the placement controller's sync, and a toleration with an unknown operator matches nothing.",
  subject: ocmObject,
  check: (object, at, context) =>
    validateSchema(object, at, context).map((violation) =>
      mayBeNewerEnumValue(violation) ? asWarning(violation) : violation,
    ),
  examples: {
    failing: { object: createExampleManagedCluster({ leaseDurationSeconds: -60 }) },
    passing: { object: createExampleManagedCluster({ leaseDurationSeconds: 60 }) },
  },
});
