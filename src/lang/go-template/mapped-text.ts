/** Text that is built from segments of a source text, with a mapping back to source offsets. */
export class MappedText {
  text = '';
  readonly #segments: { readonly start: number; readonly origin: number; readonly verbatim: boolean }[] = [];

  /** Appends `text`, whose source offset is `origin`. Unless `verbatim`, every offset in it maps to `origin`. */
  append(text: string, origin: number, verbatim: boolean): void {
    if (text === '') return;
    this.#segments.push({ start: this.text.length, origin, verbatim });
    this.text += text;
  }

  getSourceOffset(offset: number): number {
    const segment = this.#segments[countStartsUpTo(this.#segments, offset) - 1];
    if (!segment) return 0;
    return segment.origin + (segment.verbatim ? offset - segment.start : 0);
  }
}

/** Returns the number of `items` that start at or before `offset`. `items` must be sorted by `start`. */
export function countStartsUpTo(items: readonly { readonly start: number }[], offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.start ?? Infinity) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
