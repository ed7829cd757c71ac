import { valueAt, type JsonObject } from '../../core/json.ts';
import { TYPE_RULE } from '../../core/source-facts.ts';
import { PLACEHOLDER_HINT } from '../../engine/manifest-result.ts';
import type { RuleFinding } from '../../engine/review.ts';

/** Matches custom tokens such as `CHANGE_SITE_NAME`, `INFRAID`, `replace-me`, `__zone__`, `@@zone@@` and `%zone%`. */
const TOKEN_PATTERNS = [
  /[A-Z]{2}[_-][A-Z]{2}|(?<![A-Za-z])[A-Z]{5,80}(?![A-Za-z])/,
  /(?:change|replace)[_-]?me|(__|@@?|%%?)[a-z][\w.-]{0,80}\1/i,
];

/** Returns the hint to append to a denial that depends on a value which may be a custom placeholder, otherwise ''. */
export function getTokenHint({ rule, severity, at, dependsOn }: RuleFinding, object: JsonObject): string {
  if (severity !== 'deny' || rule === TYPE_RULE) return '';
  for (const { segments } of [at].concat(dependsOn ?? [])) {
    const value = valueAt(object, ...segments);
    if (typeof value === 'string' && TOKEN_PATTERNS.some((pattern) => pattern.test(value))) return PLACEHOLDER_HINT;
  }
  return '';
}
