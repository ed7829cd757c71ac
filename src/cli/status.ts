import { Option, type Command } from 'commander';
import type { KubeconfigOptions } from '../cluster/kubeconfig.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { INSTALLATION_NAME } from '../commands/install/objects.ts';
import { LOCAL_CONFIGURATION_NAME } from '../commands/install/status-entry.ts';
import { escapeCiCommands } from '../report/ci-commands.ts';
import { getStatus } from '../commands/status/status.ts';
import { formatStatusLines } from '../commands/status/text.ts';
import { connectToCluster } from './connect.ts';
import { parseNamespaceName, createNameParser } from './flags.ts';
import { shouldUseColor, printLines } from './print.ts';

interface StatusFlags extends KubeconfigOptions {
  readonly name?: string;
  readonly namespace?: string;
  readonly output: 'text' | 'json';
}

const EXIT_CODES = { working: 0, 'not-working': 1, unknown: 2 } as const;

export function defineCommand(command: Command): void {
  command
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, ~/.kube/config, then the service account of the pod')
    .option('--context <name>', 'default: the current context')
    .option(
      '--name <name>',
      `name of the webhook configurations (default: ${INSTALLATION_NAME}, and ${LOCAL_CONFIGURATION_NAME} of serve --register)`,
      createNameParser('name', dnsSubdomainFault),
    )
    .option(
      '-n, --namespace <name>',
      "the namespace in which to create a ConfigMap as a dry run (default: fleetgate's own, then the context's)",
      parseNamespaceName,
    )
    .addOption(new Option('-o, --output <format>', 'output format').choices(['text', 'json']).default('text'))
    .action(runStatus);
}

async function runStatus(flags: StatusFlags): Promise<void> {
  const client = await connectToCluster(flags);
  try {
    const status = await getStatus(client, {
      names: flags.name === undefined ? [INSTALLATION_NAME, LOCAL_CONFIGURATION_NAME] : [flags.name],
      namespace: flags.namespace,
    });
    process.exitCode = EXIT_CODES[status.result];
    const lines =
      flags.output === 'json'
        ? JSON.stringify({ server: client.server, ...status }, null, 2).split('\n')
        : [...formatStatusLines(status, shouldUseColor())];
    await printLines(lines.map(escapeCiCommands));
  } finally {
    client.close();
  }
}
