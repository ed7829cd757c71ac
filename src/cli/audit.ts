import { Option, type Command } from 'commander';
import { Discovery } from '../cluster/discovery.ts';
import type { KubeconfigOptions } from '../cluster/kubeconfig.ts';
import { loadSetup } from '../config/setup.ts';
import { formatCount, escapeControlCharacters, truncateText } from '../core/text.ts';
import { writeReports } from '../commands/audit/write-reports.ts';
import { auditCluster, type AuditOptions } from '../commands/audit/audit.ts';
import { ResultCollector } from '../report/result-collector.ts';
import { connectToCluster } from './connect.ts';
import { createConfigOption, type ConfigFlag } from './flags.ts';
import { collectGarbageEarly } from './garbage-collection.ts';
import { addReportOptions, reportScanResult, type ReportFlags } from './report.ts';

interface AuditFlags extends ConfigFlag, ReportFlags, KubeconfigOptions {
  readonly namespace?: string;
  readonly writeReports?: boolean;
}

export function defineCommand(command: Command): void {
  command
    .option('--kubeconfig <file>', 'default: $KUBECONFIG, ~/.kube/config, then the service account of the pod')
    .option('--context <name>', 'default: the current context')
    .option('-n, --namespace <name>', 'only the objects in this namespace (default: the whole cluster)')
    .addOption(new Option('-A, --all-namespaces', 'the whole cluster, which is the default').conflicts('namespace'))
    .option('--write-reports', 'create or update openreports.io Reports and ClusterReports')
    .addOption(createConfigOption());
  addReportOptions(command).action(runAudit);
}

async function runAudit(flags: AuditFlags): Promise<void> {
  collectGarbageEarly();
  const { namespace } = flags;
  const [{ packs, enforcement }, client] = await Promise.all([loadSetup(flags.config), connectToCluster(flags)]);
  const collector = new ResultCollector({ listAudited: true });
  try {
    const discovery = await Discovery.create(client);
    const onProgress: AuditOptions['onProgress'] = ({ kind }, checkedCount) =>
      showProgress(`${formatCount(checkedCount, 'object')} checked: ${kind}`);
    const getExecutedRules = await auditCluster(
      { client, discovery, packs, enforcement, namespace, onProgress },
      collector,
    );
    if (flags.writeReports) {
      showProgress('writing reports');
      const { checked } = collector.getResult();
      for (const failure of await writeReports(client, discovery, { checked, getExecutedRules, namespace }))
        collector.addError(failure);
    }
  } finally {
    showProgress('');
    client.close();
  }
  await reportScanResult(collector.getResult(), flags, packs);
}

function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return;
  stderr.cursorTo(0);
  stderr.write(truncateText(escapeControlCharacters(text), (stderr.columns || 80) - 1));
  stderr.clearLine(1);
}
