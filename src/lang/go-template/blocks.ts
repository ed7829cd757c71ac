import type { UnknownTokens } from '../../core/unknown-tokens.ts';
import type { VariantDraft } from './draft.ts';
import { isNestedLevel, type IndentLevel, type YamlLine } from './lines.ts';
import { MappedText } from './mapped-text.ts';

/** Consecutive unknown lines. They may add entries to the lists and mappings in columns `left` to `right`. */
interface UnknownRun {
  readonly start: number;
  readonly end: number;
  /** The offset of the first token. */
  readonly origin: number;
  readonly left: number;
  readonly right: number;
}

/**
 * Only this many outermost levels get an unknown-block token. Each adds a line, so the limit keeps the output linear.
 */
const MAX_LEVELS = 32;

/**
 * Converts `draft` to YAML. Each run of unknown lines becomes a key, an item or a value, whichever fits the adjacent
 * lines.
 */
export function insertUnknownBlocks(draft: VariantDraft, lines: readonly YamlLine[]): MappedText {
  const writer = new BlockWriter(draft.output.text, draft.tokens);
  let run: UnknownRun | undefined;
  lines.forEach((line, index) => {
    if (line.type === 'unknown') {
      run = extendRun(run, line, draft);
      return;
    }
    if (run) writer.replaceRun(run, line);
    run = undefined;
    const next = lines[index + 1];
    const level = line.levels.at(-1);
    if (line.value === 'unknown' && level && next?.levels[0] && isNestedLevel(next.levels[0], level)) {
      // The value continues on the following lines, so the token represents its first entries or an anchor, not a
      // scalar.
      const origin = draft.output.text.indexOf(draft.tokens.prefix, line.valueStart);
      run = { start: line.valueStart, end: line.end, origin, left: next.indent, right: next.indent };
    }
    writer.trackLine(run ? { ...line, value: 'none' } : line);
  });
  if (run) writer.replaceRun(run, undefined);
  return writer.finish();
}

function extendRun(run: UnknownRun | undefined, { start, end, indent }: YamlLine, draft: VariantDraft): UnknownRun {
  const origin = start + indent;
  const unknown = draft.unknowns.get(origin);
  const hasAnyIndent = unknown?.indent === undefined && (indent === 0 || unknown?.hasOwnIndent === true);
  // Spaces before the action indent only the first line of its output.
  const [left, right] = hasAnyIndent ? [0, Infinity] : [unknown?.indent ?? indent, indent];
  if (!run) return { start, end, origin, left, right };
  return { ...run, end, left: Math.min(run.left, left), right: Math.max(run.right, right) };
}

class BlockWriter {
  readonly #output = new MappedText();
  /** The lists and mappings that are open, outermost first. */
  #openLevels: IndentLevel[] = [];
  /** The last line that was not unknown, and the last entry line. */
  #previousLine: YamlLine | undefined;
  #lastEntry: YamlLine | undefined;
  #copiedOffset = 0;
  #tokenCount = 0;
  readonly #text: string;
  readonly #tokens: UnknownTokens;

  constructor(text: string, tokens: UnknownTokens) {
    this.#tokens = tokens;
    this.#text = text;
  }

  trackLine(line: YamlLine): void {
    this.#previousLine = line;
    if (line.type === 'marker') [this.#openLevels, this.#lastEntry] = [[], undefined];
    const [first] = line.levels;
    if (!first) return;
    this.#lastEntry = line;
    for (let last; (last = this.#openLevels.at(-1)) && !isNestedLevel(first, last);) this.#openLevels.pop();
    for (const level of line.levels) this.#openLevels.push(level);
  }

  replaceRun(run: UnknownRun, next: YamlLine | undefined): void {
    this.#copyTextUpTo(run.start);
    this.#copiedOffset = run.end;
    const lines = this.#createReplacementLines(run, next?.type === 'marker' ? undefined : next);
    const startsLine = run.start === 0 || this.#text[run.start - 1] === '\n';
    this.#output.append((startsLine ? '' : '\n') + lines.join('\n'), run.origin, false);
  }

  finish(): MappedText {
    this.#copyTextUpTo(this.#text.length);
    return this.#output;
  }

  #createReplacementLines(run: UnknownRun, next: YamlLine | undefined): string[] {
    const innermostLevel = this.#openLevels.at(-1);
    const nextLevel = next?.levels[0];
    if (next && !nextLevel) return [this.#formatToken(next.indent)];
    if (!innermostLevel) return [nextLevel ? this.#formatEntry(nextLevel) : this.#formatToken(0)];

    const lines: string[] = [];
    const isFirst = this.#previousLine === this.#lastEntry;
    if (this.#lastEntry?.value === 'text-block') {
      const column = isFirst ? innermostLevel.column + 2 : (this.#previousLine?.indent ?? 0);
      if (run.right > innermostLevel.column) lines.push(this.#formatToken(column));
    } else if (this.#lastEntry?.value === 'none' && isFirst) {
      if (nextLevel && isNestedLevel(nextLevel, innermostLevel)) return [this.#formatEntry(nextLevel)];
      if (run.right >= innermostLevel.column) lines.push(this.#formatToken(innermostLevel.column + 2));
    }
    if (lines.length > 0 && run.left > innermostLevel.column) return lines;

    // Unknown lines can add only to a list or mapping that the next line closes or continues. If none is within the
    // run's columns, use the nearest.
    const parentIndex = nextLevel ? this.#openLevels.findLastIndex((level) => isNestedLevel(nextLevel, level)) : -1;
    const candidates = this.#openLevels.slice(parentIndex + 1, parentIndex + 1 + MAX_LEVELS).reverse();
    const matchingLevels = candidates.filter(({ column }) => column >= run.left && column <= run.right);
    const nearest = candidates.find(({ column }) => column <= run.right) ?? candidates.at(-1);
    const levels = matchingLevels.length > 0 || !nearest ? matchingLevels : [nearest];
    lines.push(...levels.map((level) => this.#formatEntry(level)));

    // If the next line matches no open level, it continues a collection that the unknown lines opened.
    const [parent, sibling] = [this.#openLevels[parentIndex], this.#openLevels[parentIndex + 1]];
    if (nextLevel && parent && (!sibling || isNestedLevel(sibling, nextLevel))) {
      lines.push(parent.isList ? `${' '.repeat(parent.column)}-` : `${this.#formatToken(parent.column)}:`);
    }
    return lines;
  }

  #formatEntry({ column, isList }: IndentLevel): string {
    const token = this.#tokens.createBlockToken(this.#tokenCount++);
    return ' '.repeat(column) + (isList ? `- ${token}` : `${token}: ${token}`);
  }

  #formatToken(column: number): string {
    return ' '.repeat(column) + this.#tokens.createBlockToken(this.#tokenCount++);
  }

  #copyTextUpTo(end: number): void {
    this.#output.append(this.#text.slice(this.#copiedOffset, end), this.#copiedOffset, true);
  }
}
