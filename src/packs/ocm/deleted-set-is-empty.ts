import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { selectorFindings, unmetRequirement, type Selector } from '../../core/selector.ts';
import { formatCount } from '../../core/text.ts';
import { labeledClusters } from '../../kinds/shared-resources.ts';
import type { ManagedClusterSet } from '../../schema/generated/ocm/managed-cluster-set.ts';
import { createExampleManagedCluster, createExampleClusterSet } from './examples.ts';
import { SET_LABEL } from '../../kinds/ocm.ts';
import { clusterSet } from './subjects.ts';

function getMemberSelector({ spec }: ManagedClusterSet, name: string): Selector | undefined {
  const { selectorType, labelSelector } = spec?.clusterSelector ?? {};
  return selectorType === 'LabelSelector' ? labelSelector : { matchLabels: { [SET_LABEL]: name } };
}

export const deletedSetIsEmpty = defineRule({
  id: 'ocm/deleted-set-is-empty',
  summary: 'A ManagedClusterSet should have no members when it is deleted.',
  why: 'Placements stop selecting its clusters at once, and the workloads that they placed there are removed.',
  subject: clusterSet,
  severity: 'warn',
  operations: ['DELETE'],
  reads: [labeledClusters],
  check: (set, at, { meta, cluster }) => {
    const selector = getMemberSelector(set, meta.name);
    if (!selector || selectorFindings(selector, at).length > 0) return [];
    const members = cluster
      .list(labeledClusters)
      .filter(({ labels, deleting }) => !deleting && !unmetRequirement(selector, labels));
    if (members.length === 0) return [];
    // Member names are omitted, because any client that reaches the webhook can read the message.
    const message = `the set has ${formatCount(members.length, 'member')}, which Placements can no longer select through it; create it again, or move them to another set`;
    return [warning(at.child('metadata', 'name'), message)];
  },
  examples: {
    failing: {
      oldObject: createExampleClusterSet('prod'),
      state: [createExampleManagedCluster({}, { [SET_LABEL]: 'prod' })],
    },
    passing: {
      oldObject: createExampleClusterSet('prod'),
      state: [createExampleManagedCluster({}, { [SET_LABEL]: 'staging' })],
    },
  },
});
