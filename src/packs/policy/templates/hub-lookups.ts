// Without a service account, a hub template may read only its Policy's namespace and its target ManagedCluster.
import { asWarning, restingOn, type Finding } from '../../../core/finding.ts';
import { stringAt } from '../../../core/json.ts';
import { getGroupVersionKind } from '../../../core/object.ts';
import { Path } from '../../../core/path.ts';
import { defineRule, type Context } from '../../../core/rule.ts';
import { quote } from '../../../core/text.ts';
import { POLICY } from '../../../kinds/policy.ts';
import { isNamespaced } from '../namespaced-kinds.ts';
import { createValueExamples } from './examples.ts';
import { createTemplateViolation, formatTemplateLocation } from './parse.ts';
import { goTemplates, type LocatedCall } from './subject.ts';

const ACCOUNT_PATH = Path.of('spec', 'hubTemplateOptions', 'serviceAccountName');
const ACCOUNT_REMEDIATION = `set ${ACCOUNT_PATH.toString()} to an account that may read it`;

/** The index of each function's namespace argument. */
const NAMESPACE_ARGUMENT = new Map(
  Object.entries({ fromSecret: 0, fromConfigMap: 0, copySecretData: 0, copyConfigMapData: 0, lookup: 2 }),
);
const READS_CLUSTER_SCOPED = new Map(
  Object.entries({
    fromClusterClaim: 'ClusterClaim',
    lookupClusterClaim: 'ClusterClaim',
    getNodesWithExactRoles: 'Node',
    hasNodesWithExactRoles: 'Node',
  }),
);

/**
 * Cluster-scoped kinds in addition to those in the catalog and in OpenShift's config group, which has no namespaced
 * kind.
 */
const CLUSTER_SCOPED = new Set(
  `/Node /PersistentVolume storage.k8s.io/StorageClass apiextensions.k8s.io/CustomResourceDefinition
  cluster.open-cluster-management.io/ClusterClaim multicluster.openshift.io/MultiClusterEngine
  machineconfiguration.openshift.io/MachineConfig machineconfiguration.openshift.io/MachineConfigPool`.split(/\s+/),
);

/** Returns the argument at `index` if it is a string literal, or undefined if it is computed. */
function getLiteralArgument({ args, unknownArguments }: LocatedCall, index: number | undefined): string | undefined {
  const arg = index === undefined ? undefined : args[index];
  return arg?.type === 'string' && !unknownArguments.includes(arg) ? arg.value : undefined;
}

function findForbiddenCalls(
  calls: readonly LocatedCall[],
  { kind, object }: Context,
  getViolation: (call: LocatedCall) => { value: string; remediation: string } | undefined,
): Finding[] {
  if (kind !== POLICY.kind || stringAt(object, ...ACCOUNT_PATH.segments) !== '') return [];
  return calls.flatMap((call) => {
    const violation = call.stage === 'hub' ? getViolation(call) : undefined;
    if (!violation) return [];
    const location = call.getLocation();
    const message = `${formatTemplateLocation('hub', location)}${call.isConditional ? ', if it executes,' : ''} ${violation.remediation}`;
    const finding = restingOn(createTemplateViolation(location, violation.value, message, 'forbidden'), ACCOUNT_PATH);
    return call.isConditional ? asWarning(finding) : finding;
  });
}

export const hubTemplateNamespace = defineRule({
  id: 'policy/hub-template-namespace',
  summary: "A hub template with no service account must read only its Policy's namespace.",
  why: 'The hub forbids any other, and the Policy reports a template error on every cluster.',
  subject: goTemplates,
  dependsOn: ['metadata.namespace'],
  examples: createValueExamples(
    '{{hub fromConfigMap "billing" "sites" "vlan" hub}}',
    '{{hub fromConfigMap "" "sites" "vlan" hub}}',
  ),
  check: ({ calls }, _, context) =>
    findForbiddenCalls(calls, context, (call) => {
      const value = getLiteralArgument(call, NAMESPACE_ARGUMENT.get(call.name));
      if (!value || value === context.namespace) return undefined;
      const remediation = `reads the namespace ${quote(value)}, and may read only the Policy's own; move the object to ${quote(context.namespace)}, or ${ACCOUNT_REMEDIATION}`;
      return { value, remediation };
    }),
});

function getClusterScopedKind(call: LocatedCall): string | undefined {
  if (call.name !== 'lookup') return READS_CLUSTER_SCOPED.get(call.name);
  const [apiVersion, kind, , name] = [0, 1, 2, 3].map((index) => getLiteralArgument(call, index));
  if (!apiVersion || !kind) return undefined;
  // A lookup by name is allowed if the name is that of the cluster that the template is rendered for.
  if (kind === 'ManagedCluster' && name !== '') return undefined;
  const { group } = getGroupVersionKind({ apiVersion });
  const isListed = group === 'config.openshift.io' || CLUSTER_SCOPED.has(`${group}/${kind}`);
  return isListed || isNamespaced({ group, kind }) === false ? kind : undefined;
}

export const hubTemplateScope = defineRule({
  id: 'policy/hub-template-scope',
  summary: 'A hub template with no service account must read no cluster-scoped object but its own ManagedCluster.',
  why: 'The hub forbids it, and the Policy reports a template error on every cluster.',
  subject: goTemplates,
  examples: createValueExamples('{{hub fromClusterClaim "name" hub}}', '{{ fromClusterClaim "name" }}'),
  check: ({ calls }, _, context) =>
    findForbiddenCalls(calls, context, (call) => {
      const value = getClusterScopedKind(call);
      if (!value) return undefined;
      const remediation = `reads the cluster-scoped kind ${quote(value)}, which the hub forbids; to read it on the managed cluster use {{ … }}, and to read it on the hub ${ACCOUNT_REMEDIATION}`;
      return { value, remediation };
    }),
});
