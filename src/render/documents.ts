// Parses a file into documents. An unparsable document is an error if rules cover its kind, a warning if it is another
// manifest, and is otherwise ignored.
import { tryParse, type ParsedDocument } from '../lang/yaml/parse.ts';
import { parseWithPlaceholders, UnrenderedTemplateError } from '../lang/yaml/placeholders.ts';
import { splitDocuments, type SourceFragment, type Source } from '../lang/yaml/source.ts';
import {
  isUnconditionalSyntaxError,
  needsRendering,
  expandTemplate,
  type TemplateExpansion,
} from '../lang/yaml/templates.ts';
import { ParseError } from '../lang/yaml/values.ts';
import type { Location } from '../core/location.ts';
import type { FileRole } from './layout.ts';
import { getFragmentLocation } from './locator.ts';
import type { SkipCause } from './skip-reasons.ts';
import type { KindRecognizer } from './kind-recognizer.ts';
import { mentionsCoveredKind, detectDocumentType } from './type-detection.ts';

export interface ParsedFragment {
  readonly is: 'document';
  readonly fragment: SourceFragment;
  readonly parsed: ParsedDocument;
}

/** Text that contains a covered kind but cannot be validated in its source form. */
export interface SkippedText {
  readonly is: 'skip';
  readonly cause: SkipCause;
}

/** A document that cannot be parsed. Its lines are never displayed, since they may contain a secret. */
export interface UnparsableDocument {
  readonly is: 'broken';
  readonly message: string;
  readonly location: Location;
  /** The document's source text, used only for comparison with `--old`. */
  readonly text: string;
  /** Set for a manifest of a kind that no rule covers. Such a document does not fail the run. */
  readonly otherType?: { readonly apiVersion: string; readonly kind: string };
}

/** A null byte may indicate UTF-16 without a byte order mark. */
const MAY_BE_MANIFEST = /(?:apiVersion|kind|object-templates-raw)["']?\s?:|\0/i;

/**
 * Yields the documents of `source`.
 * @param textFilter A fast prefilter. Documents that fail it are not parsed.
 */
export function* readDocuments(
  source: Source,
  role: FileRole,
  kinds: KindRecognizer,
  textFilter?: (text: string) => boolean,
): Generator<ParsedFragment | SkippedText | UnparsableDocument> {
  if (role.is === 'patch' || role.is === 'data') {
    // A JSON patch has no kind, so the kind comes from the kustomization's `target`.
    if (role.targetKinds?.some((kind) => kinds.findByName(kind).length > 0)) yield { is: 'skip', cause: 'patch' };
    yield* readAuxiliaryFile(source, role.is, kinds);
    return;
  }
  if (source.origin !== 'piped' && (!MAY_BE_MANIFEST.test(source.text) || /\.(?:md|markdown)$/i.test(source.file)))
    return;
  if (role.is === 'template' ? source.text.includes('{{') : needsRendering(source)) {
    if (!textFilter && !kinds.mayContainCoveredKind(source.text)) return;
    const rendered = expandTemplate(source);
    if (!(rendered instanceof ParseError)) {
      yield* readTemplateDocuments(source, rendered, role, kinds);
      return;
    }
    // Outside a chart, the file may use another template language.
    if (role.is === 'template') {
      if (!containsCoveredKind(source, kinds)) return;
      yield rendered instanceof UnrenderedTemplateError
        ? { is: 'skip', cause: 'template' }
        : createUnparsableDocument(source, rendered);
      return;
    }
  }
  for (const fragment of splitDocuments(source)) {
    const document = (textFilter?.(fragment.text) ?? true) && parseFragment(fragment, role, kinds);
    if (document) yield document;
  }
}

function* readAuxiliaryFile(
  source: Source,
  roleType: 'patch' | 'data',
  kinds: KindRecognizer,
): Generator<SkippedText | UnparsableDocument> {
  for (const fragment of splitDocuments(source)) {
    if (detectDocumentType(fragment.text, kinds).relevance !== 'covered') continue;
    const parsed = roleType === 'patch' && tryParse(() => parseWithPlaceholders(fragment.text));
    const isUnparsable = parsed instanceof ParseError && !(parsed instanceof UnrenderedTemplateError);
    yield isUnparsable ? createUnparsableDocument(fragment, parsed) : { is: 'skip', cause: roleType };
  }
}

function* readTemplateDocuments(
  source: Source,
  { documents, omittedBranchOffsets }: TemplateExpansion,
  role: FileRole,
  kinds: KindRecognizer,
): Generator<ParsedFragment | SkippedText | UnparsableDocument> {
  for (const fragment of documents) {
    const document = parseFragment(fragment, role, kinds);
    if (document) yield document;
  }
  // Objects inside a `define` are never rendered here, so they count as skipped.
  const isComplete =
    omittedBranchOffsets.length === 0 && documents.some((fragment) => containsCoveredKind(fragment, kinds));
  if (!isComplete && containsCoveredKind(source, kinds)) yield { is: 'skip', cause: 'template' };
}

function parseFragment(
  fragment: SourceFragment,
  role: FileRole,
  kinds: KindRecognizer,
): ParsedFragment | SkippedText | UnparsableDocument | undefined {
  const parsed = tryParse(() => parseWithPlaceholders(fragment.text));
  return parsed instanceof ParseError
    ? classifyParseError(fragment, parsed, role, kinds)
    : { is: 'document', fragment, parsed };
}

function classifyParseError(
  fragment: SourceFragment,
  error: ParseError,
  role: FileRole,
  kinds: KindRecognizer,
): SkippedText | UnparsableDocument | undefined {
  const { relevance, ...otherType } = detectDocumentType(fragment.text, kinds);
  // A generator also accepts files that have no `kind`.
  const isCovered =
    relevance === 'covered' ||
    (role.applyMode && relevance === 'no-manifest' && mentionsCoveredKind(fragment.text, kinds));
  if (
    error instanceof UnrenderedTemplateError ||
    (fragment.isCertain && !isUnconditionalSyntaxError(fragment, error))
  ) {
    return isCovered ? { is: 'skip', cause: 'template' } : undefined;
  }
  if (isCovered || (relevance === 'no-manifest' && fragment.source.origin === 'piped'))
    return createUnparsableDocument(fragment, error);
  return relevance === 'other' && !fragment.isCertain
    ? { ...createUnparsableDocument(fragment, error), otherType }
    : undefined;
}

function containsCoveredKind(fragment: SourceFragment, kinds: KindRecognizer): boolean {
  return splitDocuments(fragment).some(({ text }) => detectDocumentType(text, kinds).relevance === 'covered');
}

function createUnparsableDocument(fragment: SourceFragment, { message, offset }: ParseError): UnparsableDocument {
  return { is: 'broken', message, location: getFragmentLocation(fragment, offset), text: fragment.text };
}
