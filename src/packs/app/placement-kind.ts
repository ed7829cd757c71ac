import { required, unsupported } from '../../core/finding.ts';
import { getApiVersion } from '../../core/kind.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { GITOPS_CLUSTER } from '../../kinds/app.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { PLACEMENT_RULE } from '../../kinds/policy.ts';
import { createExampleGitOpsCluster } from './examples.ts';
import { placementRef } from './subjects.ts';

const PLACEMENT_API_VERSIONS = PLACEMENT.versions.map((version) => getApiVersion(PLACEMENT, version));

/** The accepted values by referring kind. A Subscription that omits both fields refers to a PlacementRule. */
const ACCEPTED_VALUES = {
  byGitOpsCluster: { kind: [PLACEMENT.kind], apiVersion: PLACEMENT_API_VERSIONS },
  bySubscription: {
    kind: [PLACEMENT.kind, PLACEMENT_RULE.kind],
    apiVersion: [...PLACEMENT_API_VERSIONS, getApiVersion(PLACEMENT_RULE)],
  },
};

export const placementKind = defineRule({
  id: 'app/placement-kind',
  summary: 'A placementRef must have a name, and a kind and an apiVersion that its controller accepts.',
  why: 'The CRDs accept any value. A GitOpsCluster needs both fields and works only with a Placement; a Subscription also accepts a PlacementRule.',
  subject: placementRef,
  check: (reference, at, context) => {
    const isGitOpsCluster = context.kind === GITOPS_CLUSTER.kind;
    const accepted = isGitOpsCluster ? ACCEPTED_VALUES.byGitOpsCluster : ACCEPTED_VALUES.bySubscription;
    const findings = (['apiVersion', 'kind'] as const).flatMap((field) => {
      const value = reference[field] ?? '';
      if (value === '')
        return isGitOpsCluster ? required(at.child(field), `set it to ${quote(accepted[field][0])}`) : [];
      const normalizedValue = isGitOpsCluster && field === 'apiVersion' ? value.toLowerCase() : value;
      return accepted[field].includes(normalizedValue) ? [] : unsupported(at.child(field), value, accepted[field]);
    });
    if (!reference.name) findings.push(required(at.child('name'), 'name the placement'));
    return findings;
  },
  examples: {
    failing: { object: createExampleGitOpsCluster({ kind: 'PlacementRule' }) },
    passing: { object: createExampleGitOpsCluster() },
  },
});
