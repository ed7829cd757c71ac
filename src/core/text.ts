import { distance } from 'fastest-levenshtein';

const MAX_DISPLAY_LENGTH = 120;
const NOT_PRINTABLE_ASCII = /[^ -~]/;
/** A JSON Web Token, plain or in base64; an OpenShift or a bootstrap token; a private key. */
export const CREDENTIAL =
  /eyJ[\w-]{20}|ZXlK[\w+/]{28}|sha256~[\w-]{20}|(?<![\w.-])[a-z0-9]{6}\.(?=[a-z]{0,15}\d)[a-z0-9]{16}(?![\w.-])|PRIVATE KEY-----/;
/** Replaces quoted text that may be part of a secret in a message. */
export const REDACTED = '[redacted]';
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Escapes the characters of `text` that could move a cursor, end a line or reorder the surrounding text. */
export function escapeControlCharacters(text: string): string {
  if (!NOT_PRINTABLE_ASCII.test(text)) return text;
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function truncateText(text: string, maxLength = MAX_DISPLAY_LENGTH): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
}

/** Formats `value` for a message. An object, a list or a probable credential is replaced by a description. */
export function quote(value: unknown): string {
  if (typeof value === 'string') {
    const truncated = truncateText(value);
    return CREDENTIAL.test(truncated) ? 'text that looks like a credential' : JSON.stringify(truncated);
  }
  if (typeof value === 'object' && value !== null) return Array.isArray(value) ? 'a list' : 'an object';
  return String(value);
}

export function countOccurrences(text: string, substring: string): number {
  let count = 0;
  for (let index = text.indexOf(substring); index >= 0; index = text.indexOf(substring, index + substring.length))
    count++;
  return count;
}

export function countLines(text: string): number {
  return countOccurrences(text, '\n') + 1;
}

/** Returns the line of `text` that contains `offset`, without its line break. */
export function getLineAt(text: string, offset: number): string {
  const end = text.indexOf('\n', offset);
  return text.slice(offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0, end < 0 ? undefined : end);
}

/** Joins `items` with `conjunction`: `a`, `a or b`, `a, b or c`. */
export function formatList(items: readonly string[], conjunction: 'and' | 'or'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1) ?? ''}`;
}

/** Formats `count` with thousands separators. `toLocaleString` would take 17 ms to load its data. */
export function formatNumber(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** Returns `count` with the singular or plural of `noun`: `1 rule`, `2 rules`. */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Returns the candidate with the smallest edit distance to `word`, or undefined if none is within the limit. */
export function findClosestMatch(word: string, candidates: Iterable<string>): string | undefined {
  if (word === '' || word.length > MAX_DISPLAY_LENGTH) return undefined;
  const lowerCaseWord = word.toLowerCase();
  let closest: string | undefined;
  let minDistance = Math.max(word.length < 4 ? 1 : 2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - word.length) >= minDistance) continue;
    const editDistance = distance(lowerCaseWord, candidate.toLowerCase());
    if (editDistance < minDistance) [closest, minDistance] = [candidate, editDistance];
  }
  return closest;
}

/** Returns ` (did you mean "x"?)` for the closest of `candidates`, or '' if none is close to `word`. */
export function didYouMean(word: unknown, candidates: Iterable<string>): string {
  const match = typeof word === 'string' ? findClosestMatch(word, candidates) : undefined;
  return match === undefined ? '' : ` (did you mean ${quote(match)}?)`;
}

/** Quotes `argument` for a POSIX shell, if it contains special characters. */
export function quoteShellArgument(argument: string): string {
  return /^[\w@%+=:,./-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", `'\\''`)}'`;
}

/** Returns whether `text` is base64 with the padding that Go's decoder requires. */
export function isBase64(text: string): boolean {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text);
}
