import { getErrorMessage, UserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { isKubeFedCredential } from '../../kinds/kubefed-credential.ts';
import { metaOf } from '../../core/object.ts';
import { didYouMean, quote } from '../../core/text.ts';
import { checkPermissions } from './permissions.ts';
import { MemberRegistry } from './registry.ts';
import type { PlanExecutor, MembershipRequest } from './request.ts';
import { planDelete, type MembershipStep } from './steps.ts';
import { formatStepError } from './transaction.ts';
import { planMemberDeletions, getNamespaceCleanupHint } from './unjoin-member.ts';

interface MemberPlan {
  readonly steps: readonly MembershipStep[];
  readonly cleanupHint?: string | undefined;
  /** The error for which `--force` skips the member. */
  readonly skipReason?: string;
}

/**
 * Validates `request` against both clusters without writing. Returns the function that executes the unjoin. A deleted
 * service account cannot be restored, so there is no rollback: the KubeFedCluster is deleted last, and a second run
 * uses it to find the remaining objects.
 */
export async function planUnjoin(request: MembershipRequest, force: boolean): Promise<PlanExecutor> {
  const { name, printProgress, dryRun } = request;
  const registry = await MemberRegistry.read(request);
  // Without a KubeFedCluster, verify that this is the correct host. Otherwise the service account of a working member
  // would be treated as a leftover.
  if (!registry.cluster) await registry.getConfig();
  const member = await planMemberUnjoin(request, registry, force);
  const hostSteps = planHostDeletions(request, registry);
  await checkPermissions(hostSteps);

  return async () => {
    const steps = [...member.steps, ...hostSteps];
    const errors = member.skipReason === undefined ? [] : [member.skipReason];
    for (const step of steps) {
      try {
        if (!dryRun) await step.run();
        printProgress(dryRun ? `would ${step.description}` : step.description);
      } catch (error) {
        if (!force || step.cluster === request.host)
          throw new UserError(`${formatStepError(step, error)}; run unjoin again to finish`);
        errors.push(formatStepError(step, error));
      }
    }
    for (const message of errors) printProgress(`--force: ${message}`);
    if (errors.length > 0)
      printProgress(
        'the member may still contain the service account and its permissions: fix the error and run unjoin again',
      );
    if (member.cleanupHint !== undefined && steps.length > 0) printProgress(member.cleanupHint);

    const joinedNames = registry.clusters.map((cluster) => metaOf(cluster).name);
    if (steps.length === 0)
      printProgress(`${quote(name)} is not joined${didYouMean(name, joinedNames)}: nothing was changed`);
    else printProgress(dryRun ? 'dry run: nothing was changed' : `${quote(name)} is unjoined`);
  };
}

async function planMemberUnjoin(
  request: MembershipRequest,
  registry: MemberRegistry,
  force: boolean,
): Promise<MemberPlan> {
  try {
    registry.checkAccount();
    const member = await request.connectMember();
    await member.checkConnection();
    const steps = await planMemberDeletions(request, registry, member);
    await checkPermissions(steps);
    return { steps, cleanupHint: await getNamespaceCleanupHint(request, member) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (force) return { steps: [], skipReason: getErrorMessage(error) };
    throw new UserError(`${error.message} (--force unjoins in the host only)`);
  }
}

function planHostDeletions(
  { host, secretName, printProgress }: MembershipRequest,
  registry: MemberRegistry,
): MembershipStep[] {
  const { cluster, credential } = registry;
  const namedSecret = secretName === undefined ? undefined : registry.secrets.get(secretName);
  const steps: MembershipStep[] = [];
  for (const secret of new Set([...registry.listLeftoverSecrets(), namedSecret, credential])) {
    if (!secret) continue;
    const ref = registry.getSecretRef(metaOf(secret).name);
    const reason = getKeepReason(registry, secret);
    if (reason === undefined) steps.push(planDelete(host, ref, secret));
    else printProgress(`keep ${host.describeObject(ref)}: ${reason}`);
  }
  return cluster ? [...steps, planDelete(host, registry.clusterRef, cluster)] : steps;
}

function getKeepReason(registry: MemberRegistry, secret: JsonObject): string | undefined {
  const otherCluster = registry.otherClustersBySecret.get(metaOf(secret).name);
  if (otherCluster !== undefined) return `cluster ${quote(otherCluster)} uses it`;
  const isCreatedByJoin =
    secret === registry.credential ? isKubeFedCredential(secret) : registry.isLeftoverSecret(secret);
  return isCreatedByJoin ? undefined : 'it was not created by a join';
}
