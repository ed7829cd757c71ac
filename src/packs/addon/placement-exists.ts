import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { placements } from '../../kinds/shared-resources.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { createExampleObject } from '../shared/examples.ts';
import { createExampleAddOnDefinition } from './examples.ts';
import { clusterManagementAddOn } from './subjects.ts';

const createScenario = (namespace: string): Scenario => ({
  object: createExampleAddOnDefinition({
    installStrategy: { type: 'Placements', placements: [{ namespace, name: 'web' }] },
  }),
  state: [createExampleObject(PLACEMENT, { namespace: 'shop', name: 'web' }, {})],
});

export const placementExists = defineRule({
  id: 'addon/placement-exists',
  summary: 'The Placements of an installStrategy should exist.',
  why: 'One that is missing counts as selecting nothing, so the add-on is removed from the clusters that no other selects.',
  subject: clusterManagementAddOn,
  severity: 'warn',
  reads: [placements],
  check: ({ spec }, _at, context) =>
    context.meta.deleting || spec?.installStrategy?.type !== 'Placements'
      ? []
      : findUnresolvedReferences(placements, context, {
          remediation: 'that namespace has no such Placement, so this entry selects no cluster',
        }),
  examples: { failing: createScenario('default'), passing: createScenario('shop') },
});
