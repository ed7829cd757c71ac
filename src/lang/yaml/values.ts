import { EVENT_ID, getScalarValue, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { isObject, setOwnProperty } from '../../core/json.ts';
import { formatNumericKey, resolvePlainScalar, resolveTaggedScalar } from './scalars.ts';
import { replaceQuoteEscapes } from './repairs.ts';

export const MAX_DEPTH = 200;
export const MAX_DEPTH_MESSAGE = `it is nested more than ${MAX_DEPTH} levels deep`;
/** The limits on alias expansion: a multiple of the document's size, and a total in characters. */
const MAX_ALIAS_EXPANSION = { factor: 100, characters: 16 * 2 ** 20 };
/** The size charged for each node, in addition to its text. */
const NODE_SIZE = 8;

/** A document cannot be parsed. The message never quotes the document, which may contain a secret. */
export class ParseError extends Error {
  readonly offset: number;

  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** A document exceeds one of fleetgate's limits. It may still be valid YAML. */
export class ParseLimitError extends ParseError {}

/** Options that emulate a YAML parser other than kubectl's. */
export interface Dialect {
  /**
   * Limits alias expansion and reparsing to this multiple of the text's size. Lower than the default limit for files.
   */
  readonly maxWorkFactor?: number;
  /** Selects Go's yaml.v3: `yes`, `no`, `on` and `off` are strings, and `<<` never replaces an explicit key. */
  readonly isYamlV3?: boolean;
  /** Whether a block scalar on an unterminated last line has no final newline. kubectl terminates that line. */
  readonly keepsLastLineUnterminated?: boolean;
}

export interface DocumentContent {
  readonly value: unknown;
  /** False only if no mapping has a duplicate key. */
  readonly mayHaveDuplicateKeys: boolean;
}

interface AnchoredNode {
  readonly value: unknown;
  readonly size: number;
  readonly height: number;
}

export function resolveScalar(text: string, event: ScalarEvent): unknown {
  const content = getScalarContent(text, event);
  const tag = getTag(text, event);
  if (tag !== '' && tag !== '!') return resolveTaggedScalar(tag, content);
  return tag === '' && event.style === SCALAR_STYLE.PLAIN ? resolvePlainScalar(content) : content;
}

function getTag(text: string, { tagStart, tagEnd }: ScalarEvent): string {
  return tagStart < 0 ? '' : text.slice(tagStart, tagEnd).replace(/^!<tag:yaml\.org,2002:(.*)>$/, '!!$1');
}

/** Returns the scalar's text after unescaping and line folding. */
function getScalarContent(text: string, event: ScalarEvent): string {
  const raw = event.style === SCALAR_STYLE.DOUBLE_QUOTED ? text.slice(event.valueStart, event.valueEnd) : '';
  if (!raw.includes("\\'")) return getScalarValue(text, event);
  const unescaped = replaceQuoteEscapes(raw, "'");
  return getScalarValue(unescaped, { ...event, valueStart: 0, valueEnd: unescaped.length, fast: false });
}

/** Returns the JSON key for a scalar whose value is `key`. */
export function getKeyName(key: unknown, text: string, event: Event | undefined): string {
  if (typeof key !== 'number' || event?.type !== EVENT_ID.SCALAR) return String(key);
  return formatNumericKey(key, getScalarContent(text, event));
}

export function isMergeKey(key: unknown, text: string, event: Event | undefined): boolean {
  if (key !== '<<' || event?.type !== EVENT_ID.SCALAR) return false;
  const tag = getTag(text, event);
  return tag === '' ? event.style === SCALAR_STYLE.PLAIN : tag === '!' || tag === '!!merge';
}

/**
 * Builds the document's value from the parser's `events`, as kubectl does. js-yaml's own constructor rejects unknown
 * tags, merges in a different order, and does not limit alias expansion.
 */
export function buildDocumentContent(text: string, events: readonly Event[], dialect: Dialect = {}): DocumentContent {
  return events.length === 0
    ? { value: null, mayHaveDuplicateKeys: false }
    : new ValueBuilder(text, events, dialect).buildDocument();
}

class ValueBuilder {
  #nextEventIndex = 1;
  #offset = 0;
  #size = 0;
  #maxDepth = 0;
  #mayHaveDuplicateKeys = false;
  #remainingAliasBudget: number;
  #anchors: Map<string, AnchoredNode> | undefined;
  readonly #text: string;
  readonly #events: readonly Event[];
  readonly #dialect: Dialect;

  constructor(text: string, events: readonly Event[], dialect: Dialect) {
    this.#text = text;
    this.#events = events;
    this.#dialect = dialect;
    this.#remainingAliasBudget = Math.min(
      text.length * (dialect.maxWorkFactor ?? MAX_ALIAS_EXPANSION.factor),
      MAX_ALIAS_EXPANSION.characters,
    );
  }

  buildDocument(): DocumentContent {
    const value = this.#readValue(0);
    const trailingMapping = this.#events.slice(this.#nextEventIndex).find((event) => event.type === EVENT_ID.MAPPING);
    if (trailingMapping)
      throw new ParseError('kubectl ignores content after "..."; put "---" before this line', trailingMapping.start);
    return { value, mayHaveDuplicateKeys: this.#mayHaveDuplicateKeys };
  }

  #readValue(depth: number): unknown {
    const value = this.#readNode(depth);
    if (typeof value === 'number' && !Number.isFinite(value))
      this.#throwParseError('JSON has no such number; put it in quotes');
    return value;
  }

  #readNode(depth: number): unknown {
    const event = this.#events[this.#nextEventIndex++] as Extract<Event, { anchorStart: number }>;
    if (event.anchorStart < 0) return this.#readContent(event, depth);
    const name = this.#text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.#resolveAlias(name, event.anchorStart - 1, depth);

    const [size, maxDepth] = [this.#size, this.#maxDepth];
    this.#maxDepth = depth;
    const value = this.#readContent(event, depth);
    (this.#anchors ??= new Map()).set(name, { value, size: this.#size - size, height: this.#maxDepth - depth });
    this.#maxDepth = Math.max(maxDepth, this.#maxDepth);
    return value;
  }

  #readContent(event: Event, depth: number): unknown {
    this.#size += NODE_SIZE;
    if (depth > this.#maxDepth) this.#maxDepth = depth;
    if (event.type !== EVENT_ID.SCALAR) {
      return event.type === EVENT_ID.MAPPING ? this.#readMapping(depth + 1) : this.#readSequence(depth + 1);
    }
    if (event.valueStart >= 0) this.#offset = event.valueStart;
    this.#size += event.valueEnd - event.valueStart;
    const value = resolveScalar(this.#text, event);
    if (value === undefined) this.#throwParseError('the value does not match its tag; correct or remove the tag');
    if (typeof value === 'string' && this.#isUnterminatedBlock(event)) return value.replace(/\n$/, '');
    if (typeof value !== 'boolean' || !this.#dialect.isYamlV3) return value;
    const word = getScalarValue(this.#text, event);
    return /^[tf]/i.test(word) ? value : word;
  }

  #isUnterminatedBlock({ style, valueEnd }: ScalarEvent): boolean {
    if (valueEnd !== this.#text.length || !this.#dialect.keepsLastLineUnterminated) return false;
    return (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) && !this.#text.endsWith('\n');
  }

  #readSequence(depth: number): unknown[] {
    const items = [];
    while (!this.#consumeCollectionEnd()) items.push(this.#readValue(depth));
    return items;
  }

  #readMapping(depth: number): object {
    const mapping: Record<string, unknown> = {};
    let keyCount = 0;
    for (; !this.#consumeCollectionEnd(); keyCount++) {
      const keyEvent = this.#events[this.#nextEventIndex];
      const key = this.#readNode(depth);
      if (typeof key === 'object') this.#throwParseError('a key must be a string, a number or a boolean');
      const value = this.#readValue(depth);
      if (isMergeKey(key, this.#text, keyEvent)) this.#mergeMappings(mapping, value);
      else setOwnProperty(mapping, typeof key === 'string' ? key : getKeyName(key, this.#text, keyEvent), value);
    }
    this.#mayHaveDuplicateKeys ||= keyCount > 1 && Object.keys(mapping).length < keyCount;
    return mapping;
  }

  /**
   * Merges `sources` into `mapping`. The first source takes precedence. Only in yaml.v3 do the keys that precede `<<`
   * take precedence over it.
   */
  #mergeMappings(mapping: Record<string, unknown>, sources: unknown): void {
    this.#mayHaveDuplicateKeys = true;
    const keepsExistingKeys = this.#dialect.isYamlV3 === true;
    for (const source of keepsExistingKeys ? [sources].flat() : [sources].flat().reverse()) {
      if (!isObject(source)) this.#throwParseError('<< takes an object or a list of objects');
      for (const [key, value] of Object.entries(source)) {
        if (!keepsExistingKeys || !Object.hasOwn(mapping, key)) setOwnProperty(mapping, key, value);
      }
    }
  }

  #resolveAlias(name: string, offset: number, depth: number): unknown {
    this.#offset = offset;
    const anchored = this.#anchors?.get(name);
    if (!anchored)
      this.#throwParseError(
        'this alias refers to no anchor that ends before it; put text that starts with * in quotes',
      );
    this.#size += anchored.size;
    this.#remainingAliasBudget -= anchored.size;
    this.#maxDepth = Math.max(this.#maxDepth, depth + anchored.height);
    if (this.#remainingAliasBudget < 0) throw new ParseLimitError('its aliases expand beyond the size limit', offset);
    if (this.#maxDepth > MAX_DEPTH) throw new ParseLimitError(MAX_DEPTH_MESSAGE, offset);
    return anchored.value;
  }

  #consumeCollectionEnd(): boolean {
    const isEnd = this.#events[this.#nextEventIndex]?.type === EVENT_ID.POP;
    if (isEnd) this.#nextEventIndex++;
    return isEnd;
  }

  #throwParseError(message: string): never {
    throw new ParseError(message, this.#offset);
  }
}
