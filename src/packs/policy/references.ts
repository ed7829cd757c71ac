// Rules for the references of bindings and sets. They only warn, since the referenced object may be applied later.
import { warning } from '../../core/finding.ts';
import { createNotFoundFinding, requireMatchingObject, findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { placementRules, placements } from '../../kinds/shared-resources.ts';
import { PLACEMENT } from '../../kinds/ocm.ts';
import { POLICY_SET } from '../../kinds/policy.ts';
import {
  createGovernanceExample,
  createExamplePlacementBinding,
  createExamplePolicy,
  createExamplePolicySet,
} from './examples.ts';
import { bindings, policies, policySets, formatKindAndName } from './resources.ts';
import { placementBinding, policySet } from './subjects.ts';

const STORES = createGovernanceExample(PLACEMENT, 'stores', { spec: {} });

export const bindingPlacement = defineRule({
  id: 'policy/binding-placement',
  summary: "A PlacementBinding's Placement or PlacementRule should exist in its namespace.",
  why: 'Until it does, the binding places its policies on no cluster, and nothing reports that.',
  subject: placementBinding,
  severity: 'warn',
  reads: [placements, placementRules],
  check: (_, _at, context) =>
    [placements, placementRules].flatMap((resource) =>
      findUnresolvedReferences(resource, context, {
        remediation: `there is no such ${resource.kind} in this namespace, so the binding places nothing`,
      }),
    ),
  examples: {
    failing: { object: createExamplePlacementBinding('web', undefined, 'store'), state: [STORES] },
    passing: { object: createExamplePlacementBinding('web'), state: [STORES, createExamplePolicy()] },
  },
});

export const bindingSubjects = defineRule({
  id: 'policy/binding-subjects',
  summary: "A PlacementBinding's subjects should exist in its namespace.",
  why: 'With a mistyped name, the Policy that was meant is bound by nothing and reaches no cluster.',
  subject: placementBinding,
  severity: 'warn',
  reads: [policies, policySets],
  check: (_, _at, context) =>
    [policies, policySets].flatMap((resource) =>
      findUnresolvedReferences(resource, context, {
        remediation: `there is no such ${resource.kind} in this namespace, so nothing is placed by this name`,
      }),
    ),
  examples: {
    failing: { object: createExamplePlacementBinding('wep'), state: [STORES, createExamplePolicy()] },
    passing: { object: createExamplePlacementBinding('web'), state: [STORES, createExamplePolicy()] },
  },
});

export const setPolicies = defineRule({
  id: 'policy/set-policies',
  summary: "A PolicySet's policies should exist in its namespace, and its exclusions should name those policies.",
  why: 'With a mistyped name, a Policy is not placed with the set, or is placed on the clusters that it was to be kept from.',
  subject: policySet,
  severity: 'warn',
  reads: [policies],
  check: ({ spec: { policies: names = [], exclusions = [] } = {} }, at, context) => {
    const members = new Set(names);
    const unmatchedExclusions = exclusions.flatMap(({ policyName: name }, index) =>
      name && !members.has(name) ? { name, at: at.child('spec', 'exclusions', index, 'policyName') } : [],
    );
    return [
      ...findUnresolvedReferences(policies, context, { remediation: 'there is no such Policy in this namespace' }),
      ...unmatchedExclusions.map((exclusion, index) =>
        createNotFoundFinding(index === 0 ? names : [], exclusion, 'not one of spec.policies, so nothing is excluded'),
      ),
    ];
  },
  examples: {
    failing: { object: createExamplePolicySet('wep'), state: [createExamplePolicy()] },
    passing: { object: createExamplePolicySet('web'), state: [createExamplePolicy()] },
  },
});

export const setIsBound = defineRule({
  id: 'policy/set-is-bound',
  summary: 'A PolicySet should be a subject of some PlacementBinding in its namespace.',
  why: 'A set places its policies only through a binding that names the set.',
  subject: policySet,
  severity: 'warn',
  reads: [bindings],
  check: (_, at, context) => {
    const { name, deleting } = context.meta;
    if (name === '' || deleting) return [];
    const key = formatKindAndName(POLICY_SET.kind, name);
    const message =
      'no PlacementBinding names this set, so it places its policies nowhere; add it to the subjects of one';
    return requireMatchingObject(
      bindings,
      context,
      { test: ({ subjects, restricted }) => !restricted && subjects.includes(key), namespace: context.namespace },
      () => warning(at.child('metadata', 'name'), message),
    );
  },
  examples: {
    failing: { object: createExamplePolicySet('web'), state: [createExamplePlacementBinding('other', POLICY_SET)] },
    passing: { object: createExamplePolicySet('web'), state: [createExamplePlacementBinding('baseline', POLICY_SET)] },
  },
});
