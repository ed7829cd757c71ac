// The YAML documents that a string can render to, as far as they are known without executing its Go templates.
import type { Budget } from '../../core/budget.ts';
import type { FieldPath } from '../../core/field-set.ts';
import { divideLimit, type Templating } from '../../core/templating.ts';
import { resolveTokens, type UnknownFields } from '../../core/unknown-fields.ts';
import { UnknownTokens } from '../../core/unknown-tokens.ts';
import { expandTemplateVariants } from '../go-template/variants.ts';
import { estimateYamlCost, parseYamlWithRetries } from './budget.ts';
import { Outline } from './outline.ts';
import { splitDocuments, Source, type SourceFragment } from './source.ts';
import {
  findUnconditionalDuplicateKeys,
  isUnconditionalSyntaxError,
  createVariantFragment,
  toPrintedField,
} from './templates.ts';
import { ParseLimitError, ParseError } from './values.ts';

type Delimiters = readonly [left: string, right: string];

export interface TextPosition {
  readonly offset: number;
  readonly line: number;
}

/** One possible output of a templated YAML string. */
export interface YamlVariant {
  /** Undefined if the YAML is empty or cannot be parsed. */
  readonly document?: VariantDocument | undefined;
  /** Whether some branches of the template are in no variant, or this variant cannot be parsed until it is rendered. */
  readonly isIncomplete: boolean;
  /** The errors in the YAML itself. */
  readonly errors: readonly (TextPosition & { readonly remediation: string; readonly isFatal: boolean })[];
}

export interface VariantDocument {
  readonly value: unknown;
  /** The fields of `value` that an action prints. */
  readonly unknownFields: UnknownFields;
  /** Returns the position of `field`, or of its key if `isKey`, in the source string. */
  getSourcePosition(field: FieldPath, isKey: boolean): TextPosition;
  /** Returns false if `fields` come from branches that may be mutually exclusive. */
  arePrintedTogether(fields: readonly FieldPath[]): boolean;
}

/** The cost of finding duplicate keys, as a multiple of the cost of parsing. It copies each node's path. */
const DUPLICATE_KEY_SEARCH_FACTOR = { steps: 3, bytes: 6 };
const CONTENT = /^[ \t]*[^\s#]/m;
const INCOMPLETE: YamlVariant = { isIncomplete: true, errors: [] };

/**
 * Returns the variants of `text`, which is rendered with each of the two `stages` in turn. Those that exceed `limit` or
 * `budget` are represented by one incomplete variant. Equal calls share their result and their charge.
 */
export function expandYamlVariants(
  text: string,
  stages: readonly [Delimiters, Delimiters],
  { limit, tokens }: Templating,
  budget: Budget,
): readonly YamlVariant[] {
  return budget.memoize(stages, `${limit} ${tokens?.prefix ?? ''} ${text}`, () => {
    const [firstStage, lastStage] = stages;
    const variants: YamlVariant[] = [];
    const isComplete = budget.tryRun(() => {
      const template: SourceFragment = {
        // `source` is used only to count lines. It would drop a carriage return, and so shift every later offset.
        source: new Source('', text.replaceAll('\r', ' ')),
        text,
        tokens: tokens ?? UnknownTokens.createFor(text),
        toSourceOffset: (offset) => offset,
      };
      const first = expandFragments(template, firstStage, limit, budget);
      let hasEveryBranch = first.isComplete;
      for (const intermediate of first.fragments) {
        const hasTemplates = intermediate.text.includes(lastStage[0]);
        const last = expandFragments(intermediate, lastStage, divideLimit(limit, first.fragments.length), budget);
        hasEveryBranch &&= last.isComplete;
        for (const fragment of last.fragments) variants.push(parseVariant(fragment, hasTemplates, budget));
      }
      return hasEveryBranch;
    });
    return isComplete ? variants : [...variants, INCOMPLETE];
  });
}

/** Returns a source fragment per variant of `template`, or none if it has a syntax error. */
function expandFragments(
  template: SourceFragment,
  delimiters: Delimiters,
  limit: number,
  budget: Budget,
): { fragments: SourceFragment[]; isComplete: boolean } {
  if (!template.text.includes(delimiters[0])) return { fragments: [template], isComplete: true };
  const { variants = [], omittedBranchOffsets } = expandTemplateVariants(
    template.text,
    { delimiters, budget, tokens: template.tokens },
    limit,
  );
  return {
    fragments: variants.map((variant) => createVariantFragment(variant, template)),
    isComplete: omittedBranchOffsets?.length === 0,
  };
}

/** Parses one variant. Parses as yaml.v3 does if `hasTemplates` is true, and otherwise as kubectl does. */
function parseVariant(whole: SourceFragment, hasTemplates: boolean, budget: Budget): YamlVariant {
  const cost = estimateYamlCost(whole.text);
  budget.charge(cost.steps, cost.bytes);
  const [fragment = whole, ignored] = splitDocuments(whole).filter(({ text }) => CONTENT.test(text));
  const parsed = parseYamlWithRetries(fragment.text, hasTemplates, budget);
  if (parsed instanceof ParseError) {
    if (parsed instanceof ParseLimitError || !isUnconditionalSyntaxError(fragment, parsed)) return INCOMPLETE;
    const yamlError = {
      ...getTextLocation(fragment, parsed.offset),
      remediation: `not YAML: ${parsed.message}`,
      isFatal: true,
    };
    return { isIncomplete: false, errors: [yamlError] };
  }
  let outline: Outline | undefined;
  const getOutline = (): Outline => (outline ??= new Outline(parsed));
  if (parsed.mayHaveDuplicateKeys)
    budget.charge(cost.steps * DUPLICATE_KEY_SEARCH_FACTOR.steps, cost.bytes * DUPLICATE_KEY_SEARCH_FACTOR.bytes);
  const errors = (parsed.mayHaveDuplicateKeys ? findUnconditionalDuplicateKeys(fragment, getOutline()) : []).map(
    ({ duplicate }) => ({
      ...getTextLocation(fragment, duplicate.start),
      remediation: `this key is given twice, ${hasTemplates ? 'which is an error in text that has templates' : 'so its first value is lost'}; keep one, or merge the two`,
      isFatal: hasTemplates,
    }),
  );
  const next = ignored?.text.search(CONTENT) ?? 0;
  if (ignored && (ignored.isCertain?.([{ offset: next, is: 'scalar' }]) ?? true)) {
    const remediation = 'only the first YAML document is read, so the rest is ignored; remove the "---" above';
    errors.push({ ...getTextLocation(ignored, next), remediation, isFatal: false });
  }
  const document: VariantDocument = {
    value: parsed.value,
    unknownFields: resolveTokens(parsed.value, 'template', fragment.tokens),
    getSourcePosition: (field, isKey) => {
      const { head, value = head } = getOutline().locateField(field);
      return getTextLocation(fragment, isKey ? head.start : value.start);
    },
    arePrintedTogether: (fields) =>
      fragment.isCertain?.(fields.map((field) => toPrintedField(parsed, getOutline(), field))) ?? true,
  };
  return { isIncomplete: false, errors, document: parsed.value === null ? undefined : document };
}

function getTextLocation({ source, toSourceOffset }: SourceFragment, position: number): TextPosition {
  const offset = toSourceOffset(position);
  return { offset, line: source.getPosition(offset).line };
}
