import { restingOn, warning } from '../../core/finding.ts';
import { stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { wrapInConfigurationPolicy } from './examples.ts';
import { createObjectTemplateRule } from './object-templates.ts';

/** A field that a controller on the managed cluster writes. */
interface RewrittenField {
  /** As GROUP/KIND. */
  readonly kind: string;
  readonly field: readonly [string, ...string[]];
  readonly cause: string;
  /** Default: whether the template sets the field. */
  readonly appliesTo?: (object: JsonObject) => boolean;
}

const hasCaBundleInjection = (object: JsonObject): boolean =>
  metaOf(object).labels['config.openshift.io/inject-trusted-cabundle'] === 'true' ||
  metaOf(object).annotations['service.beta.openshift.io/inject-cabundle'] === 'true';

/**
 * Returns the entry for a `map` to which `writer` adds a key that starts with `prefix`. Labels or annotations are
 * compared only if the template has some.
 */
function createMetadataEntry(
  kind: string,
  map: 'labels' | 'annotations',
  writer: string,
  prefix: string,
): RewrittenField {
  const appliesTo = (object: JsonObject): boolean => {
    const keys = Object.keys(metaOf(object)[map]);
    return keys.length > 0 && !keys.some((key) => key.startsWith(prefix));
  };
  return { kind, field: ['metadata', map], cause: `${writer} adds to the ${map}`, appliesTo };
}

const REWRITTEN_FIELDS: readonly RewrittenField[] = [
  {
    kind: 'rbac.authorization.k8s.io/ClusterRole',
    field: ['rules'],
    cause: 'the control plane fills the rules of an aggregated role',
    appliesTo: (role) => Boolean(role.aggregationRule) && Object.hasOwn(role, 'rules'),
  },
  {
    kind: 'rbac.authorization.k8s.io/ClusterRole',
    field: ['aggregationRule'],
    cause: 'the control plane adds rules, which the template does not have',
    appliesTo: (role) => Boolean(role.aggregationRule) && !Object.hasOwn(role, 'rules'),
  },
  { kind: '/ConfigMap', field: ['data'], cause: 'OpenShift injects a CA bundle here', appliesTo: hasCaBundleInjection },
  {
    kind: '/Secret',
    field: ['data'],
    cause: "the control plane writes a service account's token here",
    appliesTo: ({ type }) => type === 'kubernetes.io/service-account-token',
  },
  { kind: '/ServiceAccount', field: ['secrets'], cause: 'OpenShift adds its own Secrets here' },
  { kind: '/ServiceAccount', field: ['imagePullSecrets'], cause: "OpenShift adds its registry's pull secret here" },
  createMetadataEntry('/Node', 'labels', 'the kubelet', 'kubernetes.io/hostname'),
  createMetadataEntry('apps/Deployment', 'annotations', 'the control plane', 'deployment.kubernetes.io/revision'),
  createMetadataEntry('operators.coreos.com/Subscription', 'labels', 'OLM', 'operators.coreos.com/'),
  createMetadataEntry('operators.coreos.com/OperatorGroup', 'annotations', 'OLM', 'olm.providedAPIs'),
];

const createExampleAggregatedRole = (overrides: JsonObject): JsonObject => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'admins' },
  aggregationRule: { clusterRoleSelectors: [{ matchLabels: { admins: 'true' } }] },
  ...overrides,
});

export const mustonlyhaveRewritten = createObjectTemplateRule({
  id: 'policy/mustonlyhave-rewritten',
  summary: 'mustonlyhave should not cover a field that a controller on the cluster writes.',
  why: 'The policy never stays compliant. When it is enforced, it and that controller undo each other without end.',
  severity: 'warn',
  check: ({ template, object, at, templateAt }) => {
    const { group, kind } = getGroupVersionKind(object);
    return REWRITTEN_FIELDS.filter((entry) => entry.kind === `${group}/${kind}`).flatMap(
      ({ field, cause, appliesTo }) => {
        const isMetadata = field[0] === 'metadata';
        const setting = isMetadata && template.metadataComplianceType ? 'metadataComplianceType' : 'complianceType';
        if (stringAt(template, setting).toLowerCase() !== 'mustonlyhave') return [];
        if (!(appliesTo?.(object) ?? valueAt(object, ...field))) return [];
        const fix = `set ${isMetadata ? 'metadataComplianceType' : 'complianceType'} to "musthave"`;
        const message = `${cause}, so under mustonlyhave the policy never stays compliant; ${fix}`;
        return restingOn(warning(at.child(...field), message), templateAt.child(setting));
      },
    );
  },
  examples: {
    failing: { object: wrapInConfigurationPolicy(createExampleAggregatedRole({ rules: [] }), 'mustonlyhave') },
    passing: { object: wrapInConfigurationPolicy(createExampleAggregatedRole({}), 'musthave') },
  },
});
