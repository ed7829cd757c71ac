import { asWarning } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { selectorFindings } from '../../core/selector.ts';
import { createDeploymentExamples } from './examples.ts';
import { federatedObject } from './subjects.ts';

const createExampleSpec = (operator: string): JsonObject => ({
  placement: { clusterSelector: { matchExpressions: [{ key: 'region', operator, values: ['eu'] }] } },
});

export const clusterSelector = defineRule({
  id: 'kubefed/cluster-selector',
  summary: 'A cluster selector must be one that Kubernetes can evaluate.',
  why: 'The controller cannot compute the placement, so the object is not propagated.',
  subject: federatedObject,
  check: ({ spec }, at) => {
    const placement = spec?.placement;
    if (!placement?.clusterSelector) return [];
    const findings = selectorFindings(placement.clusterSelector, at.child('spec', 'placement', 'clusterSelector'));
    // KubeFed does not evaluate the selector when `clusters` is set.
    return placement.clusters ? findings.map(asWarning) : findings;
  },
  examples: createDeploymentExamples(createExampleSpec('Equals'), createExampleSpec('In')),
});
