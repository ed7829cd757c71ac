import { valueAt, type Segment } from './json.ts';

/** A path in an object. In a FieldSet, `ANY_SEGMENT` matches every key or index. */
export type FieldPath = readonly Segment[];

export const ANY_SEGMENT = '*';

/** Returns whether `field` equals `prefix` or is a descendant of it. */
export function hasPathPrefix(field: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((key, depth) => key === field[depth]);
}

/** A set of field paths, stored as a trie. */
export class FieldSet {
  readonly #children = new Map<string, FieldSet>();
  #isMember = false;

  constructor(fields: Iterable<FieldPath> = []) {
    for (const field of fields) this.add(field);
  }

  add(field: FieldPath): void {
    field.reduce<FieldSet>((node, key) => node.#getOrCreateChild(String(key)), this).#isMember = true;
  }

  /** Returns whether `field` is a member or a descendant of one. */
  covers(field: FieldPath): boolean {
    return this.#matchesPath(field, 0, false);
  }

  /** Returns whether `field` is a member, or a descendant or ancestor of one. */
  overlaps(field: FieldPath): boolean {
    return this.#matchesPath(field, 0, true);
  }

  #matchesPath(field: FieldPath, depth: number, includesAncestors: boolean): boolean {
    if (this.#isMember) return true;
    if (depth === field.length) return includesAncestors && this.#children.size > 0;
    const key = String(field[depth]);
    return (key === ANY_SEGMENT ? [key] : [key, ANY_SEGMENT]).some((childKey) => {
      const child = this.#children.get(childKey);
      return child !== undefined && child.#matchesPath(field, depth + 1, includesAncestors);
    });
  }

  #getOrCreateChild(key: string): FieldSet {
    const child = this.#children.get(key) ?? new FieldSet();
    this.#children.set(key, child);
    return child;
  }
}

/** The fields that every rule treats as free text. */
export const FREE_TEXT_FIELDS: readonly FieldPath[] = [['status'], ['metadata', 'annotations']];

/** Returns the longest prefix of `field` that exists in `root`. A path into a string ends at the string's field. */
export function getExistingPathPrefix(root: unknown, field: FieldPath): FieldPath {
  let value = root;
  const end = field.findIndex((key) => typeof value === 'string' || (value = valueAt(value, key)) === undefined);
  return end < 0 ? field : field.slice(0, end);
}
