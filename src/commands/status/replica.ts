// The status report of a replica. Any client that reaches the port can request it, so it never quotes the config or an
// error.
import { randomUUID } from 'node:crypto';
import { formatList } from '../../core/text.ts';
import { createFailedCheck, createOkCheck, formatLogHint, createWarningCheck, type StatusCheck } from './check.ts';
import { compareEntries, parseRegisteredEntries, type RegisteredEntries } from './entries.ts';
import { checkCertificate, checkExemptions } from './expiry.ts';
import { formatModeCounts, summarizeCustomRules, type LiveRules, type CustomRuleSummary } from './rules.ts';

/** Precedes the JSON in the denial message, to which the API server adds its own prefix. */
export const REPORT_MARKER = 'fleetgate status, version 1: ';
/** A legitimate query is a few kilobytes long. */
const MAX_QUERY_LENGTH = 256 * 1024;
const REPLICA_ID = randomUUID();

export interface ReplicaReport {
  /** A random id that distinguishes replicas. */
  readonly replica: string;
  readonly ready: boolean;
  readonly checks: readonly StatusCheck[];
  /** `status` runs discovery for these rules itself, so that a query never makes the server call the API server. */
  readonly ownRules: readonly CustomRuleSummary[];
}

type ConfigProblem = keyof ReturnType<typeof createConfigChecks>;

export interface ReplicaState extends LiveRules {
  readonly ready: boolean;
  /** In epoch milliseconds. */
  readonly certificateExpiry: number;
  readonly configProblems: readonly ConfigProblem[];
  /** The resources that are watched. */
  readonly state: readonly WatchedResource[];
}

interface WatchedResource {
  readonly resource: string;
  readonly readable: boolean;
  /** Whether the permission to read the resource comes from an optional Role. */
  readonly optional: boolean;
}

/**
 * Returns `REPORT_MARKER` followed by this replica's report as JSON.
 * @param query The JSON of `RegisteredEntries`; empty if the user may not read the webhook configurations.
 */
export function formatReplicaReport(query: string, replicaState: ReplicaState): string {
  const registered = parseQuery(query);
  const logHint = formatLogHint(registered?.namespace);
  const config = replicaState.configProblems.map((problem) => createConfigChecks(logHint)[problem]);
  const report: ReplicaReport = {
    replica: REPLICA_ID,
    ready: replicaState.ready,
    ownRules: summarizeCustomRules(replicaState),
    checks: [
      ...(registered ? compareEntries(registered, replicaState) : []),
      ...(config.length > 0
        ? config
        : [createOkCheck('config', `in effect; rules by mode: ${formatModeCounts(replicaState)}`)]),
      ...checkState(replicaState.state, logHint),
      checkCertificate('the serving certificate', replicaState.certificateExpiry, `renew it; ${logHint}`),
      ...checkExemptions(replicaState.enforcement.exemptions ?? []),
    ],
  };
  return REPORT_MARKER + JSON.stringify(report);
}

function parseQuery(query: string): RegisteredEntries | undefined {
  try {
    return query.length > MAX_QUERY_LENGTH ? undefined : parseRegisteredEntries(JSON.parse(query));
  } catch {
    return undefined;
  }
}

function createConfigChecks(logHint: string): Record<'rejected' | 'emptied' | 'empty' | 'restart-needed', StatusCheck> {
  const restoreRemediation = 'restore the file, or write {} in it if the defaults are intended';
  return {
    rejected: createFailedCheck(
      'config',
      'the config file was rejected; this replica keeps the last good one, but a new replica needs a fallback config to start',
      `fix the file; for the error, ${logHint}`,
    ),
    emptied: createFailedCheck(
      'config',
      'the config file was emptied; its modes and exemptions stay in effect only until a restart',
      restoreRemediation,
    ),
    empty: createWarningCheck('config', 'the config file is empty, so the defaults are in effect', restoreRemediation),
    'restart-needed': createFailedCheck(
      'config',
      'a change to packs, customRules or modules is not in effect, as it needs a restart',
      'apply the manifests for the new config, then restart the replicas',
    ),
  };
}

function checkState(state: readonly WatchedResource[], logHint: string): StatusCheck[] {
  const formatUnreadableResources = (optional: boolean): string =>
    formatList(
      state.filter((watched) => !watched.readable && watched.optional === optional).map(({ resource }) => resource),
      'and',
    );
  const [required, optional] = [formatUnreadableResources(false), formatUnreadableResources(true)];
  if (state.length === 0) return [createOkCheck('state', 'nothing is watched')];
  if (required) {
    const message = `cannot read ${required}, so the rules that need them are skipped or fail closed`;
    return [
      createFailedCheck('state', message, `apply the RBAC that fleetgate manifests prints; for the error, ${logHint}`),
    ];
  }
  return [
    createOkCheck(
      'state',
      `all resources are readable${optional && `, except ${optional}, which need an optional Role`}`,
    ),
  ];
}
