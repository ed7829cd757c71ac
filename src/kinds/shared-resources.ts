// Resources that several packs read. Sharing the definitions caches each resource only once.
import { defineResource } from '../core/cluster.ts';
import { metaOf } from '../core/object.ts';
import { CLUSTER, PLACEMENT } from './ocm.ts';
import { PLACEMENT_RULE } from './policy.ts';

export const clusters = defineResource({ ...CLUSTER, keep: () => ({}) });

/** Keeps only labels, so that a status update of a cluster does not change the cached item. */
export const labeledClusters = defineResource({ ...CLUSTER, keep: (object) => ({ labels: metaOf(object).labels }) });

export const placements = defineResource({ ...PLACEMENT, keep: () => ({}) });

export const placementRules = defineResource({ ...PLACEMENT_RULE, keep: () => ({}) });
