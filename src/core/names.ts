// Each name validator returns a remediation if Kubernetes rejects the name, and undefined if it accepts it.
import { invalid, INVALID_KEY, type Finding } from './finding.ts';
import type { Labels } from './object.ts';
import type { Path } from './path.ts';

const DNS_LABEL_SOURCE = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const DNS_SUBDOMAIN_SOURCE = `${DNS_LABEL_SOURCE}(?:\\.${DNS_LABEL_SOURCE})*`;
const LABEL_TEXT_SOURCE = '[A-Za-z0-9](?:[-\\w.]*[A-Za-z0-9])?';
const DNS_LABEL = new RegExp(`^${DNS_LABEL_SOURCE}$`);
const DNS_SUBDOMAIN = new RegExp(`^${DNS_SUBDOMAIN_SOURCE}$`);
const LABEL_TEXT = new RegExp(`^${LABEL_TEXT_SOURCE}$`);
const LABEL_KEY = new RegExp(`^(?:${DNS_SUBDOMAIN_SOURCE}/)?${LABEL_TEXT_SOURCE}$`);
const LABEL_TEXT_REQUIREMENT =
  'at most 63 letters, digits, "-", "_" or ".", starting and ending with a letter or digit';

/** Validates `name` as an RFC 1123 label, the format of a namespace name. */
export function dnsLabelFault(name: string): string | undefined {
  if (name.length <= 63 && DNS_LABEL.test(name)) return undefined;
  return 'use at most 63 lower-case letters, digits or "-", starting and ending with a letter or digit';
}

/** Validates `name` as an RFC 1123 subdomain, the format of most object names. */
export function dnsSubdomainFault(name: string): string | undefined {
  if (name.length <= 253 && DNS_SUBDOMAIN.test(name)) return undefined;
  return 'use at most 253 lower-case letters, digits, "-" or ".", with a letter or digit at each end and around each "."';
}

/** Validates `key` as the key of a label, an annotation or a taint. */
export function labelKeyFault(key: string): string | undefined {
  // A key this short is within the limits of both its parts.
  if (key.length <= 63 && LABEL_KEY.test(key)) return undefined;
  const slashIndex = key.indexOf('/');
  const prefixError = slashIndex < 0 ? undefined : dnsSubdomainFault(key.slice(0, slashIndex));
  if (prefixError) return `before the "/", ${prefixError}`;
  const name = key.slice(slashIndex + 1);
  if (name.length <= 63 && LABEL_TEXT.test(name)) return undefined;
  return `after an optional "example.com/" prefix, use ${LABEL_TEXT_REQUIREMENT}`;
}

export function labelValueFault(value: string): string | undefined {
  return value === '' || (value.length <= 63 && LABEL_TEXT.test(value)) ? undefined : `use ${LABEL_TEXT_REQUIREMENT}`;
}

export function labelFindings(labels: Labels | undefined, at: Path): Finding[] {
  const findings: Finding[] = [];
  for (const key in labels) {
    const value = labels[key] ?? '';
    const keyError = labelKeyFault(key);
    if (keyError) findings.push({ ...invalid(at.child(key), key, `not a label key; ${keyError}`), code: INVALID_KEY });
    const valueError = labelValueFault(value);
    if (valueError) findings.push(invalid(at.child(key), value, `not a label value; ${valueError}`));
  }
  return findings;
}

/** Kubernetes allows upper case in the prefix of an annotation's key, and any text as its value. */
export function validateAnnotations(annotations: Labels | undefined, at: Path): Finding[] {
  const findings: Finding[] = [];
  for (const key in annotations) {
    const keyError = labelKeyFault(key.toLowerCase());
    if (keyError)
      findings.push({ ...invalid(at.child(key), key, `not an annotation key; ${keyError}`), code: INVALID_KEY });
  }
  return findings;
}

/** Validates `name` as a URL path segment, which the API server requires of every object name. */
export function getPathSegmentError(name: string): string | undefined {
  return /^\.\.?$|[/%]/.test(name) ? 'use no "/" or "%", and not "." or ".." alone' : undefined;
}
