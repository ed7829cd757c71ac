import type { Budget } from '../../core/budget.ts';
import type { OutputRegion } from './draft.ts';
import { isNestedLevel, OUTSIDE_DOCUMENT, type IndentLevel, type YamlLine } from './lines.ts';
import { countStartsUpTo } from './mapped-text.ts';
import type { Span } from './tree.ts';

/** A field that a finding refers to or depends on. */
export interface PrintedField {
  /** The offset of its key or list item. For a missing field, the offset of its nearest existing ancestor. */
  readonly offset: number;
  readonly is: 'scalar' | 'collection' | 'missing';
}

/** The span of a field, and the list or mapping that contains it. */
interface FieldExtent extends Span {
  readonly level?: IndentLevel;
}

/**
 * Determines whether fields are always printed together, or only under some combination of branches. Offsets are
 * relative to the draft.
 */
export class CertaintyChecker {
  /** For each line, the offset of the next entry that is not nested in it, and the end offset of its document. */
  readonly #entryEnds = new Map<YamlLine, number>();
  readonly #documentEnds = new Map<YamlLine, number>();
  readonly #lines: readonly YamlLine[];
  readonly #regions: readonly OutputRegion[];
  readonly #budget: Budget | undefined;

  constructor(lines: readonly YamlLine[], regions: readonly OutputRegion[], budget: Budget | undefined) {
    this.#budget = budget;
    this.#lines = lines;
    this.#regions = regions;
    const openEntries: [YamlLine, IndentLevel][] = [];
    let firstLine: YamlLine | undefined;
    for (const line of lines) {
      const level = line.type === 'marker' ? OUTSIDE_DOCUMENT : line.levels[0];
      if (!level) continue;
      for (let last; (last = openEntries.at(-1)) && !isNestedLevel(level, last[1]); openEntries.pop()) {
        this.#entryEnds.set(last[0], line.start + line.indent);
      }
      if (line.type === 'marker') {
        if (firstLine) this.#documentEnds.set(firstLine, line.start);
        firstLine = undefined;
      } else {
        if (!firstLine) this.#documentEnds.set((firstLine = line), Infinity);
        openEntries.push([line, level]);
      }
    }
  }

  isCertain(fields: readonly PrintedField[]): boolean {
    const involvedRegions: OutputRegion[] = [];
    for (const { offset, is: fieldType } of fields) {
      const index = countStartsUpTo(this.#lines, offset) - 1;
      const line = this.#lines[index];
      if (!line) continue;
      const enclosingRegions = this.#findEnclosingRegions(offset);
      involvedRegions.push(...enclosingRegions);
      const isOneLine = fieldType === 'scalar' && line.value !== 'none' && line.value !== 'text-block';
      const extent = isOneLine ? { start: line.start, end: line.end } : this.#getFieldExtent(line, index, fieldType);
      for (let regionIndex = countStartsUpTo(this.#regions, extent.start - 1); ; regionIndex++) {
        const region = this.#regions[regionIndex];
        if (!region || region.start > extent.end) break;
        this.#budget?.charge(1 + (enclosingRegions.length + region.omittedOpenings.length) / 4);
        if (enclosingRegions.includes(region)) continue;
        const isEmpty = region.start === region.end;
        if (isOneLine ? isEmpty && region.omittedOpenings.includes('within-line') : canAddEntries(extent, region))
          return false;
        if (!isEmpty && fieldType !== 'missing' && region.start < extent.end) involvedRegions.push(region);
      }
    }
    return hasRegionImplyingAll(involvedRegions, this.#budget);
  }

  /**
   * Returns the extent of the field on `line`. A document is identified by its first key, and its extent includes any
   * omitted branch before that key.
   */
  #getFieldExtent(line: YamlLine, index: number, fieldType: PrintedField['is']): FieldExtent {
    const end = fieldType === 'scalar' ? undefined : this.#documentEnds.get(line);
    if (end !== undefined) return { start: this.#lines[index - 1]?.end ?? 0, end, level: OUTSIDE_DOCUMENT };
    return { start: line.start, end: this.#entryEnds.get(line) ?? Infinity, level: line.levels[0] };
  }

  #findEnclosingRegions(offset: number): OutputRegion[] {
    return listRegionAndAncestors(this.#regions[countStartsUpTo(this.#regions, offset) - 1]).filter(
      ({ end }) => offset < end,
    );
  }
}

function canAddEntries({ level }: FieldExtent, { omittedOpenings }: OutputRegion): boolean {
  return omittedOpenings.some((opening) => typeof opening === 'string' || !level || isNestedLevel(opening, level));
}

function listRegionAndAncestors(innermost: OutputRegion | undefined): OutputRegion[] {
  const regions: OutputRegion[] = [];
  for (let region = innermost; region; region = region.parent) regions.push(region);
  return regions;
}

/** Returns whether one of `regions` is printed only when all the others are. True if `regions` is empty. */
function hasRegionImplyingAll(regions: readonly OutputRegion[], budget: Budget | undefined): boolean {
  const conditions = new Set(regions.map(({ condition }) => condition));
  const impliesAll = (region: OutputRegion): boolean => {
    const ancestors = listRegionAndAncestors(region);
    budget?.charge(5 + 3 * ancestors.length);
    return conditions.intersection(new Set(ancestors.map(({ condition }) => condition))).size === conditions.size;
  };
  return regions.length === 0 || regions.some(impliesAll);
}
