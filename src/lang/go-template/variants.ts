import type { Budget } from '../../core/budget.ts';
import type { Cost } from '../../core/compilation-cache.ts';
import { countLines } from '../../core/text.ts';
import { UnknownTokens } from '../../core/unknown-tokens.ts';
import { insertUnknownBlocks } from './blocks.ts';
import { CertaintyChecker, type PrintedField } from './certainty-checker.ts';
import { VariantDraft } from './draft.ts';
import { scanYamlLines } from './lines.ts';
import { parseTemplate } from './parser.ts';
import { reduceToParts, type TemplatePart } from './parts.ts';
import { computeArmSelections } from './selection.ts';
import type { TemplateError, TemplateOptions } from './tree.ts';

export type { PrintedField } from './certainty-checker.ts';

/** One possible output of a template, with tokens for the values that are unknown until rendering. */
export interface TemplateVariant {
  /**
   * YAML, possibly with several documents, in which `tokens` replace the output of actions.
   * If this text does not parse, the template may still be valid, since an action can print any syntax.
   */
  readonly text: string;
  readonly tokens: UnknownTokens;
  /** Maps `offset` in `text` to an offset in the template. A token maps to the start of its action. */
  getSourceOffset(offset: number): number;
  /**
   * Returns whether a finding about `fields` (its own, and those that it depends on) can be reported. False if they
   * come from branches that may never be printed together, or if a branch that this variant omits could add to one of
   * them. Offsets are relative to `text`. For a duplicate key, pass both occurrences. Unknown tokens are not
   * considered.
   */
  isCertain(fields: readonly PrintedField[]): boolean;
}

export type TemplateExpansion =
  | {
      /** At least one. Text outside any branch is in every variant, so deduplicate findings by source offset. */
      readonly variants: readonly TemplateVariant[];
      /**
       * The start offsets of the branches that are in no variant, for example because there are too many alternatives.
       */
      readonly omittedBranchOffsets: readonly number[];
      readonly error?: undefined;
    }
  | { readonly variants?: undefined; readonly omittedBranchOffsets?: undefined; readonly error: TemplateError };

interface ExpansionOptions extends TemplateOptions {
  /** The tokens of the source that the template is derived from. Default: tokens that do not occur in the template. */
  readonly tokens?: UnknownTokens | undefined;
}

const MAX_VARIANTS = 32;
const PART_COST: Cost = { steps: 15, bytes: 150 };
const LINE_COST: Cost = { steps: 30, bytes: 400 };

/**
 * Returns the YAML variants that the Go template `text` can produce, as far as they are known without values. Each
 * branch is in at least one variant, a `range` body is printed once, and a `define` prints nothing. An `if` without
 * `else` is selected unless it contradicts another. Most templates have one or two variants. Returns `error` if `text`
 * does not parse. If `limit` omits a reachable branch, that is recorded in `options.budget`.
 */
export function expandTemplateVariants(
  text: string,
  options: ExpansionOptions = {},
  limit = MAX_VARIANTS,
): TemplateExpansion {
  const { template, error } = parseTemplate(text, options);
  if (error) return { error };
  const { budget, tokens = UnknownTokens.createFor(text) } = options;
  const parts = reduceToParts(text, template.body, tokens);
  const variantCost = estimateVariantCost(text, parts);
  const { selections, omittedArms, isTruncated } = computeArmSelections(parts, limit, () =>
    budget?.charge(variantCost.steps, variantCost.bytes),
  );
  if (isTruncated) budget?.markExceeded();
  return {
    variants: selections.map((selection) => createVariant(new VariantDraft(parts, selection, tokens), budget)),
    omittedBranchOffsets: omittedArms.map((arm) => arm.offset),
  };
}

/** Returns the cost of selecting and printing one variant. */
function estimateVariantCost(text: string, parts: readonly TemplatePart[]): Cost {
  const partCount = countParts(parts, 1);
  return { steps: 100 + PART_COST.steps * partCount + text.length / 8, bytes: 1000 + PART_COST.bytes * partCount };
}

/** A choice counts once for each level above it, since its opening is computed for each enclosing choice. */
function countParts(parts: readonly TemplatePart[], depth: number): number {
  let count = parts.length;
  for (const part of parts) {
    if (part.type !== 'choice') continue;
    for (const arm of part.arms) count += 2 + depth / 4 + countParts(arm.parts, depth + 1);
  }
  return count;
}

function createVariant(draft: VariantDraft, budget: Budget | undefined): TemplateVariant {
  const { text } = draft.output;
  const lineCount = countLines(text);
  budget?.charge(LINE_COST.steps * lineCount + text.length / 4, LINE_COST.bytes * lineCount + 4 * text.length);
  const lines = scanYamlLines(text, draft.tokens);
  const yaml = insertUnknownBlocks(draft, lines);
  let certaintyChecker: CertaintyChecker | undefined;
  return {
    text: yaml.text,
    tokens: draft.tokens,
    getSourceOffset: (offset) => draft.output.getSourceOffset(yaml.getSourceOffset(offset)),
    isCertain: (fields) =>
      (certaintyChecker ??= new CertaintyChecker(lines, draft.regions, budget)).isCertain(
        fields.map((field) => ({ ...field, offset: yaml.getSourceOffset(field.offset) })),
      ),
  };
}
