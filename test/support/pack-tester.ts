import type { JsonObject } from '../../src/core/json.ts';
import type { Pack } from '../../src/core/pack.ts';
import type { Scenario } from '../../src/core/rule.ts';
import { testRule, type TestResult } from '../../src/testing.ts';

export interface PackTesterOptions {
  /** The cluster state of a scenario that has none. */
  readonly state?: Scenario['state'];
  /** Replacements that shorten each summary, applied in order. */
  readonly abbreviations?: readonly (readonly [pattern: RegExp, replacement: string])[];
}

export interface PackTestResult {
  /** `severity rule field` for each finding, then `skipped rule` for each skipped rule. */
  readonly summaries: string[];
  /** The findings' messages, one per line. */
  readonly messages: string;
  readonly findings: TestResult['findings'];
  /** The object after mutation. */
  readonly object: JsonObject;
}

/** Returns a function that runs all rules of `pack` on a scenario. Summaries omit the pack's name from its rule ids. */
export function createPackTester(
  pack: Pack,
  { state, abbreviations = [] }: PackTesterOptions = {},
): (scenario: Scenario) => Promise<PackTestResult> {
  const abbreviate = (summary: string): string =>
    abbreviations.reduce(
      (text, [pattern, replacement]) => text.replace(pattern, replacement),
      summary.replace(` ${pack.name}/`, ' '),
    );
  return async (scenario) => {
    const { findings, skipped, object } = await testRule(pack, { state, ...scenario });
    const summaries = [
      ...findings.map(({ severity, rule, field }) => `${severity} ${rule} ${field}`),
      ...skipped.map((rule) => `skipped ${rule}`),
    ];
    return {
      summaries: summaries.map(abbreviate),
      messages: findings.map(({ message }) => message).join('\n'),
      findings,
      object,
    };
  };
}
