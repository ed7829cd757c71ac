import type { Labels } from '../../core/object.ts';
import { unmetRequirement, iterateUnmetRequirements, type Requirement, type Selector } from '../../core/selector.ts';

/**
 * Returns a predicate that matches labels against a well-formed `selector`, for use on many objects. Results are cached
 * per label, so a call's cost depends on the label count and not on the selector's size.
 */
export function createSelectorMatcher(selector: Selector): (labels: Labels) => boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector;
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  const requirementsByKey = Map.groupBy<string, Requirement>(
    [...equalities, ...matchExpressions],
    ({ key = '' }) => key,
  );
  const requiredKeys = [...new Set([...iterateUnmetRequirements(selector, {})].map(({ key = '' }) => key))];
  const resultCache = new Map<string, boolean>();
  const isLabelAllowed = ([key, value]: [string, string]): boolean => {
    const pair = `${key}=${value}`;
    const isAllowed =
      resultCache.get(pair) ?? !unmetRequirement({ matchExpressions: requirementsByKey.get(key) }, { [key]: value });
    resultCache.set(pair, isAllowed);
    return isAllowed;
  };
  return (labels) =>
    requiredKeys.every((key) => Object.hasOwn(labels, key)) && Object.entries(labels).every(isLabelAllowed);
}
