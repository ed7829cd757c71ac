// The objects that kubefedctl creates, with the same names, so that either tool can undo the other's join.
import { stringAt, type JsonObject } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import { KUBEFED } from '../../kinds/kubefed.ts';
import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  NAMESPACE,
  ROLE,
  ROLE_BINDING,
  SECRET,
  SERVICE_ACCOUNT,
} from '../../kinds/kubernetes.ts';

const ACCOUNT_ANNOTATION = 'kubernetes.io/service-account.name';
const TOKEN_TYPE = 'kubernetes.io/service-account-token';

/** Identifies an object within one cluster. */
export interface ObjectRef {
  readonly kind: Kind;
  readonly name: string;
  readonly namespace?: string | undefined;
}

export interface DesiredObject extends ObjectRef {
  readonly annotations?: Readonly<Record<string, string>>;
  /** The top-level fields other than `apiVersion`, `kind` and `metadata`. */
  readonly content: JsonObject;
}

/** The service account in the member that the control plane authenticates as. */
export interface ServiceAccountRef {
  readonly name: string;
  readonly namespace: string;
}

export type ControlPlaneScope = 'Cluster' | 'Namespaced';

export interface RbacGrant {
  readonly scope: ControlPlaneScope;
  readonly role: DesiredObject;
  readonly binding: DesiredObject;
  readonly isHealthCheck: boolean;
}

export function getKubeFedConfigRef(namespace: string): ObjectRef {
  return { kind: KUBEFED.config, name: 'kubefed', namespace };
}

export function buildNamespace({ namespace }: ServiceAccountRef): DesiredObject {
  return { kind: NAMESPACE, name: namespace, content: {} };
}

export function buildServiceAccount(account: ServiceAccountRef): DesiredObject {
  return {
    kind: SERVICE_ACCOUNT,
    ...account,
    annotations: { 'kubernetes.io/enforce-mountable-secrets': 'true' },
    content: { automountServiceAccountToken: false },
  };
}

/** Returns the token Secret for `account`, without data. The member's token controller populates it. */
export function buildTokenSecret(account: ServiceAccountRef): DesiredObject {
  return {
    kind: SECRET,
    ...account,
    annotations: { [ACCOUNT_ANNOTATION]: account.name },
    content: { type: TOKEN_TYPE },
  };
}

export function isAccountTokenSecret(account: ServiceAccountRef, secret: JsonObject): boolean {
  return secret.type === TOKEN_TYPE && stringAt(secret, 'metadata', 'annotations', ACCOUNT_ANNOTATION) === account.name;
}

/** Returns the roles and bindings of `account` for both control plane scopes. */
export function buildGrants(account: ServiceAccountRef): RbacGrant[] {
  const name = `kubefed-controller-manager:${account.name}`;
  const allResourcesRule = { verbs: ['*'], apiGroups: ['*'], resources: ['*'] };
  const healthCheck = buildRoleAndBinding(
    account,
    `kubefed-controller-manager:${account.namespace}:healthcheck-${account.name}`,
    [
      { verbs: ['get'], nonResourceURLs: ['/healthz'] },
      { verbs: ['list'], apiGroups: [''], resources: ['nodes'] },
    ],
  );
  const clusterWide = buildRoleAndBinding(account, name, [
    allResourcesRule,
    { verbs: ['get'], nonResourceURLs: ['*'] },
  ]);
  return [
    { scope: 'Cluster', isHealthCheck: false, ...clusterWide },
    {
      scope: 'Namespaced',
      isHealthCheck: false,
      ...buildRoleAndBinding(account, name, [allResourcesRule], account.namespace),
    },
    { scope: 'Namespaced', isHealthCheck: true, ...healthCheck },
  ];
}

function buildRoleAndBinding(
  account: ServiceAccountRef,
  name: string,
  rules: object[],
  namespace?: string,
): Pick<RbacGrant, 'role' | 'binding'> {
  const [role, binding] = namespace === undefined ? [CLUSTER_ROLE, CLUSTER_ROLE_BINDING] : [ROLE, ROLE_BINDING];
  const content = {
    subjects: [{ kind: 'ServiceAccount', ...account }],
    roleRef: { apiGroup: role.group, kind: role.kind, name },
  };
  return {
    role: { kind: role, name, namespace, content: { rules } },
    binding: { kind: binding, name, namespace, content },
  };
}

/**
 * Returns whether the binding `stored` binds the grant's `role` to `account`. A cluster-scoped binding with the
 * expected name can belong to another account.
 */
export function matchesGrant(stored: JsonObject, { role }: RbacGrant, account: ServiceAccountRef): boolean {
  const subjects = (stored.subjects ?? []) as JsonObject[];
  return (
    stringAt(stored, 'roleRef', 'kind') === role.kind.kind &&
    stringAt(stored, 'roleRef', 'name') === role.name &&
    subjects.some(
      ({ kind, name, namespace }) =>
        kind === 'ServiceAccount' && name === account.name && namespace === account.namespace,
    )
  );
}
