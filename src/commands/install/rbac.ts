import { getCopyNamespaceResources } from '../../cluster/copies.ts';
import { ADMISSION_GROUP, WEBHOOK_CONFIGURATIONS } from '../../cluster/webhook-configurations.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import { listRequiredResources, type Pack } from '../../core/pack.ts';
import { listRuleTargets } from '../../core/targets.ts';
import { SECRET } from '../../kinds/kubernetes.ts';
import { CRD } from '../../schema/openapi/documents.ts';
import {
  toSortedUnique,
  createRoleWithBinding,
  createComponentMetadata,
  INSTALLATION_NAME,
  createServiceAccountSubject,
  type PolicyRule,
} from './objects.ts';

const AUDIT_ACCOUNT_NAME = `${INSTALLATION_NAME}-audit`;
const WATCH_VERBS = ['list', 'watch'];
const CREATE_ACCESS_REVIEWS: PolicyRule = {
  apiGroups: ['authorization.k8s.io'],
  resources: ['subjectaccessreviews'],
  verbs: ['create'],
};
/** The server reads its webhook configurations to warn when they do not match its config. */
const READ_WEBHOOK_CONFIGURATIONS: PolicyRule = {
  apiGroups: [ADMISSION_GROUP],
  resources: WEBHOOK_CONFIGURATIONS,
  resourceNames: [INSTALLATION_NAME],
  verbs: ['get'],
};
/** The audit validates objects embedded in policies and ManifestWorks against their CRDs, which it gets by name. */
const READ_CRDS: PolicyRule = { apiGroups: [CRD.group], resources: [CRD.plural], verbs: ['get'] };
const WRITE_REPORTS: PolicyRule = {
  apiGroups: ['openreports.io'],
  resources: ['clusterreports', 'reports'],
  verbs: ['list', 'create', 'update', 'delete'],
};

type ReadResource = Kind & { readonly onlyIn?: string };

export function createServerRbac(packs: readonly Pack[], namespace: string): JsonObject[] {
  const needsAccessReviews = packs.some(({ rules }) => rules.some(({ asksPermission }) => asksPermission));
  const rules = [
    ...createClusterWideRules(listRequiredResources(packs), WATCH_VERBS),
    ...(needsAccessReviews ? [CREATE_ACCESS_REVIEWS] : []),
    READ_WEBHOOK_CONFIGURATIONS,
  ];
  return createRoleWithBinding(createComponentMetadata(INSTALLATION_NAME, 'webhook'), rules, [
    createServiceAccountSubject(INSTALLATION_NAME, namespace),
  ]);
}

export function createAuditRbac(packs: readonly Pack[], namespace: string): JsonObject[] {
  const rules = [...createClusterWideRules(listReadResources(packs), ['list']), READ_CRDS, WRITE_REPORTS];
  return createRoleWithBinding(createComponentMetadata(AUDIT_ACCOUNT_NAME, 'audit'), rules, [
    createServiceAccountSubject(AUDIT_ACCOUNT_NAME, namespace),
  ]);
}

/** Returns a Role and RoleBinding for each namespace to which a resource's `onlyIn` restricts reads, as for Secrets. */
export function createNamespacedRbac(packs: readonly Pack[], namespace: string): JsonObject[] {
  const reads = listReadResources(packs);
  const accounts = [INSTALLATION_NAME, AUDIT_ACCOUNT_NAME].map((name) => createServiceAccountSubject(name, namespace));
  return toSortedUnique(reads.flatMap(({ onlyIn }) => onlyIn ?? [])).flatMap((roleNamespace) => {
    const namespaceReads = reads.filter(({ onlyIn }) => onlyIn === roleNamespace);
    return createRoleWithBinding(
      createComponentMetadata(INSTALLATION_NAME, 'webhook', roleNamespace),
      createPolicyRules(namespaceReads, WATCH_VERBS),
      accounts,
    );
  });
}

/** Returns whether a rule of `packs` needs cluster-wide read access to Secrets, which is never granted. */
export function requiresClusterWideSecrets(packs: readonly Pack[]): boolean {
  return listReadResources(packs).some((read) => isSecret(read) && read.onlyIn === undefined);
}

function listReadResources(packs: readonly Pack[]): ReadResource[] {
  const auditedKinds = listRuleTargets(packs, 'audit', 'validate').map(({ kind }) => kind);
  return [...auditedKinds, ...auditedKinds.flatMap(getCopyNamespaceResources), ...listRequiredResources(packs)];
}

function isSecret({ group, plural }: Kind): boolean {
  return group === SECRET.group && plural === SECRET.plural;
}

function createClusterWideRules(reads: readonly ReadResource[], verbs: readonly string[]): PolicyRule[] {
  return createPolicyRules(
    reads.filter((read) => read.onlyIn === undefined && !isSecret(read)),
    verbs,
  );
}

function createPolicyRules(kinds: readonly Kind[], verbs: readonly string[]): PolicyRule[] {
  return toSortedUnique(kinds.map(({ group }) => group)).flatMap((group) => {
    const resources = toSortedUnique(kinds.filter((kind) => kind.group === group).flatMap(getResourcePlurals));
    return resources.length === 0 ? [] : [{ apiGroups: [group], resources, verbs }];
  });
}

/**
 * Returns the resource names to grant for a kind. A `*` plural expands to `members`, since a wildcard is never granted.
 */
function getResourcePlurals({ plural, members = [] }: Kind): readonly string[] {
  return plural === '*' ? members : [plural];
}
