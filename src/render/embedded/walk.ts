// The one traversal of the objects that are embedded in another, as fields or as text.
import type { Budget } from '../../core/budget.ts';
import { hasPathPrefix, type FieldPath } from '../../core/field-set.ts';
import { stringAt, type JsonObject } from '../../core/json.ts';
import type { Embedding, Kind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { Path } from '../../core/path.ts';
import { divideLimit, type Templating } from '../../core/templating.ts';
import {
  findUnknownFields,
  UnknownFields,
  type UnknownField,
  type UnknownFieldsOptions,
  type UnknownSyntax,
} from '../../core/unknown-fields.ts';
import type { VariantDocument, YamlVariant } from '../../lang/yaml/variants.ts';
import { extractObjectTemplates, extractPolicyTemplates, OBJECT_TEMPLATES } from '../policy-templates/objects.ts';
import {
  addTemplateDelimiter,
  createVariantPolicy,
  getRawText,
  listRawVariants,
  RAW_PATH,
} from '../policy-templates/raw-variants.ts';
import type { EmbeddedObject, ObjectNode, ObjectVersion } from './node.ts';
import { extractWorkManifests } from './work-manifests.ts';

/** The maximum nesting of embedded objects, as when a hub manages hubs. Each level reads its descendants again. */
export const MAX_EMBEDDING_DEPTH = 4;

export interface EmbeddedObjectVisitor {
  readonly findKind: (group: string, kind: string) => Kind | undefined;
  /** Returns false to skip the contents of `node`. Those of a node past `MAX_EMBEDDING_DEPTH` are always skipped. */
  readonly visitNode: (node: ObjectNode) => boolean;
  /** If undefined, raw text is not parsed. */
  readonly rawText?: RawTextVisitor | undefined;
}

export interface RawTextVisitor {
  readonly budget: Budget;
  readonly shouldParse?: (text: string) => boolean;
  /** Called if some variants of the string at `at` in `host` are unknown until it is rendered. */
  readonly onIncomplete?: (host: ObjectNode, at: Path, text: string) => void;
  /** Called if the budget did not cover every variant of that string, in `host` or in its old version. */
  readonly onBudgetExceeded?: (host: ObjectNode, at: Path, version: 'new' | 'old') => void;
}

/** Visits the descendants of `host`, depth first. */
export function walkEmbeddedObjects(host: ObjectNode, visitor: EmbeddedObjectVisitor): void {
  const embedding = host.kind?.embeds;
  if (!embedding || host.depth > MAX_EMBEDDING_DEPTH) return;
  const templating = addTemplateDelimiter(host.templating, host.object, embedding);
  for (const node of createChildNodes(host, embedding, templating, visitor))
    if (visitor.visitNode(node)) walkEmbeddedObjects(node, visitor);
  if (embedding.format !== 'object-templates' || !visitor.rawText) return;
  for (const node of createVariantNodes(host, templating, visitor.rawText))
    if (visitor.visitNode(node)) walkEmbeddedObjects(node, visitor);
}

function extractObjects(object: JsonObject, embedding: Embedding, host: ObjectNode): EmbeddedObject[] {
  if (embedding.format === 'manifests') return [...extractWorkManifests(object, embedding)];
  if (embedding.format === 'policy-templates') return [...extractPolicyTemplates(object)];
  return extractObjectTemplates(object, (value) => hasAncestor(host, (node) => node.unknownFields.isCopiedInto(value)));
}

/** Returns whether `node` or one of its ancestors satisfies `predicate`. */
function hasAncestor(node: ObjectNode | undefined, predicate: (node: ObjectNode) => boolean): boolean {
  return node !== undefined && (predicate(node) || hasAncestor(node.parent, predicate));
}

function* createChildNodes(
  host: ObjectNode,
  embedding: Embedding,
  templating: Templating,
  { findKind }: EmbeddedObjectVisitor,
): Generator<ObjectNode> {
  const children = extractObjects(host.object, embedding, host);
  // An object inside a partial object is partial too.
  const inheritPartial = (version: ObjectVersion): ObjectVersion =>
    host.partial ? { object: version.object, partial: true } : version;
  const getIdentity = ({ object }: ObjectVersion): string => {
    const { group, kind } = getGroupVersionKind(object);
    const identity = [group, kind, stringAt(object, 'metadata', 'namespace'), stringAt(object, 'metadata', 'name')];
    // Tokens are numbered in order, so an unrelated edit changes them.
    return host.unknownFields.formatText(JSON.stringify(identity));
  };
  const matchOldVersions = (): (ObjectVersion | undefined)[] => {
    const oldHost = host.getOldVersion?.()?.object;
    if (!oldHost) return [];
    const byIdentity = Map.groupBy(extractObjects(oldHost, embedding, host).map(inheritPartial).reverse(), getIdentity);
    return children.map((child) => byIdentity.get(getIdentity(child))?.pop());
  };
  let oldVersions: (ObjectVersion | undefined)[] | undefined;
  const isParsedFromText = hasAncestor(host, ({ variant }) => variant !== undefined);
  for (const [index, child] of children.entries()) {
    const { group, kind } = getGroupVersionKind(child.object);
    yield {
      object: child.object,
      partial: inheritPartial(child).partial,
      at: child.at,
      kind: findKind(group, kind),
      parent: host,
      depth: host.depth + 1,
      isPolicyTemplate: embedding.format === 'policy-templates',
      unknownFields: new UnknownFields(
        describeTemplateOutput(child.object, templating, host.unknownFields.syntax, isParsedFromText),
      ),
      templating,
      getOldVersion: () => (oldVersions ??= matchOldVersions())[index],
    };
  }
}

function* createVariantNodes(
  host: ObjectNode,
  { delimiters }: Templating,
  visitor: RawTextVisitor,
): Generator<ObjectNode> {
  const { budget } = visitor;
  const text = getRawText(host.object);
  if (text === '' || visitor.shouldParse?.(text) === false) return;
  const listVariants = (policy: JsonObject, version: 'new' | 'old'): readonly YamlVariant[] => {
    const { exceededCount } = budget;
    const variants = listRawVariants(policy, host.templating, budget);
    if (budget.exceededCount > exceededCount) visitor.onBudgetExceeded?.(host, RAW_PATH, version);
    return variants;
  };
  const variants = listVariants(host.object, 'new');
  let oldVariants: readonly YamlVariant[] | undefined;
  const getOldVariant = (index: number): ObjectVersion | undefined => {
    const oldHost = host.getOldVersion?.()?.object;
    if (!oldHost) return undefined;
    oldVariants ??= listVariants(oldHost, 'old');
    const document = (oldVariants[index] ?? oldVariants.at(-1))?.document;
    return { object: document ? createVariantPolicy(oldHost, document) : oldHost };
  };
  for (const [index, { document, isIncomplete }] of variants.entries()) {
    if (isIncomplete) visitor.onIncomplete?.(host, RAW_PATH, text);
    if (!document) continue;
    const { tokens } = document.unknownFields.syntax;
    const templating = { delimiters, limit: divideLimit(host.templating.limit, variants.length), tokens };
    const object = createVariantPolicy(host.object, document);
    let oldVariant: ObjectVersion | undefined;
    yield {
      object,
      at: RAW_PATH,
      kind: host.kind,
      parent: host,
      depth: host.depth,
      isPolicyTemplate: host.isPolicyTemplate,
      variant: { document, path: OBJECT_TEMPLATES },
      unknownFields: createVariantUnknownFields(document, templating, { ...host.unknownFields.syntax, tokens }),
      templating,
      getOldVersion: () => (oldVariant ??= getOldVariant(index)),
    };
  }
}

/**
 * Describes the fields of `value` that the templates of enclosing objects print.
 * @param isParsedFromText Whether the manifest has `value` inside a string, so that its own fields do not cover it.
 */
function describeTemplateOutput(
  value: unknown,
  { delimiters = [] }: Templating,
  syntax: UnknownSyntax,
  isParsedFromText: boolean,
): UnknownFieldsOptions {
  if (delimiters.length === 0 && !isParsedFromText) return { syntax };
  const isUnknown = (text: string): boolean =>
    delimiters.some((delimiter) => text.includes(delimiter)) ||
    (isParsedFromText && (syntax.tokens?.occursIn(text) === true || syntax.isPlaceholder?.(text) === true));
  return { findFields: () => findUnknownFields(value, 'template', isUnknown), syntax };
}

function createVariantUnknownFields(
  document: VariantDocument,
  templating: Templating,
  syntax: UnknownSyntax,
): UnknownFields {
  const prefix = OBJECT_TEMPLATES.segments;
  const { findFields } = describeTemplateOutput(document.value, templating, syntax, true);
  const addPrefix = (field: UnknownField): UnknownField => ({ ...field, path: [...prefix, ...field.path] });
  const toDocumentPaths = (path: FieldPath): FieldPath[] =>
    hasPathPrefix(path, prefix) ? [path.slice(prefix.length)] : [];
  return new UnknownFields({
    findFields: () => findFields?.().map(addPrefix) ?? [],
    syntax,
    arePrintedTogether: (paths, position) =>
      document.arePrintedTogether((position ? [position.path, ...paths] : paths).flatMap(toDocumentPaths)),
  });
}
