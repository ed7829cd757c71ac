import { getApiPath } from '../../cluster/api-path.ts';
import { hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import type { Discovery } from '../../cluster/discovery.ts';
import { getErrorMessage } from '../../core/errors.ts';
import { jsonEqual, stringAt } from '../../core/json.ts';
import { getApiVersion, getResourceName, type Kind } from '../../core/kind.ts';
import { formatCount } from '../../core/text.ts';
import type { CheckedObject } from '../../report/result.ts';
import { MANAGED_BY_LABEL, buildReports, getReportScope, type Report } from './open-reports.ts';
import type { RuleIdLookup } from './plan.ts';

const OPEN_REPORTS = { group: 'openreports.io', versions: ['v1alpha1'] } as const;
const REPORT: Kind = { ...OPEN_REPORTS, kind: 'Report', plural: 'reports', namespaced: true };
const CLUSTER_REPORT: Kind = { ...OPEN_REPORTS, kind: 'ClusterReport', plural: 'clusterreports', namespaced: false };
const MAX_CONCURRENT_WRITES = 8;

export interface AuditedObjects {
  readonly checked: readonly CheckedObject[];
  /** Returns the rules that ran. The stored results of other rules are preserved. */
  readonly getExecutedRules: RuleIdLookup;
  /** Set when only this namespace was audited. */
  readonly namespace?: string | undefined;
}

/** Reconciles fleetgate's reports in the cluster with `audited`. Returns the error messages. */
export async function writeReports(
  client: KubeClient,
  discovery: Discovery,
  audited: AuditedObjects,
): Promise<string[]> {
  const failures: string[] = [];
  for (const kind of audited.namespace === undefined ? [REPORT, CLUSTER_REPORT] : [REPORT]) {
    try {
      const [servedKind] = await discovery.findKinds(kind);
      if (!servedKind) throw new Error('its CRD is not installed');
      await reconcileReports(client, servedKind, audited);
    } catch (error) {
      failures.push(`cannot write ${getResourceName(kind)}: ${getErrorMessage(error)}`);
    }
  }
  return failures;
}

async function reconcileReports(
  client: KubeClient,
  kind: Kind,
  { checked, getExecutedRules, namespace }: AuditedObjects,
): Promise<void> {
  const wasAudited = (report: Report): boolean => {
    const scope = getReportScope(report);
    return scope !== undefined && getExecutedRules(scope.group, scope.kind, scope.namespace).size > 0;
  };
  const stored = (await listManagedReports(client, kind, namespace)).filter(wasAudited);
  const inScope = checked.filter(({ object }) => (object.namespace !== '') === kind.namespaced);
  const desired = buildReports(inScope, stored, getExecutedRules).filter(wasAudited);

  const storedByKey = new Map(stored.map((report) => [getReportKey(report), report]));
  const desiredKeys = new Set(desired.map(getReportKey));
  await processReports(desired, (report) => writeReport(client, kind, report, storedByKey.get(getReportKey(report))));
  // Deleted last, since a result may be moving from a stale report to a retained one.
  const stale = stored.filter((report) => !desiredKeys.has(getReportKey(report)));
  await processReports(stale, (report) => deleteReport(client, kind, report));
}

async function listManagedReports(client: KubeClient, kind: Kind, namespace: string | undefined): Promise<Report[]> {
  const reports: Report[] = [];
  const query = { labelSelector: `${MANAGED_BY_LABEL}=fleetgate` };
  for await (const { items } of client.listPages(getApiPath(kind, { namespace }), { query })) {
    reports.push(...(items as unknown as Report[]));
  }
  return reports;
}

async function writeReport(client: KubeClient, kind: Kind, report: Report, stored: Report | undefined): Promise<void> {
  const { namespace, name } = report.metadata;
  const body = { apiVersion: getApiVersion(kind), kind: kind.kind, ...report };
  if (stored) {
    if (jsonEqual([stored.summary, stored.results], [report.summary, report.results])) return;
    await client.call('PUT', getApiPath(kind, { namespace, name }), { body: { ...body, metadata: stored.metadata } });
    return;
  }
  try {
    await client.call('POST', getApiPath(kind, { namespace }), { body });
  } catch (error) {
    const isNamespaceTerminating =
      hasStatus(error, 404) || getErrorMessage(error).includes('because it is being terminated');
    if (!namespace || !isNamespaceTerminating) throw error;
  }
}

async function deleteReport(client: KubeClient, kind: Kind, { metadata }: Report): Promise<void> {
  // A run with other rules may have added results since this was read.
  const body = {
    preconditions: { uid: stringAt(metadata, 'uid'), resourceVersion: stringAt(metadata, 'resourceVersion') },
  };
  try {
    await client.call('DELETE', getApiPath(kind, { namespace: metadata.namespace, name: metadata.name }), { body });
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
  }
}

/** Calls `processReport` on all `reports` with bounded concurrency, and then throws the first failure. */
async function processReports(
  reports: readonly Report[],
  processReport: (report: Report) => Promise<void>,
): Promise<void> {
  const queue = reports.values();
  const failures: string[] = [];
  const runWorker = async (): Promise<void> => {
    for (const report of queue) {
      await processReport(report).catch((error: unknown) =>
        failures.push(`${getReportKey(report)}: ${getErrorMessage(error)}`),
      );
    }
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_WRITES }, runWorker));
  const [firstFailure] = failures.sort();
  if (firstFailure)
    throw new Error(
      failures.length > 1 ? `${firstFailure} (and ${formatCount(failures.length - 1, 'more report')})` : firstFailure,
    );
}

function getReportKey({ metadata: { namespace, name } }: Report): string {
  return namespace ? `${namespace}/${name}` : name;
}
