// A finding takes a hundred times the memory of the JSON that causes it, and a rule may make one for each item of a
// list. The path that a rule receives is bound to a limiter, as is every path derived from it, so the functions that
// make findings reach the limiter through their `at` parameter.
import type { Budget } from './budget.ts';
import type { Finding, Severity } from './finding.ts';
import type { PathLimiter } from './path.ts';

/** For one rule on one object. */
export const MAX_FINDINGS = 15_000;

/** The cost of making and discarding a finding, and of the rule's list entry or copy. */
const EXCESS_FINDING_COST = { steps: 8, bytes: 64 };

export class FindingLimiter implements PathLimiter {
  readonly #budget: Budget | undefined;
  #count = 0;
  #firstExcess: Record<string, object> | undefined;

  /** @param budget Stops a rule that makes findings without end. */
  constructor(budget?: Budget) {
    this.#budget = budget;
  }

  get isExceeded(): boolean {
    return this.#count > MAX_FINDINGS;
  }

  reset(): void {
    this.#count = 0;
    this.#firstExcess = undefined;
  }

  /**
   * Returns `finding`, or past `MAX_FINDINGS` the first excess finding of the same severity. The rule still runs to
   * its end, so warnings can neither hide a denial nor cause one.
   */
  deduplicateExcess<F extends { readonly severity: string }>(finding: F): F {
    if (++this.#count <= MAX_FINDINGS) return finding;
    this.#budget?.charge(EXCESS_FINDING_COST.steps, EXCESS_FINDING_COST.bytes);
    return ((this.#firstExcess ??= {})[finding.severity] ??= finding) as F;
  }
}

/** Returns at most `maxCount` of `findings`, denials first. */
export function selectMostSevere(findings: readonly Finding[], maxCount: number): Finding[] {
  const selectBySeverity = (severity: Severity, count: number): Finding[] =>
    findings
      .values()
      .filter((finding) => finding.severity === severity)
      .take(count)
      .toArray();
  const denials = selectBySeverity('deny', maxCount);
  return denials.concat(selectBySeverity('warn', maxCount - denials.length));
}
