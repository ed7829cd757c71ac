import { UNKNOWN_FIELD } from '../core/finding.ts';
import { getFindingKey } from '../core/finding-key.ts';
import type { Rule } from '../core/rule.ts';
import { CEL_CODE_PREFIX } from '../core/schemas.ts';
import { FieldSet } from '../core/field-set.ts';
import { isDenial } from './result-collector.ts';
import type { RuleFinding } from './review.ts';

/**
 * Merges `genericFindings` into `specificFindings`, so that each violation is reported once. The kind-specific finding
 * has the better message, so it is kept, unless it is a warning and the generic finding is a denial.
 */
export function mergeOverlappingFindings(
  specificFindings: readonly RuleFinding[],
  genericFindings: readonly RuleFinding[],
  { appliesUserSchemas }: Pick<Rule, 'appliesUserSchemas'>,
): RuleFinding[] {
  const denials = specificFindings.filter(isDenial);
  const deniedPaths = new Set(denials.map(({ at }) => at.toString()));
  const deniedFields = new FieldSet(denials.map(({ at }) => at.segments));
  const reportedKeys = new Set(specificFindings.map(getViolationKey));
  const added = genericFindings.filter((finding) => {
    if (finding.code?.startsWith(CEL_CODE_PREFIX) && deniedFields.overlaps(finding.at.segments)) return false;
    return (
      !deniedPaths.has(finding.at.toString()) &&
      (!appliesUserSchemas || isDenial(finding) || !reportedKeys.has(getViolationKey(finding)))
    );
  });
  const replacedKeys = new Set(appliesUserSchemas ? added.map(getViolationKey) : []);
  return [...specificFindings.filter((finding) => !replacedKeys.has(getViolationKey(finding))), ...added];
}

function getViolationKey(finding: RuleFinding): string {
  return getFindingKey(finding, ['path', finding.code === UNKNOWN_FIELD ? 'code' : 'reason']);
}
