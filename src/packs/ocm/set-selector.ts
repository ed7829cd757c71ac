import { warning } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { selectorFindings } from '../../core/selector.ts';
import { createExampleClusterSet } from './examples.ts';
import { clusterSet } from './subjects.ts';

const createSetWithOperator = (operator: string): JsonObject =>
  createExampleClusterSet('europe', {
    clusterSelector: {
      selectorType: 'LabelSelector',
      labelSelector: { matchExpressions: [{ key: 'region', operator, values: ['eu-west-1'] }] },
    },
  });

export const setSelector = defineRule({
  id: 'ocm/set-selector',
  summary: "A ManagedClusterSet's label selector must be one that can be evaluated.",
  why: 'OCM stores any selector. With a malformed one the set has no members, and Placements that use it fail.',
  subject: clusterSet,
  dependsOn: ['spec.clusterSelector.selectorType'],
  check: ({ spec }, root) => {
    const { selectorType, labelSelector } = spec?.clusterSelector ?? {};
    const at = root.child('spec', 'clusterSelector', 'labelSelector');
    if (selectorType !== 'LabelSelector')
      return labelSelector ? [warning(at, 'has no effect unless selectorType is "LabelSelector"')] : [];
    return labelSelector
      ? selectorFindings(labelSelector, at)
      : [warning(at, 'with no selector the set has no members; "labelSelector: {}" selects every cluster')];
  },
  examples: { failing: { object: createSetWithOperator('Equals') }, passing: { object: createSetWithOperator('In') } },
});
