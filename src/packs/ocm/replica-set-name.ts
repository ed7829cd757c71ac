import { tooLong } from '../../core/finding.ts';
import type { TargetRelease } from '../../core/release.ts';
import { defineRule, type Rule } from '../../core/rule.ts';
import { multiClusterHubs } from '../../kinds/acm-release.ts';
import { createExampleWorkReplicaSet } from './examples.ts';
import { replicaSet } from './subjects.ts';

const MAX_LABEL_LENGTH = 63;
/** Later releases label each work with a hash of the name. */
const LABELING_RELEASES = { before: '5.1', includesUnknown: true };

export function createReplicaSetNameRule(acm: TargetRelease): Rule<object> {
  return defineRule<object>({
    id: 'ocm/replica-set-name',
    summary: `A ManifestWorkReplicaSet's namespace and name, joined by a dot, must have at most ${MAX_LABEL_LENGTH} characters.`,
    why: 'Before ACM 5.1, they become a label on each ManifestWork. If the label is longer, the controller creates none.',
    subject: replicaSet,
    reads: [multiClusterHubs],
    dependsOn: ['metadata.namespace'],
    check: (_replicaSet, at, context) => {
      const excess = `${context.namespace}.${context.meta.name}`.length - MAX_LABEL_LENGTH;
      if (excess <= 0) return [];
      const remediation = `NAMESPACE.NAME becomes a label value, which is limited to ${MAX_LABEL_LENGTH} characters; shorten the name or the namespace by ${excess}`;
      return acm.restrictFinding(tooLong(at.child('metadata', 'name'), remediation), LABELING_RELEASES, context);
    },
    examples: {
      failing: { object: createExampleWorkReplicaSet('web'.repeat(20)) },
      passing: { object: createExampleWorkReplicaSet('web') },
    },
  });
}
