// Defines the cached fields of the objects that Placements deliver.
import { defineResource } from '../core/cluster.ts';
import { getListAt, stringAt, valueAt, type JsonObject } from '../core/json.ts';
import { metaOf } from '../core/object.ts';
import { ADD_ON_GROUP, CLUSTER_MANAGEMENT_ADD_ON, MANAGED_CLUSTER_ADD_ON } from '../kinds/addon.ts';
import { GITOPS_CLUSTER } from '../kinds/app.ts';
import { PLACEMENT, REPLICA_SET } from '../kinds/ocm.ts';
import {
  CONFIGURATION_POLICY,
  PLACEMENT_BINDING,
  PLACEMENT_RULE,
  POLICY,
  POLICY_GROUP,
  POLICY_SET,
} from '../kinds/policy.ts';
import { pickStringFields } from './cluster-facts.ts';
import { getStringsAt } from './requirements.ts';

/** What a ConfigurationPolicy deletes when it is withdrawn: every object that it names, or those that it created. */
export type Pruning = 'all' | 'created' | undefined;

/** The remediation settings of one template of a Policy. */
export interface TemplateEffect {
  /** `enforced`: with no binding override. `enforceable`: under a binding that enforces the Policy. */
  readonly enforced: boolean;
  readonly enforceable: boolean;
  readonly pruning: Pruning;
}

const PRUNING = new Map<string, Pruning>([
  ['DeleteAll', 'all'],
  ['DeleteIfCreated', 'created'],
]);

export function listPolicyTemplates(policy: JsonObject | undefined): unknown[] {
  return getListAt(policy, 'spec', 'policy-templates').map((item) => valueAt(item, 'objectDefinition'));
}

/**
 * Returns the settings of `template`. The `remediationAction` of `policy` overrides the template's, unless that is
 * InformOnly.
 */
export function getTemplateEffect(template: unknown, policy: JsonObject | undefined): TemplateEffect {
  const [own, inherited] = [template, policy].map((object) =>
    stringAt(object, 'spec', 'remediationAction').toLowerCase(),
  );
  const enforceable = own !== 'informonly';
  const prunes = stringAt(template, 'kind') === CONFIGURATION_POLICY.kind;
  return {
    enforced: enforceable && (inherited === '' ? own : inherited) === 'enforce',
    enforceable,
    pruning: prunes ? PRUNING.get(stringAt(template, 'spec', 'pruneObjectBehavior')) : undefined,
  };
}

export const policies = defineResource({
  ...POLICY,
  keep: (policy) => ({
    disabled: valueAt(policy, 'spec', 'disabled') === true,
    templates: listPolicyTemplates(policy).map((template) => getTemplateEffect(template, policy)),
  }),
});

export const policySets = defineResource({
  ...POLICY_SET,
  keep: ({ spec }) => ({
    policies: getStringsAt(spec, 'policies'),
    exclusions: getListAt(spec, 'exclusions').map((exclusion) => ({
      policy: stringAt(exclusion, 'policyName'),
      clusters: getStringsAt(exclusion, 'clusterNames'),
    })),
  }),
});

export const policyBindings = defineResource({
  ...PLACEMENT_BINDING,
  keep: ({ placementRef, subjects, subFilter, bindingOverrides }) => {
    const placementKind = [PLACEMENT, PLACEMENT_RULE].find(
      ({ group, kind }) => stringAt(placementRef, 'apiGroup') === group && stringAt(placementRef, 'kind') === kind,
    );
    const listSubjectNames = (expectedKind: string): string[] =>
      pickStringFields(subjects, 'apiGroup', 'kind', 'name').flatMap(({ apiGroup, kind, name }) =>
        apiGroup === POLICY_GROUP && kind === expectedKind ? name : [],
      );
    return {
      placement: placementKind && {
        kind: placementKind === PLACEMENT ? ('Placement' as const) : ('PlacementRule' as const),
        name: stringAt(placementRef, 'name'),
      },
      policies: listSubjectNames(POLICY.kind),
      sets: listSubjectNames(POLICY_SET.kind),
      restricted: subFilter === 'restricted',
      enforces: stringAt(bindingOverrides, 'remediationAction').toLowerCase() === 'enforce',
    };
  },
});

export const replicaSets = defineResource({
  ...REPLICA_SET,
  keep: ({ spec }) => ({
    placements: getListAt(spec, 'placementRefs').map((placementRef) => stringAt(placementRef, 'name')),
  }),
});

export const gitOpsClusters = defineResource({
  ...GITOPS_CLUSTER,
  keep: ({ spec }) => ({ placements: [stringAt(spec, 'placementRef', 'name')] }),
});

export const addOns = defineResource({
  ...CLUSTER_MANAGEMENT_ADD_ON,
  keep: (object) => {
    const strategy = valueAt(object, 'spec', 'installStrategy');
    const manager = metaOf(object).annotations[`${ADD_ON_GROUP}/lifecycle`] ?? 'addon-manager';
    const isPlaced = stringAt(strategy, 'type') === 'Placements' && manager === 'addon-manager';
    // Always read, so that a snapshot saves them. A file may later switch the type to Placements.
    const placements = pickStringFields(valueAt(strategy, 'placements'), 'namespace', 'name');
    // Undefined for an add-on that is installed manually or by its own controller.
    return { placements: isPlaced ? placements : undefined };
  },
});

export const installedAddOns = defineResource({ ...MANAGED_CLUSTER_ADD_ON, keep: () => ({}) });
