import { LRUCache } from 'lru-cache';

export interface Cost {
  readonly steps: number;
  readonly bytes: number;
}

/** A pure function from source text to an immutable result, such as a CEL program or a regular expression. */
export interface Compiler<T extends object> {
  /** Unique among compilers. */
  readonly name: string;
  /** Returns an upper bound on the cost of `compile(source)`, in time linear in `source.length`. */
  readonly estimateCost: (source: string) => Cost;
  readonly compile: (source: string) => T;
}

const MAX_BYTES = 32 * 2 ** 20;

/** Compiled results that outlive a review. Past `maxBytes`, the least recently used are evicted. */
export class CompilationCache {
  readonly #entries: LRUCache<string, object>;

  constructor(maxBytes = MAX_BYTES) {
    this.#entries = new LRUCache({ maxSize: maxBytes });
  }

  /** @param bytes The estimated size of the result and of `source`. */
  getOrCompile<T extends object>(compiler: Compiler<T>, source: string, bytes: number): T {
    const key = `${compiler.name} ${source}`;
    const cached = this.#entries.get(key);
    if (cached) return cached as T;
    // V8 keeps the whole parent of a substring alive, such as a request body, so the cache stores a copy.
    const result = compiler.compile(structuredClone(source));
    this.#entries.set(structuredClone(key), result, { size: Math.ceil(bytes) });
    return result;
  }
}
