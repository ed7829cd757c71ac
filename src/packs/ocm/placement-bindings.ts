import { warning } from '../../core/finding.ts';
import { requireMatchingObject, findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleSetBinding, createExamplePlacement } from './examples.ts';
import { bindings } from './resources.ts';
import { placement } from './subjects.ts';

export const placementBindings = defineRule({
  id: 'ocm/placement-bindings',
  summary: "A Placement's namespace should have a binding, and one for each set that the Placement names.",
  why: 'A Placement selects only from sets that are bound to its namespace. With none, it selects nothing and nothing is deployed.',
  subject: placement,
  severity: 'warn',
  reads: [bindings],
  dependsOn: ['metadata.namespace'],
  check: ({ spec }, at, context) => {
    if (context.meta.deleting) return [];
    const { namespace } = context;
    if (spec?.clusterSets?.length) {
      const remediation = `no cluster of this set is selected until namespace ${quote(namespace)} has a ManagedClusterSetBinding for it`;
      return findUnresolvedReferences(bindings, context, { remediation });
    }
    const message = `${quote(namespace)} has no ManagedClusterSetBinding, so no cluster is selected; create one for each set to select from`;
    return requireMatchingObject(bindings, context, { test: () => true, namespace }, () =>
      warning(at.child('metadata', 'namespace'), message),
    );
  },
  examples: {
    failing: { object: createExamplePlacement({ clusterSets: ['prod'] }), state: [createExampleSetBinding('staging')] },
    passing: { object: createExamplePlacement({ clusterSets: ['prod'] }), state: [createExampleSetBinding('prod')] },
  },
});
