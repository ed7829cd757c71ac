import { isObject, type JsonObject, type Segment } from '../core/json.ts';
import type { Spellings } from '../core/path.ts';
import type { JsonSchema } from './json-schema.ts';

type Fields = NonNullable<JsonSchema['properties']>;

/** Two keys of one object that differ only in case. In Go, `later` overwrites `earlier`. */
interface KeyCollision {
  readonly parent: readonly Segment[];
  readonly earlier: string;
  readonly later: string;
}

/** Converts a value to the form that Go would decode. The input is not mutated, and unchanged subtrees are shared. */
export class Decoder {
  /** Defined only if some key differs in case from its schema property. */
  spellings: Spellings | undefined;
  readonly collisions: KeyCollision[] = [];
  readonly #currentPath: Segment[] = [];
  readonly #lenient: boolean;

  constructor(lenient: boolean) {
    this.#lenient = lenient;
  }

  /**
   * Returns the decoded `value`. Null becomes the zero value of its type, so that the other items of a list keep their
   * indexes.
   */
  decode(schema: JsonSchema, value: unknown): unknown {
    if (value === null) return rejectsNull(schema) ? getZeroValue(schema.type) : value;
    if (Array.isArray(value)) return schema.items ? this.#decodeList(schema.items, value) : value;
    if (isObject(value)) return this.#decodeObject(schema, value);
    const isScalar = typeof value === 'number' || typeof value === 'boolean';
    return isScalar && this.#lenient && schema.type === 'string' ? String(value) : value;
  }

  #decodeChild(segment: Segment, schema: JsonSchema, value: unknown): unknown {
    if (typeof value === 'string') return value;
    this.#currentPath.push(segment);
    const decoded = this.decode(schema, value);
    this.#currentPath.pop();
    return decoded;
  }

  #decodeList(schema: JsonSchema, list: readonly unknown[]): readonly unknown[] {
    let copy: unknown[] | undefined;
    list.forEach((item, index) => {
      const decoded = this.#decodeChild(index, schema, item);
      if (decoded !== item) (copy ??= [...list])[index] = decoded;
    });
    return copy ?? list;
  }

  #decodeObject({ properties: fields, additionalProperties }: JsonSchema, object: JsonObject): JsonObject {
    if (!fields && typeof additionalProperties !== 'object') return object;
    const source = fields && this.#lenient ? this.#normalizeKeyCase(fields, object) : object;
    let copy: Record<string, unknown> | undefined;
    for (const key in source) {
      const item = source[key];
      const field = fields && Object.hasOwn(fields, key) ? fields[key] : additionalProperties;
      if (typeof field !== 'object') continue;
      if (item === null && rejectsNull(field)) {
        Reflect.deleteProperty((copy ??= { ...source }), key);
        continue;
      }
      const decoded = this.#decodeChild(key, field, item);
      if (decoded !== item) (copy ??= { ...source })[key] = decoded;
    }
    return copy ?? source;
  }

  /** Returns `object` with each key in the case that `fields` declares. */
  #normalizeKeyCase(fields: Fields, object: JsonObject): JsonObject {
    const keys = Object.keys(object);
    if (keys.every((key) => getCanonicalKey(fields, key) === key)) return object;
    const entries = new Map<string, { rawKey: string; value: unknown }>();
    // Go reads the keys in sorted order.
    for (const rawKey of keys.sort()) {
      const canonicalKey = getCanonicalKey(fields, rawKey);
      const earlier = entries.get(canonicalKey);
      const value = object[rawKey];
      if (earlier) this.collisions.push({ parent: [...this.#currentPath], earlier: earlier.rawKey, later: rawKey });
      if (earlier && value === null) continue;
      const merged = isObject(earlier?.value) && isObject(value) ? { ...earlier.value, ...value } : value;
      entries.set(canonicalKey, { rawKey, value: merged });
    }
    for (const [canonicalKey, { rawKey }] of entries) {
      if (rawKey !== canonicalKey)
        this.#getCurrentSpellings().set(canonicalKey, { sourceKey: rawKey, children: new Map() });
    }
    return Object.fromEntries([...entries].map(([canonicalKey, { value }]) => [canonicalKey, value]));
  }

  #getCurrentSpellings(): Spellings {
    let level = (this.spellings ??= new Map() as Spellings);
    for (const segment of this.#currentPath) {
      const spelling = level.get(segment) ?? { sourceKey: segment, children: new Map() as Spellings };
      level.set(segment, spelling);
      level = spelling.children;
    }
    return level;
  }
}

/** Returns the name in `fields` that matches `key` case-insensitively, or `key` if there is none. */
function getCanonicalKey(fields: Fields, key: string): string {
  if (Object.hasOwn(fields, key)) return key;
  const lower = key.toLowerCase();
  return Object.keys(fields).find((name) => name.length === lower.length && name.toLowerCase() === lower) ?? key;
}

function rejectsNull({ type }: JsonSchema): boolean {
  return typeof type === 'string' ? type !== 'null' : type !== undefined && !type.includes('null');
}

export function getZeroValue(type: JsonSchema['type']): unknown {
  const zeroValues: Record<string, unknown> = { object: {}, array: [], string: '', boolean: false };
  return zeroValues[[type].flat()[0] ?? 'object'] ?? 0;
}
