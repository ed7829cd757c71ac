import { defineRule } from '../../core/rule.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { unknownKeys } from '../../schema/subject.ts';
import { createExamplePlacement } from './examples.ts';
import { findUnknownPlacementFields } from './placement-rule-body.ts';
import { ocmObject } from './subjects.ts';

const findUnknownKeys = unknownKeys(ocmObject);

export const unknownFields = defineRule({
  id: 'ocm/unknown-fields',
  summary: 'A spec should have only fields that OCM defines.',
  why: 'The API server rejects or drops any other. A Placement that loses a mistyped field selects more clusters than intended.',
  subject: ocmObject,
  severity: 'warn',
  filesOnly: true,
  check: (object, at, context) =>
    context.kind === PLACEMENT.kind ? findUnknownPlacementFields(context) : findUnknownKeys(object, at, context),
  examples: {
    failing: { object: createExamplePlacement({ clusterSet: ['staging'] }) },
    passing: { object: createExamplePlacement({ clusterSets: ['staging'] }) },
  },
});
