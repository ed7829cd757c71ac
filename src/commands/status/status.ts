import { hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { Discovery } from '../../cluster/discovery.ts';
import { ADMISSION_GROUP } from '../../cluster/webhook-configurations.ts';
import { getErrorMessage } from '../../core/errors.ts';
import { stringAt } from '../../core/json.ts';
import type { Phase } from '../../core/targets.ts';
import { formatList } from '../../core/text.ts';
import { STATUS_ENTRY_NAME, STATUS_LABEL, formatStatusLabelValue } from '../install/status-entry.ts';
import { createFailedCheck, createOkCheck, STATUS_TOPICS, createUncheckedCheck, type StatusCheck } from './check.ts';
import { sendDryRuns, type DryRunResult } from './dry-run.ts';
import { summarizeRegistration } from './entries.ts';
import { checkEntryFilters } from './entry-filters.ts';
import {
  checkCaBundles,
  checkClientConfigs,
  checkConfigurationsExist,
  CONFIGURATION_KINDS,
  isRegistered,
  PHASES,
  readRegistration,
  findStatusEntry,
  type StoredRegistration,
} from './registration.ts';
import type { ReplicaReport } from './replica.ts';
import { checkRuleResources } from './rules.ts';
import { checkSelectors } from './selectors.ts';
import { checkWorkload, readWorkload } from './workload.ts';

/** The topics that require a report from a replica. */
const REPLICA_TOPICS = ['entries', 'rules', 'config', 'state', 'exemptions'] as const;

export interface StatusOptions {
  /** The candidate names of the webhook configurations. The first is the default. */
  readonly names: readonly [string, ...string[]];
  /** The namespace of the dry run. Default: that of fleetgate, then that of the context. */
  readonly namespace?: string | undefined;
}

export interface InstallationStatus {
  /** The name of the webhook configurations. */
  readonly name: string;
  readonly checks: readonly StatusCheck[];
}

export interface Status {
  /** `unknown`: nothing failed, but something could not be checked. */
  readonly result: 'working' | 'not-working' | 'unknown';
  readonly installations: readonly InstallationStatus[];
}

export async function getStatus(client: KubeClient, options: StatusOptions): Promise<Status> {
  const candidates = await Promise.all(
    options.names.map((name) => inspectInstallation(client, name, options.namespace)),
  );
  const existing = candidates.filter(({ exists }) => exists);
  const installations = (existing.length > 0 ? existing : candidates.slice(0, 1)).map(({ name, checks }) => ({
    name,
    checks: checks.toSorted((a, b) => STATUS_TOPICS.indexOf(a.topic) - STATUS_TOPICS.indexOf(b.topic)),
  }));
  const results = new Set(installations.flatMap(({ checks }) => checks.map(({ result }) => result)));
  if (results.has('failed')) return { result: 'not-working', installations };
  return { result: results.has('unchecked') ? 'unknown' : 'working', installations };
}

async function inspectInstallation(
  client: KubeClient,
  name: string,
  namespace: string | undefined,
): Promise<InstallationStatus & { exists: boolean }> {
  const checks: StatusCheck[] = [];
  let registration: StoredRegistration | undefined;
  try {
    registration = await readRegistration(client, name);
    checks.push(...checkRegistration(name, registration));
    if (!isRegistered(registration)) return { name, checks, exists: false };
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    const remedy = `request the get permission on both kinds of webhook configuration (${ADMISSION_GROUP}) named ${name}`;
    checks.push(
      createUncheckedCheck(
        'registration',
        `${getErrorMessage(error)}; replicas, entries and the caBundle are not checked either`,
        remedy,
      ),
    );
  }

  const service = registration?.service;
  const workload = service && (await readWorkload(client, service));
  const dryRunOptions = {
    namespaces: namespace
      ? [namespace]
      : [...new Set([service?.namespace ?? [], client.config.namespace ?? 'default'].flat())],
    question: registration ? JSON.stringify(summarizeRegistration(registration)) : '',
    replicas: workload && 'desiredCount' in workload ? Math.max(workload.desiredCount, workload.readyCount, 1) : 1,
  };
  const dryRuns = await Promise.all(
    PHASES.filter((phase) => !registration || registration.webhooks[phase]).map(
      async (phase): Promise<DryRunResult> => {
        const label = registration ? getStatusLabelValue(registration, phase) : formatStatusLabelValue(name, phase);
        return label
          ? sendDryRuns(client, { ...dryRunOptions, phase, label })
          : { check: createMissingEntryCheck(phase), reports: [] };
      },
    ),
  );
  const reports = [
    ...new Map(dryRuns.flatMap((dryRun) => dryRun.reports).map((report) => [report.replica, report])).values(),
  ];
  const filterChecks = registration
    ? [...checkEntryFilters(registration), ...(await checkSelectors(client, registration))]
    : [];
  checks.push(
    ...dryRuns.map(({ check }) => check),
    ...dropContradictedChecks([...filterChecks, ...(await collectReplicaChecks(client, reports))]),
  );

  if (workload) checks.push(checkWorkload(workload, service, reports.filter(({ ready }) => ready).length));
  if (registration?.url && dryRuns.every(({ check }) => check.result === 'failed') && reports.length === 0) {
    const removalCommand = `kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration ${name}`;
    checks.push(
      createFailedCheck(
        'replicas',
        `no server responds at ${registration.url}`,
        `start it again, or run: ${removalCommand}`,
      ),
    );
  }
  return { name, checks: deduplicateChecks(checks), exists: registration !== undefined || reports.length > 0 };
}

function checkRegistration(name: string, registration: StoredRegistration): StatusCheck[] {
  const { service, url } = registration;
  const problems = [...checkConfigurationsExist(name, registration), ...checkClientConfigs(registration)];
  const address = service ? `Service ${service.namespace}/${service.name}` : (url ?? 'nothing');
  const registered = createOkCheck('registration', `both webhook configurations call ${address}`);
  return [...(problems.length > 0 ? problems : [registered]), ...checkCaBundles(registration)];
}

function getStatusLabelValue({ webhooks }: StoredRegistration, phase: Phase): string {
  return stringAt(findStatusEntry(webhooks[phase]), 'objectSelector', 'matchLabels', STATUS_LABEL);
}

function createMissingEntryCheck(phase: Phase): StatusCheck {
  const message = `the ${CONFIGURATION_KINDS[phase]} has no entry ${STATUS_ENTRY_NAME} for the dry run`;
  return createUncheckedCheck(
    'dry-run',
    message,
    'upgrade the installation to this version, or apply its manifests again',
  );
}

async function collectReplicaChecks(client: KubeClient, reports: readonly ReplicaReport[]): Promise<StatusCheck[]> {
  if (reports.length === 0) {
    const message = `no replica responded, so cannot check ${formatList(REPLICA_TOPICS, 'or')}`;
    return [createUncheckedCheck('config', message, 'run this again once the dry run gets a response')];
  }
  const customRules = reports.flatMap((report) => report.ownRules);
  const resourceChecks =
    customRules.length > 0 ? await checkRuleResources(customRules, await Discovery.create(client)) : [];
  return [...reports.flatMap((report) => report.checks), ...resourceChecks];
}

/** Drops the `ok` checks of each topic that has a failure, such as one replica's "all resources are readable". */
function dropContradictedChecks(checks: readonly StatusCheck[]): StatusCheck[] {
  const failedTopics = new Set(checks.filter(({ result }) => result === 'failed').map(({ topic }) => topic));
  return checks.filter(({ result, topic }) => result !== 'ok' || !failedTopics.has(topic));
}

/**
 * Returns one check for each distinct message. The replicas and the two configurations mostly report the same checks.
 */
function deduplicateChecks(checks: readonly StatusCheck[]): StatusCheck[] {
  return [...new Map(checks.map((check) => [check.message, check])).values()];
}
