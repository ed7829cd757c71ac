// Finds the correct path of a field that an object sets at the wrong nesting level.
import { valueAt, type Segment } from '../core/json.ts';
import { Path } from '../core/path.ts';
import { formatList } from '../core/text.ts';
import type { JsonSchema } from './json-schema.ts';

/** In a schema's path, any item of a list or any value of a map. */
export const WILDCARD = '*';

/** How to traverse one representation of a schema. */
export interface SchemaAccessor<Node> {
  /** Returns the node's properties, and its items or map values under `WILDCARD`. */
  listChildren(node: Node): Iterable<readonly [key: string, child: Node | undefined]>;
  /** Returns the allowed types, or an empty list if any type is allowed. */
  getTypes(node: Node): readonly string[];
}

export const JSON_SCHEMA_ACCESSOR: SchemaAccessor<JsonSchema> = {
  listChildren: ({ properties = {}, items, additionalProperties }) => [
    ...Object.entries(properties),
    [WILDCARD, items ?? (typeof additionalProperties === 'object' ? additionalProperties : undefined)],
  ],
  getTypes: ({ type = [] }) => [type].flat(),
};

/** A user's schema may be recursive. The index is breadth-first, so the limit drops the deepest fields. */
const MAX_INDEXED_FIELDS = 5000;
const MAX_DESTINATIONS = 3;
/**
 * The maximum number of levels, up and then down, to a field in another branch. A more distant field is probably
 * unrelated.
 */
const MAX_DISTANCE_ACROSS = 3;
/** Keys that unrelated objects share. They count as misplaced only if they are off by one level. */
const GENERIC_KEYS = new Set(['apiVersion', 'id', 'key', 'kind', 'name', 'namespace', 'type', 'value', 'values']);

interface IndexedField<Node> {
  readonly segments: readonly string[];
  readonly node: Node;
}

/** Finds misplaced fields in one value. The schema is indexed on the first lookup. */
export class MisplacedFields<Node> {
  readonly #accessor: SchemaAccessor<Node>;
  readonly #schema: Node;
  readonly #root: unknown;
  readonly #rootPath: Path;
  #fieldsByKey: Map<string, IndexedField<Node>[]> | undefined;

  /** @param rootPath The path of `root`, which prefixes each destination. */
  constructor(accessor: SchemaAccessor<Node>, schema: Node, root: unknown, rootPath = Path.root) {
    this.#accessor = accessor;
    this.#schema = schema;
    this.#root = root;
    this.#rootPath = rootPath;
  }

  /**
   * Returns "move it to PATH" for the nearest fields that have the key of the unknown field at `segments` and accept its
   * value, or undefined if there is none. A field that is already set counts only if it is a list or an object.
   */
  getRemediation(segments: readonly Segment[]): string | undefined {
    const key = String(segments.at(-1));
    const value = valueAt(this.#root, ...segments);
    const candidates = ((this.#fieldsByKey ??= this.#indexFields()).get(key) ?? []).flatMap((field) => {
      const { destination, upCount, downCount } = getRoute(segments, field.segments);
      const distance = upCount + downCount;
      const maxDistance = GENERIC_KEYS.has(key) ? 1 : upCount > 0 && downCount > 0 ? MAX_DISTANCE_ACROSS : Infinity;
      const existing = valueAt(this.#root, ...destination) ?? undefined;
      const isUsable = existing === undefined || typeof existing === 'object';
      if (distance > maxDistance || !isUsable || !this.#acceptsValue(field.node, value)) return [];
      return [{ destination, distance, isSet: existing !== undefined }];
    });
    const minDistance = Math.min(...candidates.map(({ distance }) => distance));
    const nearest = candidates.filter(({ distance }) => distance === minDistance).slice(0, MAX_DESTINATIONS);
    if (nearest.length === 0) return undefined;
    const paths = nearest.map(({ destination }) => this.#rootPath.child(...destination).toString());
    return `${nearest.every(({ isSet }) => isSet) ? 'move its content into' : 'move it to'} ${formatList(paths, 'or')}`;
  }

  /**
   * Returns whether `node` accepts `value`. Any scalar matches a scalar field: a wrong scalar type gets its own finding
   * once the field is moved.
   */
  #acceptsValue(node: Node, value: unknown): boolean {
    const types = this.#accessor.getTypes(node);
    if (types.length === 0 || value === null) return true;
    if (typeof value === 'object') return types.includes(Array.isArray(value) ? 'array' : 'object');
    return types.some((type) => type !== 'object' && type !== 'array');
  }

  #indexFields(): Map<string, IndexedField<Node>[]> {
    const fields: IndexedField<Node>[] = [{ segments: [], node: this.#schema }];
    for (const { segments, node } of fields) {
      if (fields.length > MAX_INDEXED_FIELDS) break;
      for (const [key, child] of this.#accessor.listChildren(node)) {
        // Users do not write a status.
        if (child && (key !== 'status' || segments.length > 0))
          fields.push({ segments: [...segments, key], node: child });
      }
    }
    return Map.groupBy(fields, ({ segments }) => segments.at(-1) ?? '');
  }
}

/** Returns the path from the field at `source` to the schema's field at `target`, keeping the indexes that they share. */
function getRoute(
  source: readonly Segment[],
  target: readonly string[],
): { destination: Segment[]; upCount: number; downCount: number } {
  const maxDepth = Math.min(source.length, target.length) - 1;
  let depth = 0;
  while (depth < maxDepth && (target[depth] === source[depth] || target[depth] === WILDCARD)) depth++;
  return {
    destination: [...source.slice(0, depth), ...target.slice(depth)],
    upCount: source.slice(depth, -1).filter((segment) => typeof segment === 'string').length,
    downCount: target.slice(depth, -1).filter((segment) => segment !== WILDCARD).length,
  };
}
