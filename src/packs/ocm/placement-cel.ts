import { asWarning, invalid } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { compileSelector } from '../../fleet/cel-selector.ts';
import { createExamplePlacement } from './examples.ts';
import { placement } from './subjects.ts';

const createPlacementWithExpression = (expression: string): JsonObject =>
  createExamplePlacement({
    predicates: [{ requiredClusterSelector: { celSelector: { celExpressions: [expression] } } }],
  });

export const placementCel = defineRule({
  id: 'ocm/placement-cel',
  summary: "Each of a Placement's CEL expressions must compile.",
  why: 'OCM stores any text. With one expression that does not compile the Placement selects no cluster, whatever its other predicates match.',
  subject: placement,
  check: ({ spec }, root, { budget }) =>
    (spec?.predicates ?? []).flatMap(({ requiredClusterSelector: selector }, predicateIndex) =>
      (selector?.celSelector?.celExpressions ?? []).flatMap((text, index) => {
        const error = compileSelector(text, budget)?.error;
        if (!error) return [];
        const at = root.child(
          'spec',
          'predicates',
          predicateIndex,
          'requiredClusterSelector',
          'celSelector',
          'celExpressions',
          index,
        );
        const finding = invalid(at, text, `does not compile, so the Placement selects no cluster: ${error.message}`);
        return error.certain ? finding : asWarning(finding);
      }),
    ),
  examples: {
    failing: { object: createPlacementWithExpression('managedCluster.metadata.labels["env"] = "prod"') },
    passing: { object: createPlacementWithExpression('managedCluster.metadata.labels["env"] == "prod"') },
  },
});
