import { defineRule } from '../../core/rule.ts';
import { HUB_ACCEPTS_CLIENT_PATH, isNewlyAccepted } from './acceptance.ts';
import { createExampleManagedCluster } from './examples.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import { requirePermission } from './permission.ts';
import { managedCluster } from './subjects.ts';

const ACCEPT_ACCESS = {
  verb: 'update',
  group: 'register.open-cluster-management.io',
  resource: CLUSTER.plural,
  subresource: 'accept',
};

const acceptScenario = {
  object: createExampleManagedCluster({ hubAcceptsClient: true }),
  oldObject: createExampleManagedCluster(),
};

export const acceptPermission = defineRule({
  id: 'ocm/accept-permission',
  summary: 'Accepting a ManagedCluster needs permission to update managedclusters/accept.',
  why: 'An agent may create and edit its own ManagedCluster. If that were enough to accept it, any cluster could accept itself.',
  subject: managedCluster,
  asksPermission: true,
  check: (cluster, _at, context) =>
    isNewlyAccepted(cluster, context)
      ? requirePermission(
          { ...ACCEPT_ACCESS, name: context.meta.name },
          'accept this cluster',
          HUB_ACCEPTS_CLIENT_PATH,
          context,
        )
      : [],
  examples: { failing: { ...acceptScenario, permitted: false }, passing: { ...acceptScenario, permitted: true } },
});
