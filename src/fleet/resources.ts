// Defines the cached fields of a hub's objects. Each `keep` applies the CRD's defaults, so that a file equals its
// stored object.
import { defineResource, type Item } from '../core/cluster.ts';
import { deepFreeze, getListAt, stringAt, valueAt, type JsonObject } from '../core/json.ts';
import { metaOf } from '../core/object.ts';
import { BINDING, CLUSTER, CLUSTER_GROUP, PLACEMENT, SET, SET_LABEL } from '../kinds/ocm.ts';
import { PLACEMENT_RULE } from '../kinds/policy.ts';
import { PLACEMENT_SCORE } from '../kinds/scheduling.ts';
import { extractClusterFacts, pickStringFields } from './cluster-facts.ts';
import { parseRequirements, getStringsAt, type Requirements } from './requirements.ts';

export type ItemOf<R extends { keep: (object: JsonObject) => object }> = Item<ReturnType<R['keep']>>;
export type Cluster = ItemOf<typeof clusters>;
export type Placement = ItemOf<typeof placements>;
export type PlacementRule = ItemOf<typeof placementRules>;

export interface Predicate {
  readonly labels: Requirements;
  readonly claims: Requirements;
  readonly expressions: readonly string[];
}

function getIntegerAt(root: unknown, key: string): number | undefined {
  const value = valueAt(root, key);
  return Number.isInteger(value) ? (value as number) : undefined;
}

/** Shared, since a Placement can have 200,000 of them. */
const EMPTY_PREDICATE: Predicate = deepFreeze({ labels: [], claims: [], expressions: [] });

function parsePredicate(selector: unknown): Predicate {
  if (selector === undefined) return EMPTY_PREDICATE;
  return {
    labels: parseRequirements(valueAt(selector, 'labelSelector')),
    claims: parseRequirements({ matchExpressions: valueAt(selector, 'claimSelector', 'matchExpressions') }),
    expressions: getStringsAt(selector, 'celSelector', 'celExpressions'),
  };
}

export const clusters = defineResource({ ...CLUSTER, keep: extractClusterFacts });

export const sets = defineResource({
  ...SET,
  keep: (object) => {
    const selector = valueAt(object, 'spec', 'clusterSelector');
    const byLabels = valueAt(selector, 'labelSelector') ?? undefined;
    const isExclusive = stringAt(selector, 'selectorType') !== 'LabelSelector';
    const members = isExclusive ? { matchLabels: { [SET_LABEL]: metaOf(object).name } } : byLabels;
    // With no selector the set is empty. With an empty one it has every cluster.
    return { members: members === undefined ? undefined : parseRequirements(members) };
  },
});

export const setBindings = defineResource({ ...BINDING, keep: () => ({}) });

export const placements = defineResource({
  ...PLACEMENT,
  keep: (object) => {
    const { spec } = object;
    const groups = valueAt(spec, 'decisionStrategy', 'groupStrategy');
    return {
      paused: metaOf(object).annotations[`${CLUSTER_GROUP}/experimental-scheduling-disable`] === 'true',
      sets: getStringsAt(spec, 'clusterSets'),
      limit: getIntegerAt(spec, 'numberOfClusters'),
      predicates: getListAt(spec, 'predicates').map((predicate) =>
        parsePredicate(valueAt(predicate, 'requiredClusterSelector')),
      ),
      tolerations: getListAt(spec, 'tolerations').map((toleration) => ({
        key: stringAt(toleration, 'key'),
        operator: stringAt(toleration, 'operator') || 'Equal',
        value: stringAt(toleration, 'value'),
        effect: stringAt(toleration, 'effect'),
        seconds: getIntegerAt(toleration, 'tolerationSeconds'),
      })),
      mode: stringAt(spec, 'prioritizerPolicy', 'mode') || 'Additive',
      prioritizers: getListAt(spec, 'prioritizerPolicy', 'configurations').map((configuration) => {
        const score = valueAt(configuration, 'scoreCoordinate');
        const isAddOn = stringAt(score, 'type') === 'AddOn';
        const addOn = isAddOn ? valueAt(score, 'addOn') : undefined;
        return {
          given: Boolean(score),
          builtIn: isAddOn ? '' : stringAt(score, 'builtIn'),
          addOn: addOn ? { resource: stringAt(addOn, 'resourceName'), score: stringAt(addOn, 'scoreName') } : undefined,
          weight: getIntegerAt(configuration, 'weight') ?? 1,
        };
      }),
      groupSize: stringAt(groups, 'clustersPerDecisionGroup') || '100%',
      groups: getListAt(groups, 'decisionGroups').map((group) =>
        parsePredicate(valueAt(group, 'groupClusterSelector')),
      ),
    };
  },
});

export const scores = defineResource({
  ...PLACEMENT_SCORE,
  keep: ({ status }) => ({
    validUntil: stringAt(status, 'validUntil'),
    scores: getListAt(status, 'scores').map((score) => ({
      name: stringAt(score, 'name'),
      value: getIntegerAt(score, 'value') ?? 0,
    })),
  }),
});

const ADMINISTRATOR =
  /(?:^|:)(?:admin|multicluster-observability-operator|openshift-gitops-argocd-application-controller)$/;
const ADMINISTRATORS = /(?:^|[:,])(?:masters|cluster-admins)(?:,|$)/;

/**
 * Whether the selection depends on RBAC. ACM records the creator of a PlacementRule, and selects only clusters that the
 * creator's roles allow.
 */
function dependsOnRoles(object: JsonObject): boolean {
  const { annotations } = metaOf(object);
  const [user, groups] = ['identity', 'group'].map((key) => annotations[`open-cluster-management.io/user-${key}`]);
  const decodeBase64 = (text = ''): string => Buffer.from(text, 'base64').toString();
  return user !== undefined && !ADMINISTRATOR.test(decodeBase64(user)) && !ADMINISTRATORS.test(decodeBase64(groups));
}

export const placementRules = defineResource({
  ...PLACEMENT_RULE,
  keep: (object) => {
    const { spec, status } = object;
    const values = getListAt(spec, 'clusters').map((cluster) => stringAt(cluster, 'name'));
    // Always read, so that a snapshot saves it. A file may later remove the names.
    const selected = parseRequirements(valueAt(spec, 'clusterSelector'));
    const hint = valueAt(spec, 'resourceHint');
    return {
      paused: !['', 'default', 'mcm'].includes(stringAt(spec, 'schedulerName')),
      // The names are compared with a label, and the selector is then ignored.
      labels: values.length > 0 ? [{ key: 'name', operator: 'In', values }] : selected,
      conditions: pickStringFields(valueAt(spec, 'clusterConditions'), 'type', 'status'),
      limit: getIntegerAt(spec, 'clusterReplicas'),
      hint: hint ? { resource: stringAt(hint, 'type'), ascending: stringAt(hint, 'order') === 'asc' } : undefined,
      dependsOnRoles: dependsOnRoles(object),
      decided: status ? getListAt(status, 'decisions').map((decision) => stringAt(decision, 'clusterName')) : undefined,
    };
  },
});
