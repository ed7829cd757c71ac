import { forbidden, UNKNOWN_FIELD, warning, type Finding } from '../../core/finding.ts';
import { isObject, getListAt, valueAt } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { decodeWithSchema } from '../../schema/read.ts';
import { createExamplePlacement } from './examples.ts';
import { placement } from './subjects.ts';

/** The fields of a PlacementRule's spec, each with the remediation that names its equivalent in a Placement. */
const REPLACEMENTS = new Map([
  ['clusterSelector', 'move the selector to spec.predicates[0].requiredClusterSelector.labelSelector'],
  ['clusters', 'select them by their label "name", in spec.predicates[0].requiredClusterSelector.labelSelector'],
  ['clusterReplicas', 'use spec.numberOfClusters'],
  ['clusterConditions', 'a Placement excludes unavailable clusters by default, unless it tolerates their taints'],
  ['resourceHint', 'use spec.prioritizerPolicy'],
]);

const RESTRICTING_FIELDS = ['clusterSelector', 'clusters', 'clusterReplicas'];

/**
 * Returns findings for a Placement's unknown fields, except those in `REPLACEMENTS`. The remediation never suggests
 * removing a field, because it may be the only restriction on the selection.
 */
export function findUnknownPlacementFields({ object }: Context): Finding[] {
  const findings =
    decodeWithSchema(PLACEMENT.schema, object, Path.root, { listsKnownKeys: true }).getUnknownKeyWarnings?.() ?? [];
  return findings.filter(({ at: { segments } }) => segments.length !== 2 || !REPLACEMENTS.has(String(segments[1])));
}

/** Returns whether `value` restricts the selection, unlike `{}` or `matchExpressions: []`. */
function isRestrictive(value: unknown): boolean {
  const isNonEmpty = (child: unknown): boolean => Object.keys(child ?? {}).length > 0;
  return typeof value === 'number' || (isObject(value) ? Object.values(value).some(isNonEmpty) : isNonEmpty(value));
}

const SELECTOR = { matchLabels: { env: 'prod' } };

export const placementRuleBody = defineRule({
  id: 'ocm/placement-rule-body',
  summary: 'A Placement must not have the spec of a PlacementRule.',
  why: 'The API server rejects or drops those fields. Without them, the Placement selects every cluster of the sets that are bound to its namespace.',
  subject: placement,
  filesOnly: true,
  check: (_, at, { object: { spec } }) =>
    [...REPLACEMENTS].flatMap(([key, remediation]) => {
      const value = valueAt(spec, key);
      if (value === undefined) return [];
      const fieldPath = at.child('spec', key);
      const selectsAll = RESTRICTING_FIELDS.includes(key) && getListAt(spec, 'predicates').length === 0;
      const finding =
        selectsAll && isRestrictive(value)
          ? forbidden(
              fieldPath,
              `a field of a PlacementRule, so this Placement would select every cluster; ${remediation}, or make this a PlacementRule of apps.open-cluster-management.io/v1`,
            )
          : warning(fieldPath, `a field of a PlacementRule, which has no effect in a Placement; ${remediation}`);
      return { ...finding, code: UNKNOWN_FIELD };
    }),
  examples: {
    failing: { object: createExamplePlacement({ clusterSelector: SELECTOR }) },
    passing: {
      object: createExamplePlacement({ predicates: [{ requiredClusterSelector: { labelSelector: SELECTOR } }] }),
    },
  },
});
