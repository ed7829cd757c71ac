import type { Finding } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { selectorFindings, type Selector } from '../../core/selector.ts';
import { createExamplePlacement } from './examples.ts';
import { placement } from './subjects.ts';

interface ClusterSelector {
  readonly labelSelector?: Selector;
  readonly claimSelector?: Pick<Selector, 'matchExpressions'>;
}

// Validates both selectors. OCM evaluates claims as labels, so a claim selector's values must be valid label values.
function validateClusterSelector({ labelSelector, claimSelector }: ClusterSelector = {}, at: Path): Finding[] {
  return [
    ...selectorFindings(labelSelector, at.child('labelSelector')),
    ...selectorFindings({ matchExpressions: claimSelector?.matchExpressions }, at.child('claimSelector')),
  ];
}

const createPlacementWithOperator = (operator: string): JsonObject =>
  createExamplePlacement({
    predicates: [
      {
        requiredClusterSelector: { labelSelector: { matchExpressions: [{ key: 'env', operator, values: ['prod'] }] } },
      },
    ],
  });

export const placementSelectors = defineRule({
  id: 'ocm/placement-selectors',
  summary: "A Placement's label and claim selectors must be ones that can be evaluated.",
  why: 'OCM stores any selector. The placement controller then marks the Placement as misconfigured, and selects no cluster.',
  subject: placement,
  check: ({ spec }, at) => [
    ...(spec?.predicates ?? []).flatMap((predicate, index) =>
      validateClusterSelector(
        predicate.requiredClusterSelector,
        at.child('spec', 'predicates', index, 'requiredClusterSelector'),
      ),
    ),
    ...(spec?.decisionStrategy?.groupStrategy?.decisionGroups ?? []).flatMap((group, index) =>
      validateClusterSelector(
        group.groupClusterSelector,
        at.child('spec', 'decisionStrategy', 'groupStrategy', 'decisionGroups', index, 'groupClusterSelector'),
      ),
    ),
  ],
  examples: {
    failing: { object: createPlacementWithOperator('in') },
    passing: { object: createPlacementWithOperator('In') },
  },
});
