const MIB = 1024 * 1024;

export const LIMITS = {
  /** The API server accepts 3 MiB, and may escape each byte to six. */
  bodyBytes: 24 * MIB,
  /**
   * JSON values per body. A parsed value uses up to 30 times its JSON size. A full etcd entry of real data has about
   * 100,000.
   */
  values: 1_000_000,
  /** Nesting depth. A CRD inside a ManifestWork, the deepest real case, is under 100 levels. */
  depth: 256,
  /** Causes per response. More would scroll the header of `kubectl edit` off the screen. */
  causes: 100,
  /** Above 4096 characters in total, the API server truncates every warning. */
  warningCharacters: 3900,
  /** Bodies up to this size are exempt from `bytesInFlight`, so that large requests cannot starve them. */
  ordinaryBytes: 128 * 1024,
  /** The total size of the in-flight bodies that exceed `ordinaryBytes`. */
  bytesInFlight: 32 * MIB,
  /** The total JSON values of the reviews that wait for a live read. Each keeps its parsed body in memory. */
  waitingValues: 1_000_000,
  /** A body with up to this many values is never rejected because others are waiting. */
  ordinaryValues: 2000,
  /** With `ordinaryBytes`, bounds the memory that slow clients can pin. An API server keeps 25 idle connections. */
  connections: 1024,
  /** The timeout for receiving one request. */
  receiveTimeoutMs: 10_000,
} as const;

/** An error that is sent as the HTTP status `statusCode` instead of an AdmissionReview. */
export class RequestError extends Error {
  readonly statusCode: number;

  constructor(statusCode: number, message: string) {
    super(message);
    this.statusCode = statusCode;
  }
}

export function formatMebibytes(bytes: number): string {
  return `${Number((bytes / MIB).toFixed(1))} MiB`;
}

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/** Counts the values in `json` without parsing it, since parsing allocates the memory. Stops at `maxCount + 1`. */
export function countValues(json: string, maxCount: number): number {
  let count = 0;
  for (let index = 0; index < json.length && count <= maxCount; index++) {
    const code = json.charCodeAt(index);
    if (code === QUOTE) index = findStringEnd(json, index);
    else if (code === COMMA || code === BRACKET || code === BRACE) count++;
  }
  return count;
}

export function hasMoreValuesThan(json: string, maxCount: number): boolean {
  return json.length > maxCount && countValues(json, maxCount) > maxCount;
}

function findStringEnd(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    let backslashCount = 0;
    while (json.charCodeAt(end - 1 - backslashCount) === BACKSLASH) backslashCount++;
    if (backslashCount % 2 === 0) return end;
  }
  return json.length;
}

export function isTooDeep(value: object, remainingDepth: number = LIMITS.depth): boolean {
  if (remainingDepth === 0) return true;
  if (Array.isArray(value))
    return value.some(
      (item: unknown) => typeof item === 'object' && item !== null && isTooDeep(item, remainingDepth - 1),
    );
  for (const key in value) {
    const child = (value as Record<string, unknown>)[key];
    // The API server writes managedFields, which is half of an object and mirrors the rest.
    if (typeof child === 'object' && child !== null && key !== 'managedFields' && isTooDeep(child, remainingDepth - 1))
      return true;
  }
  return false;
}
