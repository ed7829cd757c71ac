import { toCacheItem } from '../../core/cluster.ts';
import { warning } from '../../core/finding.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { findDelivery, type Delivery } from '../../fleet/deliveries.ts';
import { policies as placedPolicies, policyBindings, policySets } from '../../fleet/delivery-resources.ts';
import { getReachedClusters, type ScheduledHub } from '../../fleet/effects.ts';
import { Fleet, formatRefKey } from '../../fleet/fleet.ts';
import { createKnownHub, replaceObject, type Named } from '../../fleet/hub.ts';
import { clusters, placementRules, placements, scores, setBindings, sets } from '../../fleet/resources.ts';
import { createExamplePlacementBinding, createExampleConfigurationPolicy, createExamplePolicy } from './examples.ts';
import { formatKindAndName, policies, indexPoliciesByTemplate } from './resources.ts';
import { policyTemplates } from './subjects.ts';

/**
 * Each comparison costs a pass over all clusters. Beyond this limit, only Policies that share a placement count as
 * overlapping.
 */
const MAX_COMPARED_POLICIES = 8;

function listPlacementKeys({ routes = [] }: Delivery): string[] {
  return routes.flatMap(({ placement, excluded }) => (excluded ? [] : formatRefKey(placement)));
}

/** Returns the members of `others` that share a placement or a cluster with the Policy under review. */
function findOverlappingPolicies<P extends Named>(
  others: readonly P[],
  { cluster, namespace, meta: { name }, object, budget }: Context,
): P[] {
  const item = { ...toCacheItem(placedPolicies, object), namespace };
  const hub = replaceObject(createKnownHub(cluster), placedPolicies, item, item);
  const reviewedDelivery = findDelivery(hub, { kind: 'Policy', namespace, name });
  if (!reviewedDelivery) return [];
  const fleet = new Fleet(hub, { budget });
  const side: ScheduledHub = { hub, getSelection: (placement) => fleet.getSelection(placement) };
  const reviewedPlacements = new Set(listPlacementKeys(reviewedDelivery));
  let comparedCount = 0;
  return others.filter((other) => {
    const delivery = findDelivery(hub, { kind: 'Policy', namespace: other.namespace, name: other.name });
    if (!delivery) return false;
    if (listPlacementKeys(delivery).some((key) => reviewedPlacements.has(key))) return true;
    if (comparedCount++ >= MAX_COMPARED_POLICIES) return false;
    const { certain } = getReachedClusters(reviewedDelivery, side);
    return (
      certain.size > 0 &&
      [...getReachedClusters(delivery, side).certain].some((clusterName) => certain.has(clusterName))
    );
  });
}

const STATE = [
  createExamplePolicy(undefined, {}, 'db'),
  createExamplePlacementBinding('db'),
  createExamplePlacementBinding('web'),
];

export const sharedTemplateNames = defineRule({
  id: 'policy/shared-template-names',
  summary: 'Two Policies that are placed on one cluster should not have templates of the same kind and name.',
  why: 'The templates of all Policies share one namespace on a managed cluster, where the second of a name is not applied.',
  subject: policyTemplates,
  severity: 'warn',
  reads: [
    policies,
    placedPolicies,
    policySets,
    policyBindings,
    placements,
    placementRules,
    clusters,
    sets,
    setBindings,
    scores,
  ],
  check: (templates, _at, context) => {
    const { cluster, meta } = context;
    if (templates.length === 0 || meta.deleting) return [];
    const { namespace } = context;
    const templatesByKey = new Map(
      templates.map((template) => [formatKindAndName(template.object.kind, template.name), template]),
    );
    const policyIndex = indexPoliciesByTemplate(cluster);
    const candidates = [...new Set([...templatesByKey.keys()].flatMap((key) => policyIndex.get(key) ?? []))].filter(
      (other) => other.name !== meta.name || other.namespace !== namespace,
    );
    const overlapping = candidates.length > 0 ? findOverlappingPolicies(candidates, context) : [];
    // A conflict can be found among the known Policies, but excluding one requires all of them. This call skips the
    // rule if the list is incomplete.
    if (overlapping.length === 0) cluster.list(policies);
    const usedKeys = new Set(overlapping.flatMap((other) => other.templates));
    return [...templatesByKey].flatMap(([key, { name, at }]) => {
      if (name === '' || !usedKeys.has(key)) return [];
      const message = `another Policy on some of the same clusters has a template ${quote(name)} of this kind, and only one of the two is applied there; rename this one`;
      return warning(at.child('metadata', 'name'), message);
    });
  },
  examples: {
    failing: { object: createExamplePolicy(), state: STATE },
    passing: { object: createExamplePolicy([createExampleConfigurationPolicy({}, 'web')]), state: STATE },
  },
});
