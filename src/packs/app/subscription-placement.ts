import { asWarning, forbidden, required, restingOn, warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { selectorFindings } from '../../core/selector.ts';
import { createExampleSubscription } from './examples.ts';
import { subscription } from './subjects.ts';

/** The placement fields that select remote clusters. The controller uses only the first one that is set. */
const REMOTE_PLACEMENT_FIELDS = ['placementRef', 'clusters', 'clusterSelector'] as const;

const placementByRef = { placementRef: { kind: 'Placement', name: 'web' } };

export const subscriptionPlacement = defineRule({
  id: 'app/subscription-placement',
  summary: 'A Subscription must specify its placement in exactly one way.',
  why: 'With no placement, or with local and another, the hub sets the phase PropagationFailed. Of placementRef, clusters and clusterSelector it reads only the first.',
  subject: subscription,
  check: ({ spec }, at) => {
    if (!spec) return [];
    const { placement = {} } = spec;
    const placementAt = at.child('spec', 'placement');
    const [effectiveField, ...ignoredFields] = REMOTE_PLACEMENT_FIELDS.filter((field) =>
      field === 'clusters' ? placement.clusters?.length : placement[field],
    );
    if (!effectiveField) {
      const remediation = 'nothing is deployed; give a placementRef, or set local to true';
      return placement.local ? [] : [asWarning(required(placementAt, remediation))];
    }
    const findings = [
      ...(placement.local
        ? [forbidden(placementAt.child('local'), `${effectiveField} is set too; keep only one`)]
        : []),
      ...ignoredFields.map((field) =>
        warning(placementAt.child(field), `this is ignored, since ${effectiveField} is set; keep only one`),
      ),
    ].map((finding) => restingOn(finding, placementAt.child(effectiveField)));
    return effectiveField === 'clusterSelector'
      ? [...findings, ...selectorFindings(placement[effectiveField], placementAt.child(effectiveField))]
      : findings;
  },
  examples: {
    failing: { object: createExampleSubscription({ placement: { ...placementByRef, local: true } }) },
    passing: { object: createExampleSubscription({ placement: placementByRef }) },
  },
});
