import { UserError } from '../../core/errors.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { quote } from '../../core/text.ts';
import {
  checkConnectionRisks,
  checkServerName,
  checkToken,
  getMemberConnection,
  canConnect,
  getApiEndpoint,
  isSameEndpoint,
  type AcceptedRisks,
  type MemberConnection,
} from './connection.ts';
import { waitForTokenSecret, planMemberSteps, type JoinSteps } from './join-member.ts';
import { chooseSecretName } from './join-secret.ts';
import { buildTokenSecret, type ControlPlaneScope } from './objects.ts';
import { checkPermissions } from './permissions.ts';
import { MemberRegistry } from './registry.ts';
import type { PlanExecutor, MembershipRequest } from './request.ts';
import type { TargetCluster } from './target-cluster.ts';
import { planClaim, planCreate, planUpdate, type MembershipStep } from './steps.ts';
import { decodeToken } from './token.ts';
import { runTransaction } from './transaction.ts';

/** Validates `request` against both clusters without writing. Returns the function that executes the join. */
export async function planJoin(request: MembershipRequest, acceptedRisks: AcceptedRisks): Promise<PlanExecutor> {
  const { name, account, printProgress } = request;
  const member = await request.connectMember();
  const registry = await MemberRegistry.read(request);
  const scope = getControlPlaneScope(await registry.getConfig());
  // A cluster that is already joined keeps its own settings.
  if (!registry.cluster) checkConnectionRisks(member, acceptedRisks);
  await member.checkConnection();
  await checkServerName(member);
  if (registry.cluster) checkSameCluster(registry.cluster, member);
  registry.checkAccount();

  const memberPlan = await planMemberSteps(member, account, scope);
  const hostPlan = await planHostSteps(request, registry, member);
  // Claims run newest first, the order in which a failed join deletes the objects, so the first claim fails if a
  // rollback has started. They run even if no other write is needed, because the join that created the objects may
  // still fail.
  const claims = [...memberPlan.claims, ...hostPlan.claims].reverse();
  const steps = [...claims, ...memberPlan.steps, ...hostPlan.steps];
  await checkPermissions(steps);
  return async (interrupt) => {
    if (request.dryRun) for (const { description } of steps) printProgress(`would ${description}`);
    else await runTransaction(steps, interrupt, printProgress);
    printProgress(request.dryRun ? 'dry run: nothing was changed' : `${quote(name)} is joined`);
  };
}

/**
 * Returns the scope of `config`. It determines whether the account gets cluster-wide permissions, so it has no default.
 */
function getControlPlaneScope(config: JsonObject): ControlPlaneScope {
  const scope = stringAt(config, 'spec', 'scope');
  if (scope === 'Cluster' || scope === 'Namespaced') return scope;
  throw new UserError(`the host's KubeFedConfig has scope ${quote(scope)}: set it to Cluster or Namespaced`);
}

function checkSameCluster(cluster: JsonObject, member: TargetCluster): void {
  const { name, deleting } = metaOf(cluster);
  if (deleting)
    throw new UserError(`KubeFedCluster ${quote(name)} is being deleted: retry join after the deletion completes`);
  if (isSameEndpoint(getApiEndpoint(cluster), member.client.server)) return;
  throw new UserError(
    `${quote(name)} is already joined at ${quote(getApiEndpoint(cluster))}, but ${member.description} is at ` +
      `${quote(member.client.server)}: check --cluster-context, choose another name, or unjoin it first`,
  );
}

/**
 * Returns the steps that store the token and the KubeFedCluster in the host. The KubeFedCluster is written last, so
 * that KubeFed never sees a cluster whose token is missing or unverified.
 */
async function planHostSteps(
  request: MembershipRequest,
  registry: MemberRegistry,
  member: TargetCluster,
): Promise<JoinSteps> {
  const { host, account } = request;
  const secret = registry.getSecretRef(chooseSecretName(request, registry));
  const storedSecret = registry.secrets.get(secret.name);
  let connection = getMemberConnection(member);
  let data = {};

  const fetchTokenStep: MembershipStep = {
    cluster: member,
    description: `try the token of ${member.describeObject(buildTokenSecret(account))}`,
    requiredPermissions: [],
    run: async (interrupt) => {
      const issuedSecret = await waitForTokenSecret(member, account, interrupt);
      const connectionWithClusterCa = {
        ...connection,
        caBundle: stringAt(issuedSecret, 'data', 'ca.crt') || undefined,
      };
      // An endpoint with a public certificate is not signed by the cluster CA.
      if (!connection.caBundle && (await canConnect(connectionWithClusterCa))) connection = connectionWithClusterCa;
      await checkToken(connection, decodeToken(issuedSecret));
      data = { token: stringAt(issuedSecret, 'data', 'token') };
      return true;
    },
  };
  const steps = [
    fetchTokenStep,
    storedSecret
      ? planUpdate(host, secret, storedSecret, 'data', () => ({ ...(storedSecret.data as object), ...data }))
      : planCreate(host, { ...secret, content: {} }, () => ({ data })),
  ];

  const { cluster, clusterRef } = registry;
  const claims = [...planClaim(host, secret, storedSecret), ...planClaim(host, clusterRef, cluster)];
  if (!cluster) {
    const getContent = (): JsonObject => ({ spec: { ...connection, secretRef: { name: secret.name } } });
    return { claims, steps: [...steps, planCreate(host, { ...clusterRef, content: {} }, getContent)] };
  }
  // A member that was rebuilt at the same address has a new CA.
  const storedConnection = cluster.spec as MemberConnection;
  if (
    storedConnection.disabledTLSValidations?.length ||
    (await canConnect({ ...connection, caBundle: storedConnection.caBundle }))
  )
    return { claims, steps };
  const renewCaStep = planUpdate(host, clusterRef, cluster, 'spec', () => ({
    ...storedConnection,
    caBundle: connection.caBundle,
  }));
  return { claims, steps: [...steps, renewCaStep] };
}
