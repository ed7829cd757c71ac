import type { Command } from 'commander';
import type { KubeconfigOptions } from '../cluster/kubeconfig.ts';
import { UserError } from '../core/errors.ts';
import { escapeControlCharacters, quoteShellArgument } from '../core/text.ts';
import { resolveServiceAccount, type PlanExecutor, type MembershipRequest } from '../commands/membership/request.ts';
import { TargetCluster } from '../commands/membership/target-cluster.ts';
import { DEFAULT_KUBEFED_NAMESPACE } from '../kinds/kubefed.ts';
import { connectToCluster } from './connect.ts';
import { printNote } from './print.ts';

export interface MembershipFlags {
  readonly kubeconfig?: string;
  readonly clusterContext?: string;
  readonly hostClusterContext?: string;
  readonly hostClusterName?: string;
  readonly kubefedNamespace: string;
  readonly secretName?: string;
  readonly dryRun?: true;
}

type MembershipPlanner = (request: MembershipRequest) => Promise<PlanExecutor>;

/** Adds the arguments that `join` and `unjoin` share, with the same names as in kubefedctl. */
export function addMembershipFlags(command: Command, secretNameHelp: string): Command {
  return command
    .argument('<name>', 'name of the KubeFedCluster')
    .option('--kubeconfig <file>', 'kubeconfig with both contexts (default: $KUBECONFIG, then ~/.kube/config)')
    .option('--cluster-context <name>', "the member's context (default: the cluster's name)")
    .option('--host-cluster-context <name>', "the host's context (default: the current one)")
    .option(
      '--host-cluster-name <name>',
      "the host's name, used in the names of the member's ServiceAccount and roles (default: the host's context)",
    )
    .option('--kubefed-namespace <name>', 'namespace of the control plane', DEFAULT_KUBEFED_NAMESPACE)
    .option('--secret-name <name>', secretNameHelp)
    .option('--dry-run', 'run all checks and print the steps without making changes');
}

export async function changeMembership(
  name: string,
  flags: MembershipFlags,
  planChange: MembershipPlanner,
): Promise<void> {
  const abortController = new AbortController();
  let executePlan;
  try {
    executePlan = await planChange(await createMembershipRequest(name, flags));
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${error.message}; nothing was changed`) : error;
  }
  // Before this point a signal may terminate the process. Not `once`: a second SIGINT must not interrupt the rollback.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => abortController.abort());
  await executePlan(abortController.signal);
}

async function createMembershipRequest(name: string, flags: MembershipFlags): Promise<MembershipRequest> {
  const { kubeconfig, secretName, kubefedNamespace: namespace } = flags;
  const host = await connectClusterAs('host', { kubeconfig, context: flags.hostClusterContext });
  const kubeconfigFlag = kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`];
  return {
    name,
    host,
    secretName,
    account: resolveServiceAccount({ name, namespace, secretName, hostName: flags.hostClusterName ?? host.context }),
    dryRun: flags.dryRun ?? false,
    connectMember: () => connectClusterAs('member', { kubeconfig, context: flags.clusterContext ?? name }),
    printProgress: (line) => console.log(escapeControlCharacters(line)),
    formatKubectlCommand: (context, ...args) =>
      ['kubectl', ...kubeconfigFlag, `--context=${context}`, ...args].map(quoteShellArgument).join(' '),
  };
}

async function connectClusterAs(role: 'host' | 'member', options: KubeconfigOptions): Promise<TargetCluster> {
  return new TargetCluster(role, await connectToCluster(options, (line) => printNote(`${line} as the ${role}`)));
}
