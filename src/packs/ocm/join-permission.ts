import type { Finding } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleManagedCluster } from './examples.ts';
import { CLUSTER_GROUP, SET, SET_LABEL } from '../../kinds/ocm.ts';
import { requirePermission } from './permission.ts';
import { managedCluster } from './subjects.ts';

const JOIN_ACCESS = { verb: 'create', group: CLUSTER_GROUP, resource: SET.plural, subresource: 'join' };

const joinScenario = {
  object: createExampleManagedCluster({}, { [SET_LABEL]: 'prod' }),
  oldObject: createExampleManagedCluster(),
};

export const joinPermission = defineRule({
  id: 'ocm/join-permission',
  summary: 'Moving a ManagedCluster into or out of a set needs permission to create managedclustersets/join.',
  why: "A cluster in a set is sent that set's workloads and secrets, and one that leaves it loses them.",
  subject: managedCluster,
  asksPermission: true,
  check: (_cluster, at, context) => {
    const oldSet = context.oldMeta?.labels[SET_LABEL];
    const newSet = context.meta.labels[SET_LABEL];
    if (oldSet === newSet) return [];
    const requireJoinPermission = (name: string | undefined, action: string): Finding[] =>
      name
        ? requirePermission({ ...JOIN_ACCESS, name }, action, at.child('metadata', 'labels', SET_LABEL), context)
        : [];
    return [
      ...requireJoinPermission(oldSet, 'take a cluster out of its set'),
      ...requireJoinPermission(newSet, 'put a cluster in this set'),
    ];
  },
  examples: { failing: { ...joinScenario, permitted: false }, passing: { ...joinScenario, permitted: true } },
});
