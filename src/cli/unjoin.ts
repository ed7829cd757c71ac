import type { Command } from 'commander';
import { planUnjoin } from '../commands/membership/unjoin.ts';
import { addMembershipFlags, changeMembership, type MembershipFlags } from './membership.ts';

export function defineCommand(command: Command): void {
  addMembershipFlags(command, 'a leftover credential in the host to delete too')
    .option('--force', 'unjoin in the host even when the member is unreachable or its cleanup fails')
    .action((name: string, flags: MembershipFlags & { force?: true }) =>
      changeMembership(name, flags, (request) => planUnjoin(request, flags.force ?? false)),
    );
}
