// ACM's governance kinds: policies, and the kinds that bind them to clusters.
import { stringAt } from '../core/json.ts';
import type { Kind, Reference } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as certificatePolicy } from '../schema/generated/policy/certificate-policy.ts';
import { schema as configurationPolicy } from '../schema/generated/policy/configuration-policy.ts';
import { schema as operatorPolicy } from '../schema/generated/policy/operator-policy.ts';
import { schema as placementBinding } from '../schema/generated/policy/placement-binding.ts';
import { schema as placementRule } from '../schema/generated/policy/placement-rule.ts';
import { schema as policySet } from '../schema/generated/policy/policy-set.ts';
import { schema as policy } from '../schema/generated/policy/policy.ts';
import { defineKind, type KindWithSchema } from './definition.ts';
import { PLACEMENT } from './ocm.ts';
import { POLICY_COPIES } from './policy-copies.ts';

export const POLICY_GROUP = 'policy.open-cluster-management.io';

const COMMON = { group: POLICY_GROUP, versions: ['v1'], namespaced: true, getNameError: dnsSubdomainFault } as const;

// These two refer to each other, so their references are added below.
const BARE_POLICY = defineKind({ ...COMMON, kind: 'Policy', plural: 'policies', ...POLICY_COPIES });
const BARE_SET = defineKind({ ...COMMON, kind: 'PolicySet', versions: ['v1beta1'] });

/** Returns the reference from the `name` under `path`, which applies if the sibling `kind` is `to`. */
function createTypedReference(to: Kind, ...path: readonly string[]): Reference {
  return {
    path: [...path, 'name'],
    to,
    in: 'own-namespace',
    resolveTarget: (name, item) => (stringAt(item, 'kind') === to.kind ? { name } : undefined),
  };
}

/**
 * Returns the reference of the dependencies under `path`. A dependency may specify another namespace; for a Policy,
 * also as NAMESPACE.NAME.
 */
function createDependencyReference(to: Kind, ...path: readonly string[]): Reference {
  return {
    ...createTypedReference(to, 'spec', ...path, '*'),
    resolveTarget: (name, item) => {
      if (stringAt(item, 'kind') !== to.kind || !stringAt(item, 'apiVersion').startsWith(`${to.group}/`)) return;
      const namespace = stringAt(item, 'namespace');
      if (namespace !== '') return { name, namespace };
      const dot = to === BARE_POLICY ? name.indexOf('.') : -1;
      return dot < 0 ? { name } : { name: name.slice(dot + 1), namespace: name.slice(0, dot) };
    },
  };
}

export const POLICY = defineKind({
  ...BARE_POLICY,
  schema: policy,
  listKeys: { 'policy-templates': 'objectDefinition.metadata.name' },
  embeds: { format: 'policy-templates' },
  references: [BARE_POLICY, BARE_SET].flatMap((to) => [
    createDependencyReference(to, 'dependencies'),
    createDependencyReference(to, 'policy-templates', '*', 'extraDependencies'),
  ]),
});

export const POLICY_SET = defineKind({
  ...BARE_SET,
  schema: policySet,
  listKeys: { exclusions: 'policyName' },
  references: [{ path: ['spec', 'policies', '*'], to: POLICY, in: 'own-namespace' }],
});

export const PLACEMENT_RULE = defineKind({
  ...COMMON,
  group: 'apps.open-cluster-management.io',
  kind: 'PlacementRule',
  schema: placementRule,
});

export const PLACEMENT_BINDING = defineKind({
  ...COMMON,
  kind: 'PlacementBinding',
  schema: placementBinding,
  references: [
    ...[PLACEMENT, PLACEMENT_RULE].map((to) => createTypedReference(to, 'placementRef')),
    ...[POLICY, POLICY_SET].map((to) => createTypedReference(to, 'subjects', '*')),
  ],
});

export const CONFIGURATION_POLICY = defineKind({
  ...COMMON,
  kind: 'ConfigurationPolicy',
  plural: 'configurationpolicies',
  schema: configurationPolicy,
  listKeys: { 'object-templates': 'objectDefinition.metadata.name' },
  embeds: { format: 'object-templates' },
});

export const OPERATOR_POLICY = defineKind({
  ...COMMON,
  kind: 'OperatorPolicy',
  plural: 'operatorpolicies',
  versions: ['v1beta1'],
  schema: operatorPolicy,
});

export const CERTIFICATE_POLICY = defineKind({
  ...COMMON,
  kind: 'CertificatePolicy',
  plural: 'certificatepolicies',
  schema: certificatePolicy,
});

/** The kinds of the policy group that a Policy accepts as templates. */
export const TEMPLATE_KINDS: readonly KindWithSchema[] = [CONFIGURATION_POLICY, OPERATOR_POLICY, CERTIFICATE_POLICY];

export const POLICY_KINDS: readonly KindWithSchema[] = [
  POLICY,
  POLICY_SET,
  PLACEMENT_BINDING,
  PLACEMENT_RULE,
  ...TEMPLATE_KINDS,
];
