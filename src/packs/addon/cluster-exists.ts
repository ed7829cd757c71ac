import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { clusters } from '../../kinds/shared-resources.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import { createUnionSubject } from '../../schema/subject.ts';
import { createExampleObject } from '../shared/examples.ts';
import { createExampleAddOn } from './examples.ts';
import { klusterletAddonConfig, managedClusterAddOn } from './subjects.ts';

const eastCluster = createExampleObject(CLUSTER, { name: 'east' }, {});

export const clusterExists = defineRule({
  id: 'addon/cluster-exists',
  summary: "A ManagedClusterAddOn or a KlusterletAddonConfig should be in a cluster's namespace.",
  why: 'Only its namespace identifies its cluster. In any other namespace it is ignored.',
  subject: createUnionSubject<object>('cluster-add-on', [managedClusterAddOn, klusterletAddonConfig]),
  severity: 'warn',
  reads: [clusters],
  check: (_object, _at, context) =>
    context.meta.deleting
      ? []
      : findUnresolvedReferences(clusters, context, {
          remediation:
            'no ManagedCluster has this name, so nothing is installed; use the namespace that is named after the cluster',
        }),
  examples: {
    failing: { object: createExampleAddOn(), state: [] },
    passing: { object: createExampleAddOn(), state: [eastCluster] },
  },
});
