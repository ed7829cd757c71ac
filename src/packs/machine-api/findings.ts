import { asWarning, invalid, required, type Finding } from '../../core/finding.ts';
import type { Path } from '../../core/path.ts';
import { quote } from '../../core/text.ts';

type Scalar = string | number | boolean;

/**
 * Returns a `required` finding if `value` is absent or empty (Go does not distinguish the two), else an `invalid`
 * finding.
 */
export function createMissingOrInvalidFinding(
  at: Path,
  value: Scalar | null | undefined,
  remediation: string,
): Finding {
  return value === undefined || value === null || value === ''
    ? required(at, remediation)
    : invalid(at, value, remediation);
}

/** Returns a finding for a field that must equal `expected` because of another field, which `reason` describes. */
export function createExpectedValueFinding(
  at: Path,
  value: Scalar | undefined,
  expected: Scalar,
  reason: string,
): Finding {
  return createMissingOrInvalidFinding(at, value, `set it to ${quote(expected)}, as ${reason}`);
}

/** Returns a warning that `value` is below `minimum`, the smallest size that a node needs. */
export function createBelowMinimumWarning(at: Path, value: Scalar | undefined, minimum: Scalar): Finding {
  return asWarning(
    createMissingOrInvalidFinding(at, value, `use at least ${quote(minimum)}, or the node may not start`),
  );
}
