import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { HUB_CONTROLLERS } from '../../kinds/ocm-accounts.ts';
import { clusterNamespaces } from './cluster-namespaces.ts';
import { destroyedClusters } from './destroyed-clusters.ts';
import { federatedNamespaces } from './federated-namespaces.ts';
import { losses } from './losses.ts';
import { prunedObjects } from './pruned-objects.ts';
import { selectorLabels } from './selector-labels.ts';
import { unreachableClusters } from './unreachable-clusters.ts';

const NAME = 'fleet';

export const fleetPack = {
  name: NAME,
  create: (): Pack => ({
    name: NAME,
    summary: 'What a valid change does to the clusters of a fleet',
    controllers: HUB_CONTROLLERS,
    rules: [
      losses,
      prunedObjects,
      federatedNamespaces,
      destroyedClusters,
      clusterNamespaces,
      unreachableClusters,
      selectorLabels,
    ],
  }),
} satisfies BuiltInPack;
