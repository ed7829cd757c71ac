import { forbidden } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { HUB_ACCEPTS_CLIENT_PATH, isNewlyAccepted } from './acceptance.ts';
import { createExampleManagedCluster } from './examples.ts';
import { namespaces } from './resources.ts';
import { managedCluster } from './subjects.ts';

const terminatingNamespace: JsonObject = {
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'east' },
  status: { phase: 'Terminating' },
};

export const namespaceNotTerminating = defineRule({
  id: 'ocm/namespace-not-terminating',
  summary: 'A ManagedCluster must not be accepted while its namespace is being deleted.',
  why: "Nothing can be created in a terminating namespace, so the hub cannot give the cluster's agent its lease or its permissions.",
  subject: managedCluster,
  reads: [namespaces],
  dependsOn: ['metadata.name'],
  check: (cluster, _at, context) => {
    if (!isNewlyAccepted(cluster, context)) return [];
    const { name } = context.meta;
    if (!context.cluster.get(namespaces, name)?.terminating) return [];
    const remediation = `the cluster's namespace, ${quote(name)}, is being deleted; accept the cluster after the deletion completes`;
    return [forbidden(HUB_ACCEPTS_CLIENT_PATH, remediation)];
  },
  examples: {
    failing: { object: createExampleManagedCluster({ hubAcceptsClient: true }), state: [terminatingNamespace] },
    passing: { object: createExampleManagedCluster({ hubAcceptsClient: false }), state: [terminatingNamespace] },
  },
});
