import { forbidden, warning, type Finding } from '../../core/finding.ts';
import { jsonEqual } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { formatEnableRemediation } from './commands.ts';
import {
  CONFIGS_AND_TYPES,
  findControlPlane,
  matchesFederatedKind,
  isActive,
  findNamespacesTypeConfig,
  type ControlPlane,
} from './control-plane.ts';
import {
  createExampleConfig,
  createExampleFederatedObject,
  createExampleTypeConfig,
  NAMESPACE_FEDERATION_STATE,
} from './examples.ts';
import { anyFederatedObject } from './subjects.ts';

export const namespaceFederation = defineRule({
  id: 'kubefed/namespace-federation',
  summary: 'A namespaced federated object can be created or changed only while namespaces are federated.',
  why: 'KubeFed places a namespaced object by its FederatedNamespace. With the namespaces type disabled, it continues to accept objects that it stops propagating at its next restart (Red Hat bug 1690276).',
  subject: anyFederatedObject,
  reads: CONFIGS_AND_TYPES,
  check: (_object, at, context) => {
    const { namespace } = context;
    if (namespace === '') return [];
    const plane = findControlPlane(context);
    if (!plane) {
      const remediation = `no KubeFed control plane serves namespace ${namespace}, as each is Namespaced; use the namespace of one, or install one here`;
      return [createNotPropagatedFinding(at, context, remediation)];
    }
    const type = findNamespacesTypeConfig(context, plane);
    if ((type && isActive(type)) || isClusterScoped(context, plane)) return [];

    const remediation = formatEnableRemediation(context, plane, type, 'namespaces');
    if (plane.scope === 'Namespaced' && type?.deleting === false) {
      return [warning(at.child('spec'), `a Namespaced control plane still propagates this object, but ${remediation}`)];
    }
    return [
      createNotPropagatedFinding(
        at,
        context,
        `federation of namespaces is disabled, and a namespaced object requires it: ${remediation}`,
      ),
    ];
  },
  examples: {
    failing: {
      object: createExampleFederatedObject('Secret'),
      state: [createExampleConfig(), createExampleTypeConfig('Namespace', { propagation: 'Disabled' })],
    },
    passing: { object: createExampleFederatedObject('Secret'), state: NAMESPACE_FEDERATION_STATE },
  },
});

function createNotPropagatedFinding(at: Path, { object, oldObject }: Context, remediation: string): Finding {
  const isSpecUnchanged = oldObject !== undefined && jsonEqual(object.spec, oldObject.spec);
  return (isSpecUnchanged ? warning : forbidden)(at.child('spec'), remediation);
}

/**
 * Returns whether the object's target type is cluster-scoped. Its namespace does not show that, because Kustomize sets
 * one on cluster-scoped kinds that it does not recognize.
 */
function isClusterScoped(context: Context, { family, namespace }: ControlPlane): boolean {
  return context.cluster
    .known(family.typeConfigs, namespace)
    .some((type) => matchesFederatedKind(type, context) && !type.namespaced && type.name !== 'namespaces');
}
