const MILLISECONDS_BY_UNIT: Readonly<Record<string, number>> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1e3,
  m: 6e4,
  h: 36e5,
};
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;
/** Go stores a duration as nanoseconds in an int64. */
const MAX_DURATION_MS = 2 ** 63 / 1e6;

export const DURATION_REMEDIATION = 'use a number with a unit of h, m, s or ms, such as "90s" or "1h30m"';

/** Returns `text` in milliseconds, or undefined if Go's `time.ParseDuration` rejects it. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0;
  let totalMs = 0;
  let parsedLength = 0;
  for (const [term, amount, unit = ''] of unsigned.matchAll(TERM)) {
    totalMs += Number(amount) * (MILLISECONDS_BY_UNIT[unit] ?? NaN);
    parsedLength += term.length;
  }
  if (parsedLength === 0 || parsedLength < unsigned.length || totalMs >= MAX_DURATION_MS) return undefined;
  return text.startsWith('-') ? -totalMs : totalMs;
}
