import { getApiPath } from '../../cluster/api-path.ts';
import { ApiError } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import type { Phase } from '../../core/targets.ts';
import { formatCount } from '../../core/text.ts';
import { STATUS_ENTRY_NAME, STATUS_LABEL, STATUS_TIMEOUT_SECONDS } from '../install/status-entry.ts';
import { createFailedCheck, createOkCheck, createUncheckedCheck, type StatusCheck } from './check.ts';
import { CONFIGURATION_KINDS } from './registration.ts';
import { REPORT_MARKER, type ReplicaReport } from './replica.ts';

/**
 * A replica closes the connection after its response, so that the Service selects a replica again. The API server first
 * reuses up to 25 idle connections.
 */
const BASE_DRY_RUN_LIMIT = 25;
const DRY_RUNS_PER_REPLICA = 10;

export interface DryRunOptions {
  readonly phase: Phase;
  /** The value of the label that the status entry selects. */
  readonly label: string;
  /** The first of these namespaces in which the user may create a ConfigMap is used. */
  readonly namespaces: readonly string[];
  readonly question: string;
  /** The number of replicas to collect reports from. */
  readonly replicas: number;
}

export interface DryRunResult {
  readonly check: StatusCheck;
  /** One report for each replica that responded. */
  readonly reports: readonly ReplicaReport[];
}

type DryRunOutcome =
  | { readonly report: ReplicaReport }
  | { readonly timedOut: boolean }
  /** The request was rejected before it reached fleetgate, or concurrently by another webhook. */
  | { readonly rejection: string };

/** Verifies connectivity from the API server to the replicas through one webhook configuration. */
export async function sendDryRuns(client: KubeClient, dryRun: DryRunOptions): Promise<DryRunResult> {
  const reports = new Map<string, ReplicaReport>();
  const route = `through the ${CONFIGURATION_KINDS[dryRun.phase]}`;
  const createResult = (check: StatusCheck): DryRunResult => ({ check, reports: [...reports.values()] });
  const [rejections, namespaces] = [[] as string[], [...dryRun.namespaces]];

  for (
    let remainingCount = BASE_DRY_RUN_LIMIT + DRY_RUNS_PER_REPLICA * dryRun.replicas;
    remainingCount > 0;
    remainingCount--
  ) {
    const [namespace] = namespaces;
    if (namespace === undefined || reports.size >= dryRun.replicas) break;
    const outcome = await sendDryRun(client, namespace, dryRun);
    if ('report' in outcome) reports.set(outcome.report.replica, outcome.report);
    else if ('timedOut' in outcome) return createResult(createNoResponseCheck(route, outcome.timedOut, reports.size));
    else {
      rejections.push(outcome.rejection);
      namespaces.shift();
    }
  }
  if (reports.size > 0) return createResult(createOkCheck('dry-run', `response received ${route}`));
  return createResult(
    createUncheckedCheck(
      'dry-run',
      `cannot send a dry run: ${rejections.join('; ')}`,
      'with --namespace, name a namespace in which you may create a ConfigMap; nothing is stored',
    ),
  );
}

function createNoResponseCheck(route: string, timedOut: boolean, responseCount: number): StatusCheck {
  const subject = responseCount > 0 ? `${formatCount(responseCount, 'replica')} responded, but a later call` : 'a call';
  const cause = timedOut
    ? 'look for a firewall or NetworkPolicy between the API server and the replicas'
    : 'a replica must be ready behind the Service or URL, with a certificate that the caBundle trusts';
  return createFailedCheck(
    'dry-run',
    `${subject} ${route} ${timedOut ? 'timed out' : 'got no response'}, so writes are not being validated`,
    `${cause}; the API server logs the error under ${STATUS_ENTRY_NAME}`,
  );
}

/**
 * Sends one dry run in `namespace`. The server returns its report by denying the request, since only a denial message
 * reaches the client untruncated.
 */
async function sendDryRun(
  client: KubeClient,
  namespace: string,
  { label, question }: DryRunOptions,
): Promise<DryRunOutcome> {
  const body = {
    metadata: { generateName: 'fleetgate-status-', labels: { [STATUS_LABEL]: label } },
    data: { question },
  };
  const path = getApiPath({ group: '', versions: ['v1'], plural: 'configmaps' }, { namespace });
  const startedAt = performance.now();
  try {
    await client.call('POST', path, { body, query: { dryRun: 'All' } });
    return { timedOut: performance.now() - startedAt >= STATUS_TIMEOUT_SECONDS * 1000 };
  } catch (error) {
    if (!(error instanceof ApiError) || error.status === 0 || error.status === 401) throw error;
    const markerIndex = error.message.indexOf(REPORT_MARKER);
    if (markerIndex < 0) return { rejection: error.message };
    return { report: JSON.parse(error.message.slice(markerIndex + REPORT_MARKER.length)) as ReplicaReport };
  }
}
