import { warning } from '../../core/finding.ts';
import { defineRule, type Context } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { findConfig, CONFIGS_AND_TYPES, isActive } from './control-plane.ts';
import { createExampleTypeConfig } from './examples.ts';
import { getApiFamily } from './families.ts';
import { anyTypeConfig } from './subjects.ts';

const DENIAL_CLAUSE = 'and new or changed ones are denied until it is enabled again';

const oldObject = createExampleTypeConfig('Namespace');

export const namespacesTypeKept = defineRule({
  id: 'kubefed/namespaces-type-kept',
  summary: 'The namespaces FederatedTypeConfig should stay enabled.',
  why: 'Every namespaced federated type depends on it, and KubeFed gives no warning when it is disabled or deleted.',
  subject: anyTypeConfig,
  severity: 'warn',
  operations: ['CREATE', 'UPDATE', 'DELETE'],
  reads: CONFIGS_AND_TYPES,
  check: (object, at, context) => {
    const { meta, operation } = context;
    if (meta.name !== 'namespaces') return [];
    if (operation === 'DELETE') {
      const message = `without this type config, no namespaced federated object${formatDependentTypeCount(context)} is propagated, ${DENIAL_CLAUSE}`;
      return [warning(at.child('metadata', 'name'), message)];
    }
    const { typeConfigs, propagation } = getApiFamily(context.group);
    if (meta.deleting || typeConfigs.keep(object).enabled) return [];
    const message =
      findConfig(context, meta.namespace)?.scope === 'Namespaced'
        ? 'a Namespaced control plane ignores this setting, and continues to propagate namespaced objects'
        : `while this is disabled, FederatedNamespaces are not propagated; namespaced federated objects${formatDependentTypeCount(context)} need them, ${DENIAL_CLAUSE}`;
    return [warning(at.child('spec', propagation.field), message)];
  },
  examples: {
    failing: { oldObject, object: createExampleTypeConfig('Namespace', { propagation: 'Disabled' }) },
    passing: { oldObject, object: oldObject },
  },
});

/**
 * Returns ` (of 2 types)` for the known active namespaced types, or '' if there are none. Their names are omitted,
 * because any client that reaches the webhook can read the message.
 */
function formatDependentTypeCount({ cluster, group, meta }: Context): string {
  const types = cluster
    .known(getApiFamily(group).typeConfigs, meta.namespace)
    .filter((type) => type.namespaced && isActive(type));
  return types.length === 0 ? '' : ` (of ${formatCount(types.length, 'type')})`;
}
