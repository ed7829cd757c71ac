import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { placementRules, placements } from '../../kinds/shared-resources.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { PLACEMENT_RULE } from '../../kinds/policy.ts';
import { createExampleObject } from '../shared/examples.ts';
import { createExampleGitOpsCluster } from './examples.ts';
import { placementRef } from './subjects.ts';

const state = [createExampleObject(PLACEMENT, { namespace: 'shop', name: 'web' }, {})];

export const placementExists = defineRule({
  id: 'app/placement-exists',
  summary: 'The placement that a GitOpsCluster or a Subscription names should be in its namespace.',
  why: 'Otherwise no cluster is registered with Argo CD, or gets the application.',
  subject: placementRef,
  severity: 'warn',
  reads: [placements, placementRules],
  check: ({ kind }, _at, context) => {
    if (context.meta.deleting) return [];
    const formatRemediation = (kindName: string): string =>
      `no cluster is selected until this ${kindName} is in the same namespace`;
    const placementRuleRemediation =
      formatRemediation(PLACEMENT_RULE.kind) + (kind ? '' : '; for a Placement, set kind');
    return [
      ...findUnresolvedReferences(placements, context, { remediation: formatRemediation(PLACEMENT.kind) }),
      ...findUnresolvedReferences(placementRules, context, { remediation: placementRuleRemediation }),
    ];
  },
  examples: {
    failing: { object: createExampleGitOpsCluster({ name: 'wbe' }), state },
    passing: { object: createExampleGitOpsCluster(), state },
  },
});
