import type { JsonObject } from '../core/json.ts';

/** The target size of a part in memory after parsing. */
const PART_BYTES = 5 * 2 ** 20;
/** The estimated memory size of a parsed object or array, whose JSON may be only two bytes. */
const CONTAINER_BYTES = 64;
const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
/** The nesting depth of an item: inside the response object and its `items` array. */
const ITEM_DEPTH = 2;

export interface ListPart {
  /** A list with a subset of the items. Only the last part is guaranteed to have `metadata`. */
  readonly list: JsonObject;
  /** The size of the part's JSON text. */
  readonly bytes: number;
}

/**
 * Parses the list response `body` in parts of about `partBytes`, or of one item if that is larger. `limit` bounds a
 * page's item count but not its size. Streaming JSON parsers are several times slower than JSON.parse, so this only
 * scans for split points.
 */
export async function* parseListParts(body: AsyncIterable<Buffer>, partBytes = PART_BYTES): AsyncGenerator<ListPart> {
  const scanner = new ItemScanner();
  /** The response text up to and including the `[` of `items`. */
  let prefix = '';
  let pendingChunks: Buffer[] = [];
  let estimatedBytes = 0;
  const flushPendingChunks = (): Buffer => {
    const bytes = Buffer.concat(pendingChunks);
    [pendingChunks, estimatedBytes] = [[], 0];
    return bytes;
  };
  const parsePart = (bytes: Buffer, suffix = ''): ListPart => ({
    list: JSON.parse(prefix + bytes.toString() + suffix) as JsonObject,
    bytes: bytes.length,
  });

  for await (const chunk of body) {
    const { itemsStart, lastCommaIndex, containerCount } = scanner.scan(chunk);
    let start = 0;
    if (itemsStart !== undefined) {
      start = itemsStart + 1;
      pendingChunks.push(chunk.subarray(0, start));
      prefix = flushPendingChunks().toString();
    }
    estimatedBytes += chunk.length + containerCount * CONTAINER_BYTES;
    if (lastCommaIndex !== undefined && estimatedBytes >= partBytes) {
      pendingChunks.push(chunk.subarray(start, lastCommaIndex));
      start = lastCommaIndex + 1;
      yield parsePart(flushPendingChunks(), ']}');
    }
    pendingChunks.push(chunk.subarray(start));
  }
  yield parsePart(flushPendingChunks());
}

/** Tracks string and bracket state across chunks. The only top-level array of a Kubernetes list is `items`. */
class ItemScanner {
  #depth = 0;
  #inItems = false;
  #inString = false;
  /** 1 if the previous chunk ended in a backslash, so that the next byte is escaped; otherwise 0. */
  #skipCount = 0;

  /**
   * Returns the indexes of the `[` of `items` and of the last comma between two items, if they are in `bytes`, and the
   * number of objects and arrays opened.
   */
  scan(bytes: Buffer): { itemsStart: number | undefined; lastCommaIndex: number | undefined; containerCount: number } {
    let itemsStart, lastCommaIndex;
    let containerCount = 0;
    let [depth, inItems, inString] = [this.#depth, this.#inItems, this.#inString];
    let index = this.#skipCount;
    for (; index < bytes.length; index++) {
      const byte = bytes[index];
      if (inString) {
        if (byte === BACKSLASH) index++;
        else if (byte === QUOTE) inString = false;
      } else if (byte === QUOTE) {
        inString = true;
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
        containerCount++;
        if (++depth !== ITEM_DEPTH) continue;
        inItems = byte === OPEN_LIST;
        if (inItems) itemsStart = index;
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
        depth--;
      } else if (byte === COMMA && depth === ITEM_DEPTH && inItems) {
        lastCommaIndex = index;
      }
    }
    [this.#depth, this.#inItems, this.#inString, this.#skipCount] = [depth, inItems, inString, index - bytes.length];
    return { itemsStart, lastCommaIndex, containerCount };
  }
}
