import type { Finding } from './finding.ts';

type KeyedFinding = Pick<Finding, 'at' | 'reason' | 'code' | 'offset'> & { readonly rule?: string };

/** `fieldNames` is `path` without its list indexes, which depend on the branches that a template takes. */
type KeyProperty = Exclude<keyof KeyedFinding, 'at'> | 'path' | 'fieldNames';

/** Returns a key that is equal for two findings exactly if their `properties` and `extraValues` are equal. */
export function getFindingKey(
  finding: KeyedFinding,
  properties: readonly KeyProperty[],
  ...extraValues: unknown[]
): string {
  const values = properties.map((property) => {
    if (property === 'path') return finding.at.segments;
    return property === 'fieldNames' ? finding.at.segments.filter((key) => typeof key === 'string') : finding[property];
  });
  return JSON.stringify([values, extraValues]);
}
