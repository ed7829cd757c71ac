// Kinds that OCM's scheduler and add-ons write. fleetgate reads them, and has no rule for them.
import { defineKind } from './definition.ts';
import { CLUSTER_GROUP } from './ocm.ts';

/** On a PlacementDecision, the name of its Placement. */
export const PLACEMENT_LABEL = `${CLUSTER_GROUP}/placement`;

const COMMON = { group: CLUSTER_GROUP, namespaced: true };

export const PLACEMENT_DECISION = defineKind({
  ...COMMON,
  kind: 'PlacementDecision',
  versions: ['v1beta1', 'v1alpha1'],
});

export const PLACEMENT_SCORE = defineKind({ ...COMMON, kind: 'AddOnPlacementScore', versions: ['v1alpha1'] });
