import { EVENT_ID, SCALAR_STYLE, type Event } from 'js-yaml';
import type { Segment } from '../../core/json.ts';
import { toUnpaddedOffset, type ParsedDocument } from './parse.ts';
import { getKeyName, isMergeKey, resolveScalar } from './values.ts';

/** A range of offsets in a document. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The source location of a field or, if the field is absent, of its nearest existing ancestor. */
export interface FieldLocation {
  /** The key, or the start of a list item. */
  readonly head: Span;
  /** Present only if the field exists and is a scalar. */
  readonly value?: Span;
}

/** A key that occurs more than once in a mapping. */
export interface DuplicateKey {
  readonly path: readonly Segment[];
  readonly first: Span;
  readonly duplicate: Span;
}

/** The event indexes of a key (`head`) and its value (`node`). For a list item, the two are equal. */
interface OutlineEntry {
  readonly head: number;
  readonly node: number;
}

const ROOT: OutlineEntry = { head: 1, node: 1 };

/** Locates fields in a parsed document. Each mapping or sequence is indexed once, when a path first traverses it. */
export class Outline {
  /** For each event, the index of the first event after its node. */
  readonly #endIndexes: number[] = [];
  readonly #aliasTargets = new Map<number, number | undefined>();
  readonly #entries = new Map<number, Map<Segment, OutlineEntry>>();
  readonly #parsed: ParsedDocument;

  constructor(parsed: ParsedDocument) {
    this.#parsed = parsed;
    const openNodes: number[] = [];
    const anchors = new Map<string, number>();
    parsed.events.forEach((event, index) => {
      this.#endIndexes.push(index + 1);
      if (event.type === EVENT_ID.POP) this.#endIndexes[openNodes.pop() ?? 0] = index + 1;
      else if (event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS) openNodes.push(index);
      if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT || event.anchorStart < 0) return;
      const name = parsed.text.slice(event.anchorStart, event.anchorEnd);
      if (event.type === EVENT_ID.ALIAS) this.#aliasTargets.set(index, anchors.get(name));
      else anchors.set(name, index);
    });
  }

  locateField(segments: readonly Segment[]): FieldLocation {
    let entry = ROOT;
    let head = this.#getHeadSpan(entry.head) ?? { start: 0, end: 0 };
    for (const segment of segments) {
      const child = this.#getEntries(entry.node).get(segment);
      if (!child) return { head };
      entry = child;
      head = this.#getHeadSpan(entry.head) ?? head;
    }
    return { head, value: this.#getEventSpan(this.#parsed.events[entry.node]) };
  }

  findDuplicateKeys(): DuplicateKey[] {
    const duplicates: DuplicateKey[] = [];
    const visitNode = (node: number, parentPath: readonly Segment[]): void => {
      const seen = new Map<Segment, Span | undefined>();
      for (const entry of this.#listRawEntries(node)) {
        const { key } = entry;
        const [path, first, duplicate] = [[...parentPath, key], seen.get(key), this.#getHeadSpan(entry.head)];
        if (first && duplicate && key !== '<<') duplicates.push({ path, first, duplicate });
        seen.set(key, duplicate);
        visitNode(entry.node, path);
      }
    };
    visitNode(ROOT.node, []);
    return duplicates;
  }

  /** Returns the keys or items of `node` in source order, without resolving merge keys. */
  #listRawEntries(node: number): (OutlineEntry & { key: Segment })[] {
    const entries = [];
    const { events, text } = this.#parsed;
    const inMapping = events[node]?.type === EVENT_ID.MAPPING;
    for (let head = node + 1; head < this.#getEndIndex(node) - 1 && head < events.length;) {
      const value = inMapping ? this.#getEndIndex(head) : head;
      const keyEvent = events[this.#aliasTargets.get(head) ?? head];
      const key: Segment =
        inMapping && keyEvent?.type === EVENT_ID.SCALAR
          ? getKeyName(resolveScalar(text, keyEvent), text, keyEvent)
          : entries.length;
      entries.push({ key, head, node: value });
      head = this.#getEndIndex(value);
    }
    return entries;
  }

  #getEntries(node: number): Map<Segment, OutlineEntry> {
    const index = this.#aliasTargets.get(node) ?? node;
    let entries = this.#entries.get(index);
    if (entries) return entries;
    this.#entries.set(index, (entries = new Map<Segment, OutlineEntry>()));
    for (const entry of this.#listRawEntries(index)) {
      if (isMergeKey(entry.key, this.#parsed.text, this.#parsed.events[entry.head]))
        this.#mergeEntries(entries, entry.node);
      else entries.set(entry.key, entry);
    }
    return entries;
  }

  #mergeEntries(entries: Map<Segment, OutlineEntry>, source: number): void {
    for (const [key, entry] of [...this.#getEntries(source)].reverse()) {
      if (typeof key === 'number') this.#mergeEntries(entries, entry.node);
      else entries.set(key, entry);
    }
  }

  #getEndIndex(index: number): number {
    return this.#endIndexes[index] ?? Infinity;
  }

  /** Returns the span of the event at `index`. A collection has no span, so that of its first scalar is used. */
  #getHeadSpan(index: number): Span | undefined {
    const event = this.#parsed.events[index];
    if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) return this.#getEventSpan(event);
    return this.#getHeadSpan(index + 1) ?? this.#toSourceSpan(event.start, event.start + 1);
  }

  #getEventSpan(event: Event | undefined): Span | undefined {
    if (event?.type === EVENT_ID.ALIAS) return this.#toSourceSpan(event.anchorStart - 1, event.anchorEnd);
    if (event?.type !== EVENT_ID.SCALAR || event.valueStart < 0) return undefined;
    const quotes = Number(event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED);
    return this.#toSourceSpan(event.valueStart - quotes, event.valueEnd + quotes);
  }

  #toSourceSpan(start: number, end: number): Span {
    return { start: toUnpaddedOffset(this.#parsed.paddings, start), end: toUnpaddedOffset(this.#parsed.paddings, end) };
  }
}
