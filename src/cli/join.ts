import type { Command } from 'commander';
import type { AcceptedRisks } from '../commands/membership/connection.ts';
import { planJoin } from '../commands/membership/join.ts';
import { addMembershipFlags, changeMembership, type MembershipFlags } from './membership.ts';

export function defineCommand(command: Command): void {
  addMembershipFlags(command, "the host's Secret for the member's token (default: generated)")
    .option('--allow-insecure-tls', "let KubeFed skip verifying the member, if the member's context does")
    .option('--allow-proxy-password', "store the credentials in the context's proxy-url in the KubeFedCluster")
    .action((name: string, flags: MembershipFlags & AcceptedRisks) =>
      changeMembership(name, flags, (request) => planJoin(request, flags)),
    );
}
