import type { Location } from './location.ts';
import type { Path } from './path.ts';
import { didYouMean, formatList, formatNumber, quote } from './text.ts';

export type Severity = 'deny' | 'warn';

/** Kubernetes' field error types, and the message prefix of each. */
const MESSAGE_PREFIXES = {
  FieldValueRequired: 'Required value',
  FieldValueInvalid: 'Invalid value',
  FieldValueTypeInvalid: 'Invalid value',
  FieldValueDuplicate: 'Duplicate value',
  FieldValueNotSupported: 'Unsupported value',
  FieldValueNotFound: 'Not found',
  FieldValueForbidden: 'Forbidden',
  FieldValueTooLong: 'Too long',
  FieldValueTooMany: 'Too many',
  InternalError: 'Internal error',
} as const;

export type Reason = keyof typeof MESSAGE_PREFIXES;

/** The code of a finding about an unknown field. It does not depend on the field's value. */
export const UNKNOWN_FIELD = 'unknown-field';
/** The code of a finding about a malformed map key. It does not depend on the key's value. */
export const INVALID_KEY = 'invalid-key';
/** The code of a finding that replaces a list of violations that exceeds a limit. */
export const TOO_MANY_VIOLATIONS = 'too-many-violations';

/**
 * One violation at one path. In each factory below, `remediation` states the fix, in lower case with no final period.
 */
export interface Finding {
  readonly severity: Severity;
  readonly reason: Reason;
  /** Distinguishes violations that have the same rule, path and `reason`. */
  readonly code?: string | undefined;
  readonly at: Path;
  /** The offset of a violation inside a string, such as a template. `at` may then extend into the string's YAML. */
  readonly offset?: number | undefined;
  /**
   * The invalid value, or a list of values that are invalid in combination. Ratcheting compares it, so replacing one
   * invalid value with another is a new violation. It is never displayed, except as part of `message`.
   */
  readonly value?: unknown;
  /** The other fields that this violation depends on. If one of them is unknown, the finding is dropped. */
  readonly dependsOn?: readonly Path[] | undefined;
  /** Set for a violation in the source text. It depends on no value, so an unknown field does not affect it. */
  readonly location?: Location | undefined;
  /** Human-readable text. No code parses it. */
  readonly message: string;
}

function applyLimit(finding: Finding): Finding {
  return finding.at.limiter?.deduplicateExcess(finding) ?? finding;
}

function createDenial(reason: Reason, at: Path, text: string, value?: unknown): Finding {
  return applyLimit({ severity: 'deny', reason, at, value, message: `${MESSAGE_PREFIXES[reason]}: ${text}` });
}

/** Records `value` only if it is a scalar, so that an edit inside an object or list does not cause a new violation. */
function createValueDenial(value: unknown, reason: Reason, at: Path, remediation: string): Finding {
  return createDenial(reason, at, `${quote(value)}: ${remediation}`, typeof value === 'object' ? undefined : value);
}

export function required(at: Path, remediation: string): Finding {
  return createDenial('FieldValueRequired', at, remediation);
}

export function invalid(at: Path, value: unknown, remediation: string): Finding {
  return createValueDenial(value, 'FieldValueInvalid', at, remediation);
}

/** The message omits the value, since a string where an object is expected may be a pasted secret. */
export function createWrongTypeFinding(at: Path, actualType: string, remediation: string): Finding {
  return createDenial('FieldValueTypeInvalid', at, `${actualType}: ${remediation}`);
}

export function duplicate(at: Path, value: unknown, remediation: string): Finding {
  return createValueDenial(value, 'FieldValueDuplicate', at, remediation);
}

export function unsupported(at: Path, value: unknown, supported: readonly unknown[], remediation?: string): Finding {
  const names = supported.filter((name) => typeof name === 'string');
  const detail = remediation ?? `use ${formatList(supported.map(quote), 'or')}`;
  return createValueDenial(value, 'FieldValueNotSupported', at, detail + didYouMean(value, names));
}

export function notFound(at: Path, value: unknown, remediation: string): Finding {
  return createValueDenial(value, 'FieldValueNotFound', at, remediation);
}

export function forbidden(at: Path, remediation: string): Finding {
  return createDenial('FieldValueForbidden', at, remediation);
}

export function tooLong(at: Path, remediation: string): Finding {
  return createDenial('FieldValueTooLong', at, remediation);
}

export function tooMany(at: Path, remediation: string): Finding {
  return createDenial('FieldValueTooMany', at, remediation);
}

/** Returns a denial that reports that validation stopped at `limit`, so more violations may exist. */
export function createTooManyViolationsFinding(at: Path, limit: number, remediation = 'fix these first'): Finding {
  const text = `violations past the limit of ${formatNumber(limit)}, so the rest was not checked; ${remediation}`;
  const reason = 'FieldValueTooMany';
  // Does not call `tooMany`, because an exceeded limiter would substitute another finding.
  return { severity: 'deny', reason, code: TOO_MANY_VIOLATIONS, at, message: `${MESSAGE_PREFIXES[reason]}: ${text}` };
}

/** Returns a warning whose `message` has no Kubernetes error prefix. */
export function warning(at: Path, message: string): Finding {
  return applyLimit({ severity: 'warn', reason: 'FieldValueInvalid', at, value: undefined, message });
}

/** Returns a copy of `finding` whose message omits the value, for a field that may contain a secret. */
export function redactFindingValue(finding: Finding, remediation: string): Finding {
  return { ...finding, message: `${MESSAGE_PREFIXES[finding.reason]}: ${remediation}` };
}

/** Returns a copy of `finding` that also depends on the fields at `paths`. */
export function restingOn(finding: Finding, ...paths: readonly Path[]): Finding {
  const { severity, reason, code, at, offset, value, dependsOn, message } = finding;
  return {
    severity,
    reason,
    code,
    at,
    offset,
    value,
    dependsOn: dependsOn ? [...dependsOn, ...paths] : paths,
    message,
  };
}

/** Returns whether the finding applies to a field's key rather than its value. */
export function isKeyFinding({ code }: Pick<Finding, 'code'>): boolean {
  return code === UNKNOWN_FIELD || code === INVALID_KEY;
}

/** Returns `finding` as a warning, for a violation that is probable but not certain. */
export function asWarning(finding: Finding): Finding {
  return { ...finding, severity: 'warn' };
}

/** Returns a finding for each item whose `key` field equals an earlier item's. Empty values are left to the schema. */
export function duplicates<K extends string>(
  items: readonly Partial<Record<K, string | number>>[] | undefined,
  key: K,
  at: Path,
  remediation: string,
): Finding[] {
  if (items === undefined || items.length < 2) return [];
  const firstIndexByValue = new Map<unknown, number>();
  const findings: Finding[] = [];
  items.forEach(({ [key]: value }, index) => {
    if (value === undefined || value === '') return;
    const firstIndex = firstIndexByValue.get(value);
    if (firstIndex === undefined) firstIndexByValue.set(value, index);
    else findings.push(restingOn(duplicate(at.child(index, key), value, remediation), at.child(firstIndex, key)));
  });
  return findings;
}
