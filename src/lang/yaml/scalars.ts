// kubectl's YAML is neither 1.1 nor 1.2: `yes` is true and `0755` octal, yet `1:30` and dates are strings.

const KEYWORDS = new Map<string, boolean | null>([
  ...'y Y yes Yes YES on On ON true True TRUE'.split(' ').map((keyword) => [keyword, true] as const),
  ...'n N no No NO off Off OFF false False FALSE'.split(' ').map((keyword) => [keyword, false] as const),
  ...['', '~', 'null', 'Null', 'NULL'].map((keyword) => [keyword, null] as const),
]);
const NON_FINITE = new Map<string, number>([
  ...['.inf', '.Inf', '.INF'].flatMap((keyword) => [
    [keyword, Infinity] as const,
    [`+${keyword}`, Infinity] as const,
    [`-${keyword}`, -Infinity] as const,
  ]),
  ...['.nan', '.NaN', '.NAN'].map((keyword) => [keyword, NaN] as const),
]);
/** The common case, which needs no `bigint`. */
const SMALL_DECIMAL = /^(?:0|[1-9]\d{0,14})$/;
const INTEGER = /^[-+]?(?:0x[\da-f]+|0o?[0-7]+|0b[01]+|0|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const MAX_KEYWORD_LENGTH = 5;
const CHAR_CODE_NINE = '9'.charCodeAt(0);

/** Returns the value of the unquoted scalar `text`. */
export function resolvePlainScalar(text: string): unknown {
  const keyword = text.length <= MAX_KEYWORD_LENGTH ? KEYWORDS.get(text) : undefined;
  if (keyword !== undefined) return keyword;
  // The character codes of signs, the dot and digits are all at most that of `9`.
  if (text.charCodeAt(0) > CHAR_CODE_NINE) return text;
  if (SMALL_DECIMAL.test(text)) return Number(text);
  const integer = parseInteger(text);
  return integer === undefined ? (parseFloatingPoint(text) ?? text) : Number(integer);
}

/** Returns undefined unless `text` is an integer that fits Go's int64 or uint64. */
function parseInteger(text: string): bigint | undefined {
  const digits = text.replaceAll('_', '').replace(/^0b([-+])/, (_prefix, sign: string) => `${sign}0b`);
  if (!INTEGER.test(digits)) return undefined;
  const unsigned = digits.replace(/^[-+]/, '');
  if (unsigned.replace(/^0[box]?0*/i, '').length > 64) return undefined;
  const magnitude = BigInt(unsigned.replace(/^0(?=\d)/, '0o'));
  const value = digits.startsWith('-') ? -magnitude : magnitude;
  const isInRange = BigInt.asIntN(64, value) === value || (unsigned === digits && BigInt.asUintN(64, value) === value);
  return isInRange ? value : undefined;
}

function parseFloatingPoint(text: string): number | undefined {
  // After a leading dot, an underscore must be between two digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const value = FLOAT.test(digits) ? Number(digits) : NaN;
  return Number.isFinite(value) ? value : NON_FINITE.get(text);
}

/** Returns the JSON key for the number `value`, written as `text`. kubectl prints a float as Go's `%g` of a float32. */
export function formatNumericKey(value: number, text: string): string {
  const integer = parseInteger(text);
  if (integer !== undefined) return String(integer);
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? '.nan' : `${single < 0 ? '-' : ''}.inf`;
  if (single === 0) return Object.is(single, -0) ? '-0' : '0';
  let precision = 1;
  while (Math.fround(Number(single.toPrecision(precision))) !== single) precision++;
  const shortest = Number(single.toPrecision(precision));
  const isFixed = Math.abs(shortest) >= 1e-4 && Math.abs(shortest) < 1e6;
  return isFixed ? String(shortest) : shortest.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

/** Returns undefined if `text` is not a value of the type `tag`. An unknown tag leaves `text` a string. */
export function resolveTaggedScalar(tag: string, text: string): unknown {
  if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
  const value = resolvePlainScalar(text);
  if (tag === '!!int') return parseInteger(text) === undefined ? undefined : value;
  if (tag === '!!float') return typeof value === 'number' ? value : undefined;
  if (tag === '!!bool') return typeof value === 'boolean' ? value : undefined;
  if (tag === '!!null') return value === null ? value : undefined;
  return text;
}

/** For each quote style, matches the source of one non-whitespace character. Group 1 captures a whitespace escape. */
const CHARACTER_PATTERNS: Partial<Record<string, RegExp>> = {
  '"': /(\\[\snrt])|\\(?:x..|u.{4}|U.{8}|.)|\S/g,
  "'": /''|\S/g,
};

/**
 * Returns, for each character of `value`, its offset in the scalar's source text `raw`. Whitespace maps to the next
 * non-whitespace character.
 */
export function getRawOffsets(value: string, raw: string): number[] {
  const quotedPattern = CHARACTER_PATTERNS[raw.charAt(0)];
  const quoteLength = quotedPattern ? 1 : 0;
  const starts: number[] = [];
  for (const { 1: space, index } of raw.slice(quoteLength).matchAll(quotedPattern ?? /\S/g))
    if (!space) starts.push(index + quoteLength);
  let characterIndex = 0;
  return value
    .split('')
    .map((char) => starts[/\s/.test(char) ? characterIndex : characterIndex++] ?? starts.at(-1) ?? 0);
}
