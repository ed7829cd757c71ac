export type JsonObject = Readonly<Record<string, unknown>>;
export type Segment = string | number;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isContainer(value: unknown): value is Record<Segment, unknown> {
  return typeof value === 'object' && value !== null;
}

/**
 * Returns the value at `segments` in arbitrary data, or undefined. Inherited keys such as `constructor` are ignored.
 */
export function valueAt(root: unknown, ...segments: readonly Segment[]): unknown {
  let value = root;
  for (const segment of segments) {
    if (!isContainer(value) || !Object.hasOwn(value, segment)) return undefined;
    value = value[segment];
  }
  return value;
}

/** Returns the string at `segments`, or '' if the value is not a string. */
export function stringAt(root: unknown, ...segments: readonly Segment[]): string {
  const value = valueAt(root, ...segments);
  return typeof value === 'string' ? value : '';
}

/** Returns the array at `segments`, or an empty array if the value is not an array. */
export function getListAt(root: unknown, ...segments: readonly Segment[]): readonly unknown[] {
  const value = valueAt(root, ...segments);
  return Array.isArray(value) ? value : [];
}

/** Freezes `root` recursively. An object that is already frozen is assumed to be deeply frozen. */
export function deepFreeze<T>(root: T): T {
  const pending: unknown[] = [root];
  while (pending.length > 0) {
    const value = pending.pop();
    if (!isContainer(value) || Object.isFrozen(value)) continue;
    for (const key in Object.freeze(value)) pending.push(value[key]);
  }
  return root;
}

/** Returns whether `first` and `second` are deeply equal. It is iterative, so nesting cannot overflow the stack. */
export function jsonEqual(first: unknown, second: unknown): boolean {
  const pending = [first, second];
  while (pending.length > 0) {
    const right = pending.pop();
    const left = pending.pop();
    if (left === right) continue;
    if (!isContainer(left) || !isContainer(right) || Array.isArray(left) !== Array.isArray(right)) return false;
    if (Array.isArray(left) && Array.isArray(right)) {
      if (left.length !== right.length) return false;
      for (let index = 0; index < left.length; index++) pending.push(left[index], right[index]);
      continue;
    }
    const keys = Object.keys(left);
    if (keys.length !== Object.keys(right).length) return false;
    for (const key of keys) {
      if (!Object.hasOwn(right, key)) return false;
      if (left[key] !== right[key]) pending.push(left[key], right[key]);
    }
  }
  return true;
}

/** A copy-on-write editor for JSON data. Only the ancestors of an edited path are copied, once each. */
export class Draft {
  readonly #copies = new Set<unknown>();
  root: unknown;

  constructor(root: unknown) {
    this.root = root;
  }

  /**
   * Sets `value` at `segments`, and creates missing parents. Returns false, with no change, if a parent has the wrong
   * type.
   */
  set(segments: readonly Segment[], value: unknown): boolean {
    const lastSegment = segments.at(-1);
    if (lastSegment === undefined) {
      this.root = value;
      return true;
    }
    const parent = this.#getWritableParent(segments);
    if (parent) setOwnProperty(parent, lastSegment, value);
    return parent !== undefined;
  }

  delete(segments: readonly Segment[]): void {
    const parent = this.#getWritableParent(segments);
    if (parent) Reflect.deleteProperty(parent, segments.at(-1) ?? '');
  }

  /** Returns the draft's copy of the last segment's parent, or undefined if an ancestor has the wrong type. */
  #getWritableParent(segments: readonly Segment[]): object | undefined {
    let probe = this.root;
    for (const segment of segments) {
      if (probe !== undefined && probe !== null && !isContainerForSegment(probe, segment)) return undefined;
      probe = valueAt(probe, segment);
    }
    let node = (this.root = this.#getWritableCopy(this.root, segments[0]));
    segments.slice(0, -1).forEach((segment, depth) => {
      const child = this.#getWritableCopy(valueAt(node, segment), segments[depth + 1]);
      setOwnProperty(node, segment, child);
      node = child;
    });
    return node;
  }

  #getWritableCopy(value: unknown, nextSegment: Segment | undefined): object {
    if (this.#copies.has(value)) return value as object;
    const copy = typeof nextSegment === 'number' ? [...((value ?? []) as unknown[])] : { ...(value as object) };
    this.#copies.add(copy);
    return copy;
  }
}

function isContainerForSegment(container: unknown, segment: Segment): boolean {
  return typeof segment === 'number' ? Array.isArray(container) : isObject(container);
}

/** Sets `target[key]` to `value`, and treats `__proto__` as an ordinary key. */
export function setOwnProperty(target: object, key: Segment, value: unknown): void {
  if (key !== '__proto__') (target as Record<Segment, unknown>)[key] = value;
  else Object.defineProperty(target, key, { value, writable: true, enumerable: true, configurable: true });
}

/** Returns roughly the bytes of heap that JSON data takes. An object that occurs twice counts twice. */
export function estimateHeapBytes(root: unknown): number {
  const [slotBytes, containerBytes] = [8, 40];
  const pending = [root];
  let bytes = 0;
  while (pending.length > 0) {
    const value = pending.pop();
    bytes += slotBytes + (typeof value === 'string' ? value.length : 0);
    if (!isContainer(value)) continue;
    bytes += containerBytes;
    for (const child of Array.isArray(value) ? value : Object.values(value)) pending.push(child);
  }
  return bytes;
}
