import { UserError } from '../../core/errors.ts';
import { dnsLabelFault, dnsSubdomainFault } from '../../core/names.ts';
import { quote } from '../../core/text.ts';
import type { ServiceAccountRef } from './objects.ts';
import type { TargetCluster } from './target-cluster.ts';

/** The arguments and dependencies of a `join` or `unjoin` command. */
export interface MembershipRequest {
  readonly name: string;
  readonly account: ServiceAccountRef;
  readonly secretName: string | undefined;
  readonly dryRun: boolean;
  readonly host: TargetCluster;
  readonly connectMember: () => Promise<TargetCluster>;
  /** Prints one line of progress output. */
  readonly printProgress: (line: string) => void;
  /** Returns a kubectl command line for the user to run against `context`. */
  readonly formatKubectlCommand: (context: string, ...args: string[]) => string;
}

/** Performs the writes of a validated request. */
export type PlanExecutor = (interrupt: AbortSignal) => Promise<void>;

interface RequestNames {
  readonly name: string;
  readonly hostName: string;
  readonly namespace: string;
  readonly secretName: string | undefined;
}

/** Validates the user-supplied names, and returns the service account derived from them. */
export function resolveServiceAccount({ name, hostName, namespace, secretName }: RequestNames): ServiceAccountRef {
  const account = { name: `${name}-${hostName}`, namespace };
  assertValidName(
    `cluster name ${quote(name)}`,
    dnsSubdomainFault(name),
    '; pass a context name with --cluster-context',
  );
  assertValidName(`--kubefed-namespace ${quote(namespace)}`, dnsLabelFault(namespace));
  if (secretName !== undefined) assertValidName(`--secret-name ${quote(secretName)}`, dnsSubdomainFault(secretName));
  const remediation = '; choose its second part with --host-cluster-name';
  assertValidName(`service account name ${quote(account.name)}`, dnsSubdomainFault(account.name), remediation);
  return account;
}

function assertValidName(description: string, error: string | undefined, remediation = ''): void {
  if (error !== undefined) throw new UserError(`${description} is not valid: ${error}${remediation}`);
}
