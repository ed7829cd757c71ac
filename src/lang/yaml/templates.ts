import { valueAt, type Segment } from '../../core/json.ts';
import { expandTemplateVariants, type PrintedField, type TemplateVariant } from '../go-template/variants.ts';
import type { Outline, DuplicateKey } from './outline.ts';
import { getErrorContextLines, tryParse, parseDocument, type ParsedDocument } from './parse.ts';
import { splitDocuments, deriveFragment, type SourceFragment } from './source.ts';
import { ParseError } from './values.ts';
import { UnrenderedTemplateError } from './placeholders.ts';

/** The output of a Go template, as far as static analysis can determine it. */
export interface TemplateExpansion {
  /** Together they cover every branch. A document common to several template variants appears once. */
  readonly documents: readonly SourceFragment[];
  /** Source offsets of the branches that `documents` omit because the variant limit was reached. */
  readonly omittedBranchOffsets: readonly number[];
}

/**
 * Returns whether `fragment` is invalid YAML until its `{{ … }}` are rendered. Actions inside strings do not count: the
 * consumer of the object renders them.
 */
export function needsRendering(fragment: SourceFragment): boolean {
  // `{% … %}` is Jinja's, whose expressions often look like Go's.
  if (!fragment.text.includes('{{') || /^[ \t]*\{%/m.test(fragment.text)) return false;
  for (const { text } of splitDocuments(fragment)) {
    const result = text.includes('{{') && tryParse(() => parseDocument(text));
    if (
      result instanceof ParseError &&
      (getErrorContextLines(text, result.offset).includes('{{') || /^\{\{/m.test(text))
    )
      return true;
  }
  return false;
}

/**
 * Expands `template` into documents. Returns an error with an offset into `template` if it is not a valid Go template.
 */
export function expandTemplate(template: SourceFragment): TemplateExpansion | ParseError {
  const { variants, omittedBranchOffsets: omittedOffsets, error } = expandTemplateVariants(template.text);
  if (error) return new (error.code === 'too-deep' ? UnrenderedTemplateError : ParseError)(error.message, error.offset);
  const documents = new Map<string, SourceFragment>();
  for (const variant of variants) {
    for (const document of splitDocuments(createVariantFragment(variant, template))) {
      const key = `${document.toSourceOffset(Math.max(document.text.search(/\S/), 0))} ${document.text}`;
      if (!documents.has(key)) documents.set(key, document);
    }
  }
  return { documents: [...documents.values()], omittedBranchOffsets: omittedOffsets.map(template.toSourceOffset) };
}

/**
 * Returns whether the syntax error in a template variant's document occurs for every action output and every branch.
 */
export function isUnconditionalSyntaxError(
  { text, isCertain, tokens }: SourceFragment,
  { offset }: ParseError,
): boolean {
  const unquoted = getErrorContextLines(text, offset).replace(/"[^"\n]*"|'[^'\n]*'/g, '');
  if (tokens && (tokens.occursIn(unquoted) || tokens.hasBlockToken(text))) return false;
  return isCertain?.([{ offset: Math.max(text.search(/^[^\s#]/m), 0), is: 'collection' }]) ?? true;
}

export function createVariantFragment(variant: TemplateVariant, template: SourceFragment): SourceFragment {
  const outer = deriveFragment(template, variant.text, (offset) => variant.getSourceOffset(offset));
  return {
    ...outer,
    tokens: variant.tokens,
    isCertain: (fields) => variant.isCertain(fields) && (outer.isCertain?.(fields) ?? true),
  };
}

/** Converts the path `field` of a parsed document to the argument type of `isCertain`. */
export function toPrintedField(parsed: ParsedDocument, outline: Outline, field: readonly Segment[]): PrintedField {
  const value = valueAt(parsed.value, ...field);
  const is = value === undefined ? 'missing' : typeof value === 'object' ? 'collection' : 'scalar';
  return { offset: outline.locateField(field).head.start, is };
}

/** Returns the keys that are duplicated regardless of which branches the template takes. */
export function findUnconditionalDuplicateKeys({ isCertain }: SourceFragment, outline: Outline): DuplicateKey[] {
  const isRenderedTogether = ({ first, duplicate }: DuplicateKey): boolean =>
    isCertain?.([first, duplicate].map(({ start }) => ({ offset: start, is: 'scalar' }))) ?? true;
  return outline.findDuplicateKeys().filter(isRenderedTogether);
}
