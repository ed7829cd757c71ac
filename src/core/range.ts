import { invalid, restingOn, type Finding } from './finding.ts';
import type { Path } from './path.ts';

/** Returns a finding if `range[maxKey]` is less than `range[minKey]`. */
export function validateRange<K extends string>(
  range: Partial<Record<NoInfer<K>, number>> | undefined,
  at: Path,
  minKey: K,
  maxKey: K,
): Finding[] {
  const [min, max] = [range?.[minKey], range?.[maxKey]];
  if (min === undefined || max === undefined || max >= min) return [];
  return [
    restingOn(invalid(at.child(maxKey), max, `it must not be below ${minKey}, which is ${min}`), at.child(minKey)),
  ];
}
