import { UserError } from '../../core/errors.ts';
import { stringAt } from '../../core/json.ts';
import { quote } from '../../core/text.ts';
import { getApiEndpoint, isSameEndpoint } from './connection.ts';
import {
  matchesGrant,
  buildGrants,
  isAccountTokenSecret,
  getKubeFedConfigRef,
  buildNamespace,
  buildServiceAccount,
  buildTokenSecret,
} from './objects.ts';
import type { MemberRegistry } from './registry.ts';
import type { MembershipRequest } from './request.ts';
import type { TargetCluster } from './target-cluster.ts';
import { planDelete, type MembershipStep } from './steps.ts';
import { getTokenOwner } from './token.ts';

/** Returns the steps that delete the service account, its token and its RBAC objects of either scope from `member`. */
export async function planMemberDeletions(
  request: MembershipRequest,
  registry: MemberRegistry,
  member: TargetCluster,
): Promise<MembershipStep[]> {
  const { account, printProgress } = request;
  const storedAccount = await member.getObject(buildServiceAccount(account));
  const uid = stringAt(storedAccount, 'metadata', 'uid');
  const { cluster, credential } = registry;
  // The host may use a different address for the member. The stored token's account UID then identifies the cluster.
  const isIssuedByMember = uid !== '' && getTokenOwner(credential)?.uid === uid;
  if (cluster && !isIssuedByMember && !isSameEndpoint(getApiEndpoint(cluster), member.client.server)) {
    throw new UserError(
      `${quote(request.name)} is joined at ${quote(getApiEndpoint(cluster))}, but ${member.description} is at ` +
        `${quote(member.client.server)}: check --cluster-context`,
    );
  }
  for (const [secretName, otherCluster] of registry.otherClustersBySecret) {
    if (uid === '' || getTokenOwner(registry.secrets.get(secretName))?.uid !== uid) continue;
    printProgress(
      `keep ${member.describeObject(buildServiceAccount(account))} and its permissions: cluster ${quote(otherCluster)} uses its token`,
    );
    return [];
  }

  const steps: MembershipStep[] = [];
  for (const grant of buildGrants(account)) {
    const [role, binding] = await Promise.all([member.getObject(grant.role), member.getObject(grant.binding)]);
    if (binding && !matchesGrant(binding, grant, account)) {
      printProgress(`keep ${member.describeObject(grant.binding)} and its role: it is for another account or role`);
      continue;
    }
    if (binding) steps.push(planDelete(member, grant.binding, binding));
    if (role) steps.push(planDelete(member, grant.role, role));
  }
  const token = await member.getObject(buildTokenSecret(account));
  if (token && isAccountTokenSecret(account, token)) steps.push(planDelete(member, buildTokenSecret(account), token));
  if (storedAccount) steps.push(planDelete(member, buildServiceAccount(account), storedAccount));
  return steps;
}

/**
 * Returns a message with the command that deletes the member's namespace. Returns undefined if the namespace does not
 * exist or contains a control plane, as when the host is also a member.
 */
export async function getNamespaceCleanupHint(
  { account, formatKubectlCommand }: MembershipRequest,
  member: TargetCluster,
): Promise<string | undefined> {
  const namespace = buildNamespace(account);
  const keptMessage = `keep ${member.describeObject(namespace)}, which may contain workloads`;
  try {
    if (!(await member.getObject(namespace)) || (await member.getObject(getKubeFedConfigRef(account.namespace))))
      return undefined;
  } catch {
    // Suggest the command only if the namespace is known to contain no control plane.
    return keptMessage;
  }
  return `${keptMessage}; to delete it: ${formatKubectlCommand(member.context, 'delete', 'namespace', namespace.name)}`;
}
