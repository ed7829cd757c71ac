import type { Rule } from '../core/rule.ts';
import { formatList, formatNumber, formatCount } from '../core/text.ts';
import type { ScanFinding, ScanResult, Skipped } from './result.ts';
import type { Location } from '../core/location.ts';

export type RuleDescription = Pick<Rule, 'id' | 'summary' | 'why' | 'severity'>;

export interface FormatOptions {
  /** Warnings fail the run. */
  readonly strict: boolean;
  readonly color: boolean;
  readonly rules: readonly RuleDescription[];
  /** The version of fleetgate. */
  readonly version: string;
}

/** Yields a report line by line, so that a large report is never entirely in memory. */
export type Format = (result: ScanResult, options: FormatOptions) => Iterable<string>;

/** `error` and `warning` are the level names that compilers, SARIF and GitHub all use. */
export const LEVELS = { deny: 'error', warn: 'warning', audit: 'audit' } as const;

const MAX_LISTED_ITEMS = 3;

export function formatLocation({ file, line, column }: Location): string {
  return `${file}:${line}:${column}`;
}

/** Formats a finding's field and message as kubectl formats a status cause. */
export function formatCause({
  field,
  message,
  wouldRefuse,
}: Pick<ScanFinding, 'field' | 'message' | 'wouldRefuse'>): string {
  return `${field === '' ? '' : `${field}: `}${message}${wouldRefuse ? ' (would be denied in deny mode)' : ''}`;
}

/** Formats the rule, files or fields that were skipped, without the reason. */
export function formatSkipped({ rule, count, files = [], fields }: Skipped): string {
  if (rule !== undefined) return `${rule} on ${formatCount(count, 'object')}`;
  if (!fields) return formatTruncatedList(files, String, 'more file');
  const named = formatTruncatedList(
    fields,
    ({ location, field }) => `${location.file}:${location.line} ${field}`.trimEnd(),
    'more field',
  );
  return `${named}, in ${formatCount(count, 'object')}`;
}

function formatTruncatedList<T>(items: readonly T[], formatItem: (item: T) => string, remainderNoun: string): string {
  const remainderCount = items.length - MAX_LISTED_ITEMS;
  return formatList(
    [
      ...items.slice(0, MAX_LISTED_ITEMS).map(formatItem),
      ...(remainderCount > 0 ? [formatCount(remainderCount, remainderNoun)] : []),
    ],
    'and',
  );
}

/** Returns the report's final line, with the object and finding counts. */
export function formatScanSummary({ counts, errors }: ScanResult): string {
  const found = [formatCount(counts.denied, 'error'), formatCount(counts.warnings, 'warning')];
  if (counts.audited > 0) found.push(`${formatCount(counts.audited, 'finding')} in audit mode`);
  const inPart = counts.partlyChecked > 0 ? ` (${formatNumber(counts.partlyChecked)} in part)` : '';
  const inputs = `${formatCount(counts.checked, 'object')} checked${inPart}, ${formatNumber(counts.notCovered)} not covered, ${formatNumber(counts.skipped)} skipped`;
  const incomplete = errors.length > 0 ? ` Incomplete: ${formatCount(errors.length, 'failure')}.` : '';
  return `${inputs}: ${found.join(', ')}.${incomplete}`;
}
