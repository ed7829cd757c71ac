import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { SET_LABEL } from '../../kinds/ocm.ts';
import { createExampleManagedCluster, createExampleClusterSet } from './examples.ts';
import { sets } from './resources.ts';
import { setName } from './subjects.ts';

export const setExists = defineRule({
  id: 'ocm/set-exists',
  summary: 'The set that a ManagedCluster or a binding names should exist.',
  why: 'OCM accepts any name. With a mistyped one, the cluster is in no set or the binding binds nothing, and Placements skip the clusters.',
  subject: setName,
  severity: 'warn',
  reads: [sets],
  check: (_name, _at, context) =>
    context.meta.deleting
      ? []
      : findUnresolvedReferences(sets, context, {
          remediation: 'create this ManagedClusterSet, or name one that exists',
        }),
  examples: {
    failing: {
      object: createExampleManagedCluster({}, { [SET_LABEL]: 'prdo' }),
      state: [createExampleClusterSet('prod')],
    },
    passing: {
      object: createExampleManagedCluster({}, { [SET_LABEL]: 'prod' }),
      state: [createExampleClusterSet('prod')],
    },
  },
});
