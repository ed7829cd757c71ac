// Built-in Kubernetes kinds: those that fleetgate reads or creates, and those whose names are stricter than a URL path
// segment.
import type { Kind } from '../core/kind.ts';
import { dnsLabelFault, dnsSubdomainFault } from '../core/names.ts';
import { defineKind } from './definition.ts';

const RBAC_GROUP = 'rbac.authorization.k8s.io';

function defineBuiltInKind(group: string, kind: string, overrides?: Partial<Kind>): Kind {
  return defineKind({ group, versions: ['v1'], kind, namespaced: true, getNameError: dnsSubdomainFault, ...overrides });
}

const defineRbacKind = (kind: string, namespaced: boolean): Kind =>
  defineBuiltInKind(RBAC_GROUP, kind, { namespaced, getNameError: undefined });

export const NAMESPACE = defineBuiltInKind('', 'Namespace', { namespaced: false, getNameError: dnsLabelFault });
export const SECRET = defineBuiltInKind('', 'Secret');
export const SERVICE_ACCOUNT = defineBuiltInKind('', 'ServiceAccount');
export const ROLE = defineRbacKind('Role', true);
export const ROLE_BINDING = defineRbacKind('RoleBinding', true);
export const CLUSTER_ROLE = defineRbacKind('ClusterRole', false);
export const CLUSTER_ROLE_BINDING = defineRbacKind('ClusterRoleBinding', false);

export const KUBERNETES_KINDS: readonly Kind[] = [
  NAMESPACE,
  SECRET,
  SERVICE_ACCOUNT,
  ROLE,
  ROLE_BINDING,
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  defineBuiltInKind('', 'Service', { getNameError: dnsLabelFault }),
  ...['ConfigMap', 'PersistentVolumeClaim', 'Pod'].map((kind) => defineBuiltInKind('', kind)),
  ...['DaemonSet', 'Deployment', 'StatefulSet'].map((kind) => defineBuiltInKind('apps', kind)),
  ...['CronJob', 'Job'].map((kind) => defineBuiltInKind('batch', kind)),
];
