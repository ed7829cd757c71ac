import type { Segment } from './json.ts';
import { truncateText } from './text.ts';

/** Maps each canonical key of a case-insensitive subtree to its spelling in the source. */
export type Spellings = Map<Segment, { sourceKey: Segment; children: Spellings }>;

/** Limits the findings that are made at a path. See `finding-limit.ts`. */
export interface PathLimiter {
  deduplicateExcess<F extends { readonly severity: string }>(finding: F): F;
}

const PLAIN_KEY = /^[A-Za-z_]\w*$/;
/** Directly under `spec` a key is a field, also with hyphens in it: `spec.policy-templates`. */
const SPEC_FIELD_KEY = /^[A-Za-z_][\w-]*$/;
/** Exceeds the maximum length of a label key. */
const MAX_KEY_LENGTH = 320;

/** A path in an object. It is a linked list that is cheap to extend, since most paths are never formatted. */
export class Path {
  static readonly root = new Path(undefined, '');
  readonly #parent: Path | undefined;
  readonly #segment: Segment;
  readonly #spellings: Spellings | undefined;
  readonly #limiter: PathLimiter | undefined;

  private constructor(parent: Path | undefined, segment: Segment, spellings?: Spellings, limiter?: PathLimiter) {
    this.#limiter = limiter;
    this.#parent = parent;
    this.#segment = segment;
    this.#spellings = spellings;
  }

  static of(...segments: readonly Segment[]): Path {
    return Path.root.child(...segments);
  }

  child(...segments: readonly Segment[]): Path {
    return segments.reduce<Path>((parent, segment) => {
      const spelling = parent.#spellings?.get(segment);
      return new Path(parent, spelling?.sourceKey ?? segment, spelling?.children, parent.#limiter);
    }, this);
  }

  /**
   * Returns this path for a subtree with case-insensitive keys. `child` takes the canonical key, and the resulting path
   * has the source spelling from `spellings`.
   */
  withSpellings(spellings: Spellings): Path {
    return new Path(this.#parent, this.#segment, spellings, this.#limiter);
  }

  /** Limits the findings that are made at this path. `child` inherits it. */
  get limiter(): PathLimiter | undefined {
    return this.#limiter;
  }

  withLimiter(limiter: PathLimiter): Path {
    return new Path(this.#parent, this.#segment, this.#spellings, limiter);
  }

  /** Returns this path appended to `prefix`. */
  withPrefix(prefix: Path): Path {
    return this.#parent ? new Path(this.#parent.withPrefix(prefix), this.#segment) : prefix;
  }

  get segments(): Segment[] {
    if (!this.#parent) return [];
    const segments = this.#parent.segments;
    segments.push(this.#segment);
    return segments;
  }

  /** Returns the path in Kubernetes' notation: `spec.taints[0].key`, `metadata.labels[example.com/team]`. */
  toString(): string {
    if (!this.#parent) return '';
    const parent = this.#parent;
    const segment = this.#segment;
    if (typeof segment === 'number') return `${parent.toString()}[${segment}]`;
    const key = truncateText(segment, MAX_KEY_LENGTH);
    if (!(parent.#segment === 'spec' ? SPEC_FIELD_KEY : PLAIN_KEY).test(key)) return `${parent.toString()}[${key}]`;
    return parent.#parent ? `${parent.toString()}.${truncateText(segment)}` : truncateText(segment);
  }
}
