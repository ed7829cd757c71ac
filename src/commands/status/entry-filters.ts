// The fields of a webhook entry that can filter requests and whose expected values do not depend on the config.
// `matchPolicy` is not among them: it has no effect while `apiVersions` is `*`.
import { jsonEqual, getListAt, stringAt, type JsonObject } from '../../core/json.ts';
import { formatList } from '../../core/text.ts';
import { STATUS_ENTRY_NAME } from '../install/status-entry.ts';
import { createFailedCheck, createWarningCheck, type StatusCheck } from './check.ts';
import { getEntriesRemediation } from './entries.ts';
import { CONFIGURATION_KINDS, PHASES, type StoredRegistration } from './registration.ts';

const SELECTOR_FIELDS = ['namespaceSelector', 'objectSelector'];

export interface StoredEntry {
  /** Identifies the entry in a message. */
  readonly title: string;
  readonly webhook: JsonObject;
}

/** Returns every entry except those of the status dry run. */
export function listStoredEntries({ webhooks }: StoredRegistration): StoredEntry[] {
  return PHASES.flatMap((phase) =>
    (webhooks[phase] ?? [])
      .filter(({ name }) => name !== STATUS_ENTRY_NAME)
      .map((webhook) => ({ title: `${stringAt(webhook, 'name')} of the ${CONFIGURATION_KINDS[phase]}`, webhook })),
  );
}

/** Returns the names of the selector fields that are set. The API server stores an absent selector as `{}`. */
export function getSelectorFields(webhook: JsonObject): string[] {
  return SELECTOR_FIELDS.filter((field) => Object.keys(webhook[field] ?? {}).length > 0);
}

/**
 * Checks each entry for fields that filter requests. A selector is only a warning here, since administrators and
 * managed platforms add one to exclude namespaces.
 */
export function checkEntryFilters(registration: StoredRegistration): StatusCheck[] {
  const remediation = getEntriesRemediation(registration.service?.namespace);
  return listStoredEntries(registration).flatMap(({ title, webhook }) => {
    const checks = findRestrictions(webhook).map((restriction) =>
      createFailedCheck('entries', `${title} has ${restriction}`, remediation),
    );
    const selectorFields = getSelectorFields(webhook);
    if (selectorFields.length === 0) return checks;
    const message = `${title} can skip writes because of its ${formatList(selectorFields, 'and')}`;
    return [
      ...checks,
      createWarningCheck(
        'entries',
        message,
        'remove the selector unless it is intended; the manifests of this version set none',
      ),
    ];
  });
}

function findRestrictions(webhook: JsonObject): string[] {
  const fields: [name: string, actual: unknown, expected: unknown][] = [
    ['admissionReviewVersions[0]', getListAt(webhook, 'admissionReviewVersions')[0], 'v1'],
  ];
  for (const [index, { scope, apiVersions }] of (getListAt(webhook, 'rules') as JsonObject[]).entries())
    fields.push([`rules[${index}].scope`, scope, '*'], [`rules[${index}].apiVersions`, apiVersions, ['*']]);
  return fields
    .filter(([, actual, expected]) => !jsonEqual(actual, expected))
    .map(([name, actual, expected]) => `${name} ${JSON.stringify(actual)} instead of ${JSON.stringify(expected)}`);
}
