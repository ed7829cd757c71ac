import jsonPatch from 'fast-json-patch';
import { stringAt, type JsonObject } from '../core/json.ts';
import { formatCount, escapeControlCharacters, truncateText } from '../core/text.ts';
import type { Review, RuleFinding, Skip, ReviewResult } from '../engine/review.ts';
import { LIMITS } from './limits.ts';

export interface StatusCause {
  readonly reason: string;
  readonly field: string;
  readonly message: string;
}

export interface AdmissionResponse {
  uid: string;
  allowed: boolean;
  status?: {
    status: 'Failure';
    code: 422;
    reason: 'Invalid';
    message: string;
    details: { group: string; kind: string; name: string; causes: StatusCause[] };
  };
  warnings?: string[];
  auditAnnotations?: Record<string, string>;
  patchType?: 'JSONPatch';
  patch?: string;
}

const MAX_MESSAGE_LENGTH = 1000;
const WOULD_DENY_SUFFIX = ' (will be denied once this rule is enforced)';

export function createAdmissionResponse(
  uid: string,
  review: Review,
  { findings, skipped }: ReviewResult,
): AdmissionResponse {
  const response: AdmissionResponse = { uid, allowed: true };
  if (findings.length === 0 && skipped.length === 0) return response;

  const filterBySeverity = (severity: RuleFinding['severity']): RuleFinding[] =>
    findings.filter((finding) => finding.severity === severity);
  const denials = filterBySeverity('deny');
  if (denials.length > 0) {
    response.allowed = false;
    response.status = createDenialStatus(review, denials);
  }
  const reportableSkips = skipped.filter(
    ({ rule, cause }) => cause === 'budget' || !denials.some((denial) => denial.rule === rule),
  );
  const warnings = formatWarnings(filterBySeverity('warn'), reportableSkips);
  if (warnings.length > 0) response.warnings = warnings;

  for (const [key, entries] of Object.entries({ audited: filterBySeverity('audit'), skipped })) {
    if (entries.length > 0) (response.auditAnnotations ??= {})[key] = listRuleIds(entries).join(',');
  }
  return response;
}

export function addPatch(response: AdmissionResponse, before: JsonObject, after: JsonObject): void {
  const patch = before === after ? [] : jsonPatch.compare(before, after);
  if (patch.length === 0) return;
  response.patchType = 'JSONPatch';
  response.patch = Buffer.from(JSON.stringify(patch)).toString('base64');
}

export function listRuleIds(entries: readonly { rule: string }[]): string[] {
  return [...new Set(entries.map(({ rule }) => rule))];
}

export function formatObjectName({ object }: Review): string {
  return escapeControlCharacters(truncateText(stringAt(object, 'metadata', 'name'), 253));
}

/**
 * Converts a finding to a cause. The message includes the rule id, since `kubectl edit` shows only the causes, without
 * the webhook's name.
 */
export function toStatusCause({ reason, at, message, rule }: RuleFinding): StatusCause {
  return {
    reason,
    field: escapeControlCharacters(at.toString()) || 'spec',
    message: `${truncateText(message, MAX_MESSAGE_LENGTH)} [${rule}]`,
  };
}

function formatCause({ field, message }: StatusCause): string {
  return `${field}: ${message}`;
}

/**
 * Returns the Status for `denials`. `message` repeats every cause, since kubectl shows only `message` when one command
 * has several objects.
 */
function createDenialStatus(review: Review, denials: readonly RuleFinding[]): AdmissionResponse['status'] {
  const listedDenials = denials.length > LIMITS.causes ? denials.slice(0, LIMITS.causes - 1) : denials;
  const causesByText = new Map(listedDenials.map(toStatusCause).map((cause) => [formatCause(cause), cause]));
  if (listedDenials !== denials) {
    const message = `Too many: ${formatCount(denials.length - listedDenials.length, 'more violation')} over the limit of ${LIMITS.causes} in one reply; fix these first`;
    const cause = { reason: 'FieldValueTooMany', field: 'spec', message };
    causesByText.set(formatCause(cause), cause);
  }
  const { group, kind } = review;
  const name = formatObjectName(review);
  const lines = [...causesByText.keys()].join(', ');
  const message = `${group ? `${kind}.${group}` : kind} "${name}" is invalid: ${causesByText.size > 1 ? `[${lines}]` : lines}`;
  return {
    status: 'Failure',
    code: 422,
    reason: 'Invalid',
    message,
    details: { group, kind, name, causes: [...causesByText.values()] },
  };
}

/** Formats one warning for `skips`, which all have the same `detail`. */
function formatSkips(skips: readonly Skip[], detail: string): string {
  const text = `skipped ${truncateText(listRuleIds(skips).join(', '), 400)}: ${detail}`;
  if (skips[0]?.cause !== 'budget') return text;
  const path = skips.find(({ at }) => at)?.at?.toString();
  return `${text}${path ? `, first at ${escapeControlCharacters(truncateText(path, 200))}` : ''}; fleetgate check and plan have a larger budget`;
}

function formatWarnings(findings: readonly RuleFinding[], skipped: readonly Skip[]): string[] {
  // Two causes are omitted, since the user cannot act on them: the operator chose --state, or the object targets
  // another cluster.
  const visibleSkips = skipped.filter(
    ({ cause, audited }) => !audited && cause !== 'no-authorizer' && cause !== 'other-cluster',
  );
  const skips = [...Map.groupBy(visibleSkips, ({ detail }) => detail)].map(([detail, group]) =>
    formatSkips(group, detail),
  );
  const entries = [...skips, ...findings];
  const warnings = new Set<string>();
  let remainingLength: number = LIMITS.warningCharacters;
  for (const [index, entry] of entries.entries()) {
    const text =
      typeof entry === 'string'
        ? entry
        : formatCause(toStatusCause(entry)) + (entry.wouldRefuse ? WOULD_DENY_SUFFIX : '');
    if ((remainingLength -= text.length) < 0)
      return [
        ...warnings,
        `${formatCount(entries.length - index, 'more warning')} did not fit; fleetgate check shows them all`,
      ];
    warnings.add(text);
  }
  return [...warnings];
}
