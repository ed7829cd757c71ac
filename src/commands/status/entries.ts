import { createHash } from 'node:crypto';
import { jsonEqual, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { getResourceName } from '../../core/kind.ts';
import { listRuleTargets, type Phase } from '../../core/targets.ts';
import { formatList, truncateText } from '../../core/text.ts';
import { toSortedUnique } from '../install/objects.ts';
import { STATUS_ENTRY_NAME } from '../install/status-entry.ts';
import { createWebhookConfigurations } from '../install/webhooks.ts';
import { createFailedCheck, createOkCheck, type StatusCheck } from './check.ts';
import { CONFIGURATION_KINDS, PHASES, type StoredRegistration } from './registration.ts';
import { formatRuleList, type LiveRules } from './rules.ts';

/** The fields that determine which writes a webhook entry sends. */
interface EntrySummary {
  readonly name: string;
  readonly failurePolicy: string;
  /** Each has the form `OPERATION resource.group`, where any part may be `*`. */
  readonly writes: readonly string[];
  /** A SHA-256 digest, since match conditions name the exempted users. */
  readonly matchConditions: string;
}

/** The subset of a registration that `compareEntries` needs. `status` sends it to the server in the dry run. */
export interface RegisteredEntries extends Readonly<Partial<Record<Phase, readonly EntrySummary[]>>> {
  /** The namespace of the Service. */
  readonly namespace?: string;
}

export function summarizeRegistration({
  webhooks: { mutate, validate },
  service,
}: StoredRegistration): RegisteredEntries {
  return {
    namespace: service?.namespace,
    mutate: mutate && summarizeEntries(mutate),
    validate: validate && summarizeEntries(validate),
  };
}

/** Converts `value`, which is untrusted network input, to `RegisteredEntries`. */
export function parseRegisteredEntries(value: unknown): RegisteredEntries {
  const parsePhaseEntries = (phase: Phase): EntrySummary[] | undefined =>
    valueAt(value, phase) === undefined
      ? undefined
      : getListAt(value, phase).map((entry) => ({
          name: truncateText(stringAt(entry, 'name')),
          failurePolicy: stringAt(entry, 'failurePolicy'),
          writes: getListAt(entry, 'writes').filter((write) => typeof write === 'string'),
          matchConditions: stringAt(entry, 'matchConditions'),
        }));
  return {
    namespace: stringAt(value, 'namespace') || undefined,
    mutate: parsePhaseEntries('mutate'),
    validate: parsePhaseEntries('validate'),
  };
}

/**
 * Checks that the `registered` entries send every write that `rules` need and equal those generated from the config.
 */
export function compareEntries(registered: RegisteredEntries, rules: LiveRules): StatusCheck[] {
  const { namespace } = registered;
  const configurations = createWebhookConfigurations(rules, {
    metadata: {},
    namespace,
    createClientConfig: () => ({}),
  });
  const remedy = getEntriesRemediation(namespace);

  const checks = PHASES.flatMap((phase): StatusCheck[] => {
    const stored = registered[phase];
    if (!stored) return [];
    const kind = CONFIGURATION_KINDS[phase];
    const expected = summarizeEntries(
      getListAt(
        configurations.find((configuration) => configuration.kind === kind),
        'webhooks',
      ),
    );
    const differenceMessages = describeDifferences(expected, stored);
    return [
      ...describeUnmatchedWrites(phase, stored, rules).map((message) => createFailedCheck('entries', message, remedy)),
      ...(differenceMessages.length > 0
        ? [
            createFailedCheck(
              'entries',
              `the ${kind} does not match the config: ${differenceMessages.join('; ')}`,
              remedy,
            ),
          ]
        : []),
    ];
  });
  return checks.length > 0 ? checks : [createOkCheck('entries', 'the webhook entries match the rules that run')];
}

/**
 * Returns the remediation for webhook entries that differ from the expected ones.
 * @param namespace The namespace of the Service; undefined for a server outside the cluster.
 */
export function getEntriesRemediation(namespace: string | undefined): string {
  return namespace === undefined
    ? 'restart the server, which registers them again'
    : 'generate the manifests from the config that the replicas run (fleetgate manifests --config FILE), and apply them';
}

function describeUnmatchedWrites(phase: Phase, entries: readonly EntrySummary[], rules: LiveRules): string[] {
  const matchedWrites = new Set(entries.flatMap(({ writes }) => writes));
  const unmatchedTargets = listRuleTargets(rules.packs, 'admission', phase).filter(
    ({ operation, kind: { plural, group } }) =>
      !expandWrites([operation, '*'], [plural, `${plural}/*`, '*', '*/*'], [group, '*']).some((write) =>
        matchedWrites.has(write),
      ),
  );
  return [...Map.groupBy(unmatchedTargets, ({ kind }) => getResourceName(kind))].map(([resource, writes]) => {
    const operations = formatList(toSortedUnique(writes.map(({ operation }) => operation)), 'or');
    const ids = formatRuleList(writes.map(({ rule }) => rule.id));
    return `no entry of the ${CONFIGURATION_KINDS[phase]} sends ${operations} of ${resource}, so ${ids} cannot run`;
  });
}

function describeDifferences(expected: readonly EntrySummary[], stored: readonly EntrySummary[]): string[] {
  const changed = expected.flatMap((entry) => {
    const storedEntry = stored.find(({ name }) => name === entry.name);
    if (!storedEntry) return [`${entry.name} is missing`];
    const fields = [
      ...(jsonEqual(storedEntry.writes, entry.writes) ? [] : ['rules']),
      ...(['failurePolicy', 'matchConditions'] as const).filter((field) => storedEntry[field] !== entry[field]),
    ];
    return fields.length === 0 ? [] : [`${entry.name} differs in ${formatList(fields, 'and')}`];
  });
  const extra = stored.filter(({ name }) => !expected.some((entry) => entry.name === name));
  return [...changed, ...extra.map(({ name }) => `${name} is not needed`)];
}

function summarizeEntries(webhooks: readonly unknown[]): EntrySummary[] {
  return (webhooks as JsonObject[])
    .filter(({ name }) => name !== STATUS_ENTRY_NAME)
    .map((webhook) => {
      const writes = getListAt(webhook, 'rules').flatMap((rule) =>
        expandWrites(getListAt(rule, 'operations'), getListAt(rule, 'resources'), getListAt(rule, 'apiGroups')),
      );
      const expressions = getListAt(webhook, 'matchConditions').map((condition) => stringAt(condition, 'expression'));
      return {
        name: stringAt(webhook, 'name'),
        failurePolicy: stringAt(webhook, 'failurePolicy'),
        writes: toSortedUnique(writes),
        matchConditions: createHash('sha256').update(JSON.stringify(expressions)).digest('hex'),
      };
    });
}

function expandWrites(
  operations: readonly unknown[],
  resources: readonly unknown[],
  groups: readonly unknown[],
): string[] {
  return operations.flatMap((operation) =>
    resources.flatMap((resource) => groups.map((group) => `${String(operation)} ${String(resource)}.${String(group)}`)),
  );
}
