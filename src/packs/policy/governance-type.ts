import { distance } from 'fastest-levenshtein';
import { invalid, restingOn, unsupported, type Finding } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import { getApiVersion, type Kind } from '../../core/kind.ts';
import { getGroupVersionKind } from '../../core/object.ts';
import type { Path } from '../../core/path.ts';
import { quote } from '../../core/text.ts';

/**
 * Returns the violations in the `apiVersion` and `kind` of `typed`, or undefined if they resemble none of `kinds`:
 * other projects have kinds with the same names, and third-party controllers use the policy group too.
 */
export function validateGovernanceType(typed: unknown, kinds: readonly Kind[], at: Path): Finding[] | undefined {
  const { group, kind } = getGroupVersionKind(typed);
  const isOcmGroup = group === '' || /open-?cluster-?man|^policy\.mcm\.ibm\.com$/i.test(group);
  const lower = kind.toLowerCase();
  const intendedKind = isOcmGroup
    ? kinds.find((candidate) => isSpellingVariant(lower, candidate.kind.toLowerCase()))
    : undefined;
  if (!intendedKind) return undefined;
  const apiVersion = stringAt(typed, 'apiVersion');
  const [versionAt, kindAt] = [at.child('apiVersion'), at.child('kind')];
  const findings =
    kind === intendedKind.kind ? [] : [unsupported(kindAt, kind, [], `write ${quote(intendedKind.kind)}`)];
  if (apiVersion === '' || apiVersion === getApiVersion(intendedKind)) return findings;
  const remediation = `no cluster serves ${intendedKind.kind} there; use ${quote(getApiVersion(intendedKind))}`;
  return [...findings, restingOn(invalid(versionAt, apiVersion, remediation), kindAt)];
}

/**
 * Returns whether `input` is `kind`, `kind` without "policy", or a typo of a `kind` that is long enough to be
 * unambiguous.
 */
function isSpellingVariant(input: string, kind: string): boolean {
  return input === kind || `${input}policy` === kind || (kind.length > 9 && distance(input, kind) <= 2);
}
