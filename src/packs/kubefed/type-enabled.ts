import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { formatEnableRemediation } from './commands.ts';
import {
  CONFIGS_AND_TYPES,
  findControlPlane,
  matchesFederatedKind,
  findTypeConfig,
  isActive,
} from './control-plane.ts';
import { createExampleFederatedObject, createExampleTypeConfig, NAMESPACE_FEDERATION_STATE } from './examples.ts';
import { anyFederatedObject } from './subjects.ts';

export const typeEnabled = defineRule({
  id: 'kubefed/type-enabled',
  summary: "A federated object's own type should be enabled in its control plane.",
  why: 'Disabling a type does not delete its CRD, so its objects are still accepted, and nothing propagates them.',
  subject: anyFederatedObject,
  severity: 'warn',
  reads: CONFIGS_AND_TYPES,
  check: (_object, at, context) => {
    const { kind } = context;
    // kubefed/namespace-federation reports FederatedNamespaces, and namespaces that no control plane serves.
    if (kind === 'FederatedNamespace' || context.meta.deleting) return [];
    const plane = findControlPlane(context);
    if (!plane) {
      const message = 'a cluster-scoped object is not propagated, as each KubeFed control plane is Namespaced';
      return context.namespace === '' ? [warning(at.child('kind'), message)] : [];
    }
    const type = findTypeConfig(context, plane, (typeConfig) => matchesFederatedKind(typeConfig, context));
    if (type && isActive(type)) return [];
    const flags = context.group === plane.family.federatedKinds.group ? [] : ['--federated-group', context.group];
    const remediation = formatEnableRemediation(
      context,
      plane,
      type,
      type?.name ?? kind.slice('Federated'.length),
      ...flags,
    );
    return [warning(at.child('kind'), `this object is not propagated: ${remediation}`)];
  },
  examples: {
    failing: { object: createExampleFederatedObject('Secret'), state: NAMESPACE_FEDERATION_STATE },
    passing: {
      object: createExampleFederatedObject('Secret'),
      state: [...NAMESPACE_FEDERATION_STATE, createExampleTypeConfig('Secret')],
    },
  },
});
