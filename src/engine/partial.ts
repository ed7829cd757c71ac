import { isKeyFinding, type Finding, type Reason } from '../core/finding.ts';
import { valueAt, type JsonObject } from '../core/json.ts';
import type { Path } from '../core/path.ts';

/** The reasons that adding the omitted fields of a partial object cannot resolve. */
const EXCESS_REASONS: readonly Reason[] = [
  'FieldValueTypeInvalid',
  'FieldValueDuplicate',
  'FieldValueTooMany',
  'FieldValueTooLong',
];

/** Returns whether `finding` could be resolved by the fields that the partial `object` omits. */
export function mayBeCausedByOmission(finding: Finding, object: JsonObject): boolean {
  const isOmitted = ({ segments }: Path): boolean => (valueAt(object, ...segments) ?? undefined) === undefined;
  if (isOmitted(finding.at) || finding.dependsOn?.some(isOmitted)) return true;
  const isContainer = typeof valueAt(object, ...finding.at.segments) === 'object';
  return isContainer && !isKeyFinding(finding) && !EXCESS_REASONS.includes(finding.reason);
}
