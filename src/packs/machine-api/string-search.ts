// Finds strings in a providerSpec of any platform. Most reviews have no match, so a path is built only after a match,
// as the recursion unwinds.
import type { Segment } from '../../core/json.ts';
import type { FieldPattern } from './platform.ts';

interface StringMatch {
  readonly value: string;
  readonly segments: Segment[];
}

type StringPredicate = (value: string) => boolean;
type Container = Readonly<Record<Segment, unknown>>;

/** Prepends `key` to the path of each of `matches` from the index `start` on. */
function prependSegment(matches: readonly StringMatch[], start: number, key: Segment): void {
  for (let index = start; index < matches.length; index++) matches[index]?.segments.unshift(key);
}

/** Returns the non-empty strings at `fields` of `spec` that satisfy `predicate`. */
export function findStringsInFields(
  spec: unknown,
  fields: readonly FieldPattern[],
  predicate: StringPredicate = () => true,
): StringMatch[] {
  const matches: StringMatch[] = [];
  for (const field of fields) collectFieldMatches(spec, field, 0, predicate, matches);
  return matches;
}

function collectFieldMatches(
  value: unknown,
  field: FieldPattern,
  depth: number,
  predicate: StringPredicate,
  matches: StringMatch[],
): void {
  if (depth === field.length) {
    if (typeof value === 'string' && value !== '' && predicate(value)) matches.push({ value, segments: [] });
    return;
  }
  if (typeof value !== 'object' || value === null) return;
  const step = field[depth] ?? '';
  const count = step === '*' && Array.isArray(value) ? value.length : 1;
  for (let index = 0; index < count; index++) {
    const key = step === '*' ? index : step;
    const start = matches.length;
    collectFieldMatches((value as Container)[key], field, depth + 1, predicate, matches);
    prependSegment(matches, start, key);
  }
}

/** Exceeds the depth of every providerSpec field. */
const MAX_DEPTH = 10;

/** Returns all strings in `value`, down to `MAX_DEPTH`, that satisfy `predicate`. */
export function findStrings(
  value: unknown,
  predicate: StringPredicate,
  matches: StringMatch[] = [],
  depth = 0,
): StringMatch[] {
  if (typeof value === 'string') {
    if (predicate(value)) matches.push({ value, segments: [] });
  } else if (typeof value === 'object' && depth < MAX_DEPTH) {
    if (Array.isArray(value))
      for (let key = 0; key < value.length; key++) collectChildMatches(key, value[key], predicate, matches, depth);
    else for (const key in value) collectChildMatches(key, (value as Container)[key], predicate, matches, depth);
  }
  return matches;
}

function collectChildMatches(
  key: Segment,
  value: unknown,
  predicate: StringPredicate,
  matches: StringMatch[],
  depth: number,
): void {
  const start = matches.length;
  prependSegment(findStrings(value, predicate, matches, depth + 1), start, key);
}
