import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { formatToolCommand } from './commands.ts';
import { CONFIGS_AND_TYPES, findControlPlane, findNamespacesTypeConfig } from './control-plane.ts';
import { createExampleFederatedObject, NAMESPACE_FEDERATION_STATE } from './examples.ts';
import { FAMILY_RESOURCES } from './families.ts';
import { anyFederatedObject } from './subjects.ts';

export const federatedNamespaceExists = defineRule({
  id: 'kubefed/federated-namespace-exists',
  summary: "Under a Cluster control plane, a federated object's namespace should have a FederatedNamespace.",
  why: 'An object is propagated only to the clusters that its FederatedNamespace selects, and without one it is not propagated.',
  subject: anyFederatedObject,
  severity: 'warn',
  reads: [...CONFIGS_AND_TYPES, ...FAMILY_RESOURCES.federatedNamespaces],
  check: (_object, at, context) => {
    if (context.kind === 'FederatedNamespace' || context.meta.deleting || context.namespace === '') return [];
    const { cluster, namespace } = context;
    const plane = findControlPlane(context);
    if (plane?.scope !== 'Cluster') return [];
    const { federatedNamespaces } = plane.family;
    if (cluster.get(federatedNamespaces, namespace, namespace)) return [];
    // A missing type config for Namespaces is reported instead. FederatedNamespaces of other API groups are not read.
    if (findNamespacesTypeConfig(context, plane)?.federatedGroup !== federatedNamespaces.group) return [];

    const command = formatToolCommand(context, plane, 'federate', 'namespace', namespace);
    const message = `namespace ${namespace} has no FederatedNamespace, so this object is propagated to no cluster; to create one, run: ${command}`;
    return [warning(at.child('metadata', 'namespace'), message)];
  },
  examples: {
    failing: { object: createExampleFederatedObject('Secret'), state: NAMESPACE_FEDERATION_STATE },
    passing: {
      object: createExampleFederatedObject('Secret'),
      state: [...NAMESPACE_FEDERATION_STATE, createExampleFederatedObject('Namespace', {}, 'shop')],
    },
  },
});
