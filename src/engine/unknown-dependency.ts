// Determines whether a finding depends on an unknown field. It reads the finding's data, never its message.
import { getExistingPathPrefix, hasPathPrefix, type FieldPath } from '../core/field-set.ts';
import { isKeyFinding, type Reason } from '../core/finding.ts';
import { jsonEqual, valueAt, type JsonObject } from '../core/json.ts';
import { findUnknownFields, type PathSet, type UnknownFields } from '../core/unknown-fields.ts';
import type { RuleFinding } from './review.ts';

/** An object and what is unknown about it. */
export interface PartlyKnownObject {
  readonly object: JsonObject;
  readonly unknownFields: UnknownFields;
}

/** The reasons that apply to an object or list regardless of the values in it. */
const CONTAINER_REASONS: readonly Reason[] = ['FieldValueTypeInvalid', 'FieldValueTooMany', 'FieldValueForbidden'];

/**
 * Returns why `finding` may not apply to `target` once it is rendered, or undefined if it certainly applies.
 * @param oldVersion The object before the update, for a finding about a change.
 */
export function findUnknownDependency(
  finding: RuleFinding,
  target: PartlyKnownObject,
  oldVersion?: PartlyKnownObject,
): 'patch' | 'value' | undefined {
  if (target.unknownFields.options.isPatchedInAllBuilds?.((patched) => dependsOnPatch(finding, patched)))
    return 'patch';
  const isUncertain =
    dependsOnUnknownValue(finding, target) ||
    (oldVersion !== undefined && isPossiblyUnchanged(finding, target, oldVersion)) ||
    !isCertainlyPrinted(finding, target);
  return isUncertain ? 'value' : undefined;
}

function listDependencies({ dependsOn = [] }: RuleFinding): FieldPath[] {
  return dependsOn.map(({ segments }) => segments);
}

/** Such a finding lists the key fields of the duplicate items, so it does not depend on their other fields. */
function isDuplicateItemFinding({ reason, dependsOn = [] }: RuleFinding): boolean {
  return reason === 'FieldValueDuplicate' && dependsOn.length > 0;
}

function dependsOnPatch(finding: RuleFinding, patched: PathSet): boolean {
  const { segments } = finding.at;
  // Setting a field under a misspelled key does not change the key.
  const isOwnFieldPatched =
    isKeyFinding(finding) || isDuplicateItemFinding(finding) ? patched.covers(segments) : patched.overlaps(segments);
  return isOwnFieldPatched || listDependencies(finding).some((path) => patched.overlaps(path));
}

function dependsOnUnknownValue(finding: RuleFinding, { object, unknownFields }: PartlyKnownObject): boolean {
  const { offset, reason, value } = finding;
  const ownPath = finding.at.segments;
  // An unknown key may resolve to one that is reported as missing.
  const mayMatchUnknownKey = (path: FieldPath): boolean => {
    const parentPath = getExistingPathPrefix(object, path);
    return parentPath.length < path.length && unknownFields.hasUnknownKey(parentPath);
  };
  const isUnknown = (path: FieldPath): boolean => unknownFields.overlaps(path) || mayMatchUnknownKey(path);
  if (offset !== undefined) {
    // A rule that reports a violation inside a string has already handled that string's templates.
    const stringPath = getExistingPathPrefix(object, ownPath);
    return (
      listDependencies(finding).some((path) => !hasPathPrefix(path, stringPath) && isUnknown(path)) ||
      (stringPath.length === ownPath.length &&
        unknownFields.options.isLineUnknown?.({ path: ownPath, offset }) === true)
    );
  }
  if (listDependencies(finding).some(isUnknown)) return true;
  if (isKeyFinding(finding)) return unknownFields.coversKey(ownPath);
  if (unknownFields.covers(ownPath) || mayMatchUnknownKey(ownPath) || unknownFields.isCopiedInto(value)) return true;
  return unknownFields.overlaps(ownPath) && !CONTAINER_REASONS.includes(reason) && !isDuplicateItemFinding(finding);
}

/** Returns whether a forbidden change may be none. If both versions have the same unknowns, any difference is real. */
function isPossiblyUnchanged(
  finding: RuleFinding,
  newVersion: PartlyKnownObject,
  oldVersion: PartlyKnownObject,
): boolean {
  if (finding.reason !== 'FieldValueForbidden' || finding.offset !== undefined || isKeyFinding(finding)) return false;
  const { segments } = finding.at;
  const listUnknowns = ({ object, unknownFields }: PartlyKnownObject): string[] => {
    const value = unknownFields.overlaps(segments) ? valueAt(object, ...segments) : undefined;
    return findUnknownFields(value, 'placeholder', (text) => unknownFields.isCopiedInto(text))
      .map(({ path }) => JSON.stringify([path, valueAt(value, ...path)]))
      .sort();
  };
  return oldVersion.unknownFields.covers(segments) || !jsonEqual(listUnknowns(newVersion), listUnknowns(oldVersion));
}

/** Returns false if the violation requires template branches that may be mutually exclusive. */
function isCertainlyPrinted(finding: RuleFinding, { object, unknownFields }: PartlyKnownObject): boolean {
  const { arePrintedTogether } = unknownFields.options;
  if (!arePrintedTogether) return true;
  const { offset, value } = finding;
  const [ownPath, dependencies] = [finding.at.segments, listDependencies(finding)];
  const kindPaths = listAncestorKindPaths(object, ownPath);
  if (offset === undefined) return arePrintedTogether([ownPath, ...dependencies, ...kindPaths]);
  // An invalid value inside a string depends only on its line. Any other violation there depends on the whole string.
  const stringPath = getExistingPathPrefix(object, ownPath);
  const otherPaths = dependencies.filter((path) => !hasPathPrefix(path, stringPath));
  return value !== undefined && otherPaths.length === dependencies.length
    ? arePrintedTogether([...otherPaths, ...kindPaths], { path: stringPath, offset })
    : arePrintedTogether([stringPath, ...otherPaths, ...kindPaths]);
}

/** Returns the `kind` fields of the ancestors of `path`. They determine its meaning, as in a provider spec. */
export function listAncestorKindPaths(root: unknown, path: FieldPath): FieldPath[] {
  return path
    .map((_, depth) => [...path.slice(0, depth), 'kind'])
    .filter((kindPath) => valueAt(root, ...kindPath) !== undefined);
}
