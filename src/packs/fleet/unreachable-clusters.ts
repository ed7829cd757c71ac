import { toCacheItem } from '../../core/cluster.ts';
import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { formatList } from '../../core/text.ts';
import { listPlacementDeliveries } from '../../fleet/deliveries.ts';
import { createKnownHub } from '../../fleet/hub.ts';
import { toleratesTaint } from '../../fleet/predicates.ts';
import { placements } from '../../fleet/resources.ts';
import { CLUSTER_GROUP, PLACEMENT } from '../../kinds/ocm.ts';
import { EXAMPLE_HUB, createExamplePlacement } from './examples.ts';
import { DELIVERY_RESOURCES, createHubObjectSubject } from './subjects.ts';

/** The hub sets these on a cluster that has missed its lease, or whose API server is not healthy. */
const TAINTS = ['unreachable', 'unavailable'].map((name) => `${CLUSTER_GROUP}/${name}`);

export const unreachableClusters = defineRule({
  id: 'fleet/unreachable-clusters',
  summary: 'A Placement that delivers something should tolerate a cluster that is briefly unreachable.',
  why: 'Otherwise a few minutes without a connection take the cluster out of the Placement. Its Policies are withdrawn and may prune, its add-ons and workloads are removed, and Argo CD forgets it.',
  subject: createHubObjectSubject('carrying-placement', [PLACEMENT]),
  severity: 'warn',
  requiredPack: 'ocm',
  reads: DELIVERY_RESOURCES,
  check: (object, at, { cluster, budget, meta: { name, namespace } }) => {
    const placement = toCacheItem(placements, object);
    // A Placement with a limit is meant to move to another cluster when one is down.
    if (placement.limit !== undefined || placement.paused || placement.deleting) return [];
    const missing = TAINTS.filter(
      (key) => !toleratesTaint(placement, { key, value: '', effect: 'NoSelect', timeAdded: '' }),
    );
    if (
      missing.length === 0 ||
      listPlacementDeliveries(createKnownHub(cluster), { kind: 'Placement', namespace, name }, budget).length === 0
    )
      return [];
    const message = `a cluster that is briefly offline loses what this Placement delivers; tolerate ${formatList(missing, 'and')} with the operator Exists`;
    return [warning(at.child('spec', 'tolerations'), message)];
  },
  examples: {
    failing: { object: createExamplePlacement({ env: 'prod' }), state: EXAMPLE_HUB },
    passing: {
      object: createExamplePlacement(
        { env: 'prod' },
        { tolerations: TAINTS.map((key) => ({ key, operator: 'Exists' })) },
      ),
      state: EXAMPLE_HUB,
    },
  },
});
