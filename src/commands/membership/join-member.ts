import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../core/errors.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import {
  matchesGrant,
  buildGrants,
  isAccountTokenSecret,
  buildNamespace,
  buildServiceAccount,
  buildTokenSecret,
  type ServiceAccountRef,
  type RbacGrant,
  type ObjectRef,
  type ControlPlaneScope,
} from './objects.ts';
import { createRequiredPermission, type RequiredPermission } from './permissions.ts';
import type { TargetCluster } from './target-cluster.ts';
import { planClaim, planCreate, planCreateNamespace, planDelete, type MembershipStep } from './steps.ts';
import { decodeToken } from './token.ts';

const POLL_TIMEOUT_SECONDS = 30;
const POLL_INTERVAL_MS = 100;
const LIST_NODES = { verb: 'list', group: '', resource: 'nodes' };

export interface JoinSteps {
  /** Steps that claim existing objects, so that the rollback of a concurrent join does not delete them. */
  readonly claims: readonly MembershipStep[];
  readonly steps: readonly MembershipStep[];
}

/** Returns the steps that create whichever of `account`, its token Secret and its RBAC objects `member` lacks. */
export async function planMemberSteps(
  member: TargetCluster,
  account: ServiceAccountRef,
  scope: ControlPlaneScope,
): Promise<JoinSteps> {
  const steps: MembershipStep[] = [];
  const namespace = buildNamespace(account);
  // The namespace may still be terminating, because unjoin suggests deleting it.
  const storedNamespace = await pollObject(
    member,
    namespace,
    (stored) => !metaOf(stored).deleting,
    'is still being deleted',
  );
  if (!storedNamespace) steps.push(planCreateNamespace(member, namespace));

  const storedAccount = await getLiveObject(member, buildServiceAccount(account));
  if (!storedAccount) steps.push(planCreate(member, buildServiceAccount(account)));

  const token = buildTokenSecret(account);
  const storedToken = await getLiveObject(member, token);
  if (storedToken && !isAccountTokenSecret(account, storedToken))
    throw createConflictError(member, token, "is not the service account's token");
  const issuedAccountUid = stringAt(storedToken, 'metadata', 'annotations', 'kubernetes.io/service-account.uid');
  // A token issued to an earlier service account with the same name is invalid.
  const isTokenStale =
    storedToken && (!storedAccount || !['', stringAt(storedAccount, 'metadata', 'uid')].includes(issuedAccountUid));
  if (isTokenStale) steps.push(planDelete(member, token, storedToken));
  if (isTokenStale || !storedToken) steps.push(planCreate(member, token));

  const claims = planClaim(member, buildServiceAccount(account), storedAccount);
  if (!isTokenStale) claims.push(...planClaim(member, token, storedToken));
  for (const grant of buildGrants(account).filter((grant) => grant.scope === scope)) {
    const grantSteps = await planGrantSteps(member, grant, account);
    claims.push(...grantSteps.claims);
    steps.push(...grantSteps.steps);
  }
  return { claims, steps };
}

async function planGrantSteps(member: TargetCluster, grant: RbacGrant, account: ServiceAccountRef): Promise<JoinSteps> {
  const { role, binding } = grant;
  const [storedRole, storedBinding] = await Promise.all([getLiveObject(member, role), getLiveObject(member, binding)]);
  if (storedBinding && !matchesGrant(storedBinding, grant, account))
    throw createConflictError(member, binding, 'is for another account or role');
  // RBAC lets a user grant permissions with `verb`, or by having all of them. A user with every permission has `verb`
  // too.
  const addGrantPermission = (verb: string, step: MembershipStep): MembershipStep => {
    const permission: RequiredPermission = {
      ...createRequiredPermission(verb, role),
      alternative: grant.isHealthCheck ? LIST_NODES : undefined,
    };
    return { ...step, requiredPermissions: [...step.requiredPermissions, permission] };
  };
  return {
    claims: [
      ...planClaim(member, role, storedRole).map((step) => addGrantPermission('escalate', step)),
      ...planClaim(member, binding, storedBinding).map((step) => addGrantPermission('bind', step)),
    ],
    steps: [
      ...(storedRole ? [] : [addGrantPermission('escalate', planCreate(member, role))]),
      ...(storedBinding ? [] : [addGrantPermission('bind', planCreate(member, binding))]),
    ],
  };
}

/** Waits until the member's token controller has populated the token Secret of `account`, and returns the Secret. */
export function waitForTokenSecret(
  member: TargetCluster,
  account: ServiceAccountRef,
  interrupt?: AbortSignal,
): Promise<JsonObject | undefined> {
  const timeoutMessage = "has no token; check that the member's kube-controller-manager is running";
  return pollObject(
    member,
    buildTokenSecret(account),
    (secret) => decodeToken(secret) !== '',
    timeoutMessage,
    interrupt,
  );
}

async function getLiveObject(member: TargetCluster, ref: ObjectRef): Promise<JsonObject | undefined> {
  const stored = await member.getObject(ref);
  if (metaOf(stored).deleting)
    throw new UserError(`${member.describeObject(ref)} is being deleted: retry join after the deletion completes`);
  return stored;
}

function createConflictError(member: TargetCluster, ref: ObjectRef, reason: string): UserError {
  return new UserError(`${member.describeObject(ref)} ${reason}: remove it, or choose another --host-cluster-name`);
}

async function pollObject(
  cluster: TargetCluster,
  ref: ObjectRef,
  isDone: (stored: JsonObject | undefined) => boolean,
  timeoutMessage: string,
  signal?: AbortSignal,
): Promise<JsonObject | undefined> {
  const deadline = Date.now() + POLL_TIMEOUT_SECONDS * 1000;
  while (Date.now() < deadline) {
    const stored = await cluster.getObject(ref);
    if (isDone(stored)) return stored;
    await sleep(POLL_INTERVAL_MS, undefined, { signal });
  }
  throw new UserError(`after ${POLL_TIMEOUT_SECONDS} seconds, ${cluster.describeObject(ref)} ${timeoutMessage}`);
}
