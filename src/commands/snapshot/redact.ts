// Redacts the values that are never written to a snapshot, even if a rule reads them.
import { isObject, stringAt, type JsonObject } from '../../core/json.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import { WITHHELD } from '../../core/secrets.ts';
import { LAST_APPLIED } from '../../kinds/last-applied.ts';
import { POLICY_GROUP } from '../../kinds/policy.ts';

/** Server-managed fields, which change without any user edit. */
const VOLATILE_FIELD = /^(?:uid|resourceVersion|managedFields|(?:observedG|g)eneration|\w+Timestamp|last\w+Time)$/;
/** Fields that contain object content: raw object templates, and KubeFed overrides. */
const CONTENT_FIELDS = new Set(['object-templates-raw', 'clusterOverrides']);
/** Maps with user-defined keys, which must not be interpreted as field names. */
const USER_KEYED_MAPS = new Set(['labels', 'matchLabels', 'annotations']);
/** Fields that identify an embedded object or, in a Policy template, state whether it is enforced. */
const IDENTITY_FIELDS = new Set(['apiVersion', 'kind', 'name', 'namespace', 'remediationAction']);
const URL = /:\/\/[^\s"'<>]+/g;

/** Returns `value` with sorted keys, without the last-applied annotation, and with credentials in URLs masked. */
export function sanitizeValue(value: unknown): unknown {
  if (typeof value === 'string') return value.replace(URL, maskUrlCredentials);
  if (Array.isArray(value)) return value.map(sanitizeValue);
  if (!isObject(value)) return value;
  const keys = Object.keys(value).filter((key) => key !== LAST_APPLIED);
  return Object.fromEntries(keys.sort().map((key) => [key, sanitizeValue(value[key])]));
}

/**
 * Masks the user info, query and fragment of `url`, any of which may contain a token.
 * @param url The URL, starting at `://`.
 */
function maskUrlCredentials(url: string): string {
  // A password may contain a slash, but an `@` in a path, as in an image digest, does not terminate a password.
  const masked = url.replace(/^:\/\/(?:[^/:]*(:)(?!\d+\/).*|[^/]*)@/, (_all, colon?: string) =>
    colon ? '://***:***@' : '://***@',
  );
  // A fragment that is only a page anchor is preserved.
  return masked.replace(/[?#].+/, (rest) => (/[?=]/.test(rest) ? `${rest.charAt(0)}***` : rest));
}

/** Returns `object` with `WITHHELD` replacing Secret values, the content of embedded objects, and volatile fields. */
export function redactObject(object: JsonObject): JsonObject {
  const { group, kind } = getGroupVersionKind(object);
  const hasTemplate = kind.startsWith('Federated');
  const redactField = (value: unknown, key: string): unknown => {
    if (VOLATILE_FIELD.test(key) || CONTENT_FIELDS.has(key) || (hasTemplate && key === 'template'))
      return withholdValue(value);
    if (Array.isArray(value)) return value.map((item) => redactField(item, key));
    if (!isObject(value)) return value;
    if (USER_KEYED_MAPS.has(key)) return value;
    return isEmbedded(value, key) ? keepIdentityFields(value) : mapValues(value, redactField);
  };
  const result = mapValues(object, redactField);
  if (group !== '' || kind !== 'Secret') return result;
  // OpenShift also puts a token in a Secret's annotations.
  const redactSecretField = (value: unknown, key: string): unknown => {
    if (!isObject(value)) return value;
    return mapValues(
      value,
      key === 'metadata' ? redactSecretField : key === 'labels' ? (label) => label : withholdValue,
    );
  };
  return mapValues(result, redactSecretField);
}

/**
 * Returns whether `value` is an embedded object to be applied to a cluster. A providerSpec's `value` only resembles
 * one. A policy inside a Policy does not count, but the objects in it do.
 */
function isEmbedded(value: JsonObject, key: string): boolean {
  const isCompleteObject = stringAt(value, 'kind') !== '' && isObject(value.metadata) && key !== 'value';
  return (
    (isCompleteObject || key === 'objectDefinition' || key === 'manifests') &&
    getGroupVersionKind(value).group !== POLICY_GROUP
  );
}

function keepIdentityFields(embedded: JsonObject): JsonObject {
  return mapValues(embedded, (value, key) => {
    if (!isObject(value)) return IDENTITY_FIELDS.has(key) && typeof value === 'string' ? value : withholdValue(value);
    return key === 'metadata' || (key === 'spec' && 'remediationAction' in value)
      ? keepIdentityFields(value)
      : WITHHELD;
  });
}

function withholdValue(value: unknown): unknown {
  return value === '' || value === null ? value : WITHHELD;
}

function mapValues(map: JsonObject, transform: (value: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, transform(value, key)]));
}
