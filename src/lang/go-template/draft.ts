import type { UnknownTokens } from '../../core/unknown-tokens.ts';
import { parseLineLevels, DOCUMENT_MARKER, OUTSIDE_DOCUMENT, type IndentLevel } from './lines.ts';
import { MappedText } from './mapped-text.ts';
import { hasOutput, type ChoicePart, type TemplatePart, type UnknownPart } from './parts.ts';
import type { ArmSelection } from './selection.ts';

/** The list or mapping that an arm's first line adds an entry to; otherwise, the position at which the arm starts. */
export type ArmOpening = IndentLevel | 'within-line' | 'unknown';

/** The output of one choice. It is empty if no arm was selected. */
export interface OutputRegion {
  /** The span of its text in the draft, excluding leading and trailing whitespace. */
  start: number;
  end: number;
  /** Equal for regions that are always printed together. */
  readonly condition: string;
  /** The opening of each arm that was not selected. */
  readonly omittedOpenings: readonly ArmOpening[];
  readonly parent: OutputRegion | undefined;
}

/**
 * The text that a selection prints, with a value token for every unknown. Unknown blocks are not yet converted to YAML.
 */
export class VariantDraft {
  readonly output = new MappedText();
  /** Keyed by the offset of the token. */
  readonly unknowns = new Map<number, UnknownPart>();
  /** Sorted by `start`. */
  readonly regions: OutputRegion[] = [];
  /** Regions that have printed only whitespace so far. */
  #blankRegions: OutputRegion[] = [];
  #endOfContent = 0;
  #lastCharacter = '\n';
  readonly #selection: ArmSelection;
  readonly tokens: UnknownTokens;

  constructor(parts: readonly TemplatePart[], selection: ArmSelection, tokens: UnknownTokens) {
    this.tokens = tokens;
    this.#selection = selection;
    this.#printParts(parts, undefined);
    this.regions.sort((left, right) => left.start - right.start);
  }

  #printParts(parts: readonly TemplatePart[], parent: OutputRegion | undefined): void {
    for (const part of parts) {
      if (part.type === 'literal') this.#append(part.text, part.offset, part.verbatim);
      else if (part.type === 'unknown') this.#printUnknown(part);
      else this.#printChoice(part, parent);
    }
  }

  #printUnknown(unknown: UnknownPart): void {
    // If a trim marker joined the unknown lines to the previous line, they must start with a line break.
    const lineBreak = unknown.isLines && !/\s/.test(this.#lastCharacter) ? '\n' : '';
    this.#append(lineBreak + ' '.repeat(unknown.indent ?? 0), unknown.offset, false);
    this.unknowns.set(this.output.text.length, unknown);
    this.#append(this.tokens.createValueToken(unknown.id), unknown.offset, false);
  }

  #printChoice(choice: ChoicePart, parent: OutputRegion | undefined): void {
    const printingArms = choice.arms.filter((candidateArm) => candidateArm.hasOutput);
    if (printingArms.length === 0) return;
    const arm = this.#selection.get(choice);
    const testedArms = arm ? choice.arms.slice(0, choice.arms.indexOf(arm) + 1) : [];
    const start = this.output.text.length;
    const region: OutputRegion = {
      start,
      end: start,
      condition: testedArms.map(({ condition }) => condition?.id ?? 'else').join(),
      omittedOpenings: printingArms.flatMap((candidateArm) =>
        candidateArm === arm ? [] : getArmOpenings(candidateArm.parts, this.#lastCharacter === '\n'),
      ),
      parent,
    };
    this.regions.push(region);
    const previousBlankCount = this.#blankRegions.length;
    this.#blankRegions.push(region);
    this.#printParts(arm?.parts ?? [], region);
    this.#blankRegions.splice(previousBlankCount);
    region.end = Math.max(region.start, this.#endOfContent);
  }

  #append(text: string, origin: number, verbatim: boolean): void {
    const start = this.output.text.length;
    this.output.append(text, origin, verbatim);
    this.#lastCharacter = text.at(-1) ?? this.#lastCharacter;
    const leadingWhitespaceLength = text.search(/\S/);
    if (leadingWhitespaceLength < 0) return;
    for (const region of this.#blankRegions) region.start = start + leadingWhitespaceLength;
    this.#blankRegions = [];
    this.#endOfContent = start + text.trimEnd().length;
  }
}

function getArmOpenings(parts: readonly TemplatePart[], atLineStart: boolean): ArmOpening[] {
  const index = parts.findIndex(hasOutput);
  const first = parts[index];
  const text = parts
    .slice(0, index + 1)
    .reduce((prefix, part) => prefix + (part.type === 'literal' ? part.text : ''), '');
  const contentStart = text.length - text.trimStart().length;
  const lineStart = text.lastIndexOf('\n', contentStart) + 1;
  const startsLine = atLineStart || lineStart > 0;
  if (first?.type === 'choice')
    return first.arms.flatMap((arm) => (arm.hasOutput ? getArmOpenings(arm.parts, startsLine) : []));
  if (first?.type === 'unknown') return [startsLine || first.isLines ? 'unknown' : 'within-line'];
  if (!startsLine) return ['within-line'];
  const [line = ''] = text.slice(lineStart).split('\n', 1);
  if (DOCUMENT_MARKER.test(line)) return [OUTSIDE_DOCUMENT];
  return [(lineStart > 0 ? parseLineLevels(line, contentStart - lineStart).levels[0] : undefined) ?? 'unknown'];
}
