// Applies what a manifest's files leave unknown to its findings, and lists the fields that were not validated.
import { FieldSet, FREE_TEXT_FIELDS, getExistingPathPrefix, type FieldPath } from '../core/field-set.ts';
import type { Reason } from '../core/finding.ts';
import { valueAt } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { Path } from '../core/path.ts';
import { UnknownFields, type UnknownField } from '../core/unknown-fields.ts';
import { toRootPath, type ObjectNode } from '../render/embedded/node.ts';
import { walkEmbeddedObjects, type EmbeddedObjectVisitor } from '../render/embedded/walk.ts';
import { RAW_PATH } from '../render/policy-templates/raw-variants.ts';
import type { ManifestReview } from './manifest-review.ts';
import {
  toNonDenyingFinding,
  type ReviewResult,
  type RuleFinding,
  type Skip,
  type UnvalidatedField,
} from './review.ts';
import { UNCHANGED_NOTE } from './result-collector.ts';
import { findUnknownDependency } from './unknown-dependency.ts';

export const PLACEHOLDER_HINT =
  "; if this value is replaced before it is applied, list its token under check.placeholders in fleetgate's config";

const UNKNOWN_NAMESPACE_SKIP = {
  cause: 'no-state',
  detail: "the object's namespace is a placeholder; check the rendered files",
} as const;
/** The reasons that can disappear when a placeholder is substituted. A duplicate, for example, remains one. */
const VALUE_REASONS: readonly Reason[] = ['FieldValueInvalid', 'FieldValueNotFound', 'FieldValueTooLong'];
const IDENTITY_KEYS = ['apiVersion', 'kind', 'metadata'];

/** @param findKind Returns a kind only if rules cover it. */
export function createManifestResult(
  result: ReviewResult,
  sourceTextResult: ReviewResult,
  review: ManifestReview,
  findKind: EmbeddedObjectVisitor['findKind'],
): ReviewResult {
  const { object, oldObject, oldUnknownFields = UnknownFields.none, wrapper } = review;
  const kind = wrapper ? undefined : findKind(review.group, review.kind);
  // If only a schema describes the kind, most values are free text. A field is then listed only if a finding needs it.
  const ownFields = kind || wrapper ? omitFreeTextFields(review, kind, findKind) : [];
  const placeholderPaths = new FieldSet(ownFields.flatMap(({ path, cause }) => (cause === 'patch' ? [] : [path])));
  const unvalidated: UnvalidatedField[] = ownFields.map(({ path, cause }) => ({ path, cause }));
  for (const field of result.unvalidated ?? []) {
    if (!placeholderPaths.covers(field.path))
      unvalidated.push({ ...field, path: getExistingPathPrefix(object, field.path) });
  }

  const oldVersion = oldObject && !wrapper ? { object: oldObject, unknownFields: oldUnknownFields } : undefined;
  /** Returns false, and records the field as not validated, if `finding` depends on an unknown field. */
  const confirmKnown = (finding: RuleFinding): boolean => {
    if (finding.location) return true;
    if (finding.offset !== undefined && review.ignoresPolicyTemplates?.()) return false;
    const dependency = findUnknownDependency(finding, review, oldVersion);
    const path = finding.at.segments;
    if (dependency === 'patch') unvalidated.push({ path, cause: 'patch' });
    else if (dependency && !placeholderPaths.covers(path)) unvalidated.push({ path, cause: 'placeholder' });
    return !dependency;
  };
  const sourceFindings = sourceTextResult.findings.filter(confirmKnown);
  // A wrong type comes first, since the other findings assume the corrected one.
  const findings = [
    ...sourceFindings.filter(({ at }) => isTypeField(at)),
    ...result.findings
      .filter(confirmKnown)
      .map((finding) => (finding.severity === 'deny' ? allowIfUncertain(finding, review) : finding)),
    ...sourceFindings.filter(({ at }) => !isTypeField(at)),
  ];
  const isNamespaceUnknown = placeholderPaths.covers(['metadata', 'namespace']);
  const explainSkip = (skip: Skip): Skip =>
    isNamespaceUnknown && skip.cause === 'no-namespace' ? { ...skip, ...UNKNOWN_NAMESPACE_SKIP } : skip;
  return {
    findings,
    skipped: [...result.skipped.map(explainSkip), ...sourceTextResult.skipped],
    unvalidated: wrapper?.wrapsCompleteObject ? [] : unvalidated,
  };
}

function isTypeField({ segments }: Path): boolean {
  return segments.length === 1 && /^(?:apiVersion|kind)$/i.test(String(segments[0]));
}

/** Returns `denial` as a warning if it depends on a possible placeholder, or if the manifest is unchanged. */
function allowIfUncertain(denial: RuleFinding, { object, unknownFields, isUnchanged }: ManifestReview): RuleFinding {
  const { at, value, reason, dependsOn = [] } = denial;
  const mayBePlaceholder = (path: Path): boolean =>
    unknownFields.options.mayBePlaceholder?.(
      // A field inside raw text has its value only in the finding.
      valueAt(object, ...path.segments) ?? (path === at && value),
      path.segments.findLast((segment) => typeof segment === 'string') ?? '',
    ) === true;
  if (VALUE_REASONS.includes(reason) && [at, ...dependsOn].some(mayBePlaceholder))
    return toNonDenyingFinding(denial, PLACEHOLDER_HINT);
  return isUnchanged ? toNonDenyingFinding(denial, UNCHANGED_NOTE) : denial;
}

/**
 * Returns the manifest's unknown fields without those that no rule reads: annotations, status, and the body of an
 * embedded object of an uncovered kind. Raw text is omitted too, since its variants are validated.
 */
function omitFreeTextFields(
  { object, unknownFields }: ManifestReview,
  kind: Kind | undefined,
  findKind: EmbeddedObjectVisitor['findKind'],
): UnknownField[] {
  if (unknownFields.fields.length === 0) return [];
  const freeText = new FieldSet(FREE_TEXT_FIELDS);
  const visitNode = (node: ObjectNode): boolean => {
    const bodyKeys = node.kind ? [] : Object.keys(node.object).filter((key) => !IDENTITY_KEYS.includes(key));
    const prefix: FieldPath = toRootPath(node, Path.root).segments;
    for (const path of [...FREE_TEXT_FIELDS, ...bodyKeys.map((key) => [key])]) freeText.add([...prefix, ...path]);
    return true;
  };
  const root = { object, at: Path.root, kind, depth: 0, unknownFields, templating: { limit: 0 } };
  walkEmbeddedObjects(root, { findKind, visitNode });
  const rawKey = RAW_PATH.segments.at(-1);
  return unknownFields.fields.filter(({ path }) => path.length > 0 && path.at(-1) !== rawKey && !freeText.covers(path));
}
