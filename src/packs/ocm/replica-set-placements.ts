import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { placements } from '../../kinds/shared-resources.ts';
import { createExamplePlacement, createExampleWorkReplicaSet } from './examples.ts';
import { replicaSet } from './subjects.ts';

const state = [createExamplePlacement({})];

export const replicaSetPlacements = defineRule({
  id: 'ocm/replica-set-placements',
  summary: 'The Placements that a ManifestWorkReplicaSet names should be in its namespace.',
  why: 'The controller creates no ManifestWork for one that is missing.',
  subject: replicaSet,
  severity: 'warn',
  reads: [placements],
  check: (_replicaSet, _at, context) =>
    context.meta.deleting
      ? []
      : findUnresolvedReferences(placements, context, {
          remediation: 'no work is created for this Placement until it is in the same namespace',
        }),
  examples: {
    failing: { object: createExampleWorkReplicaSet('web', 'wbe'), state },
    passing: { object: createExampleWorkReplicaSet('web'), state },
  },
});
