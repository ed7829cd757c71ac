import type { TestContext } from 'vitest';

/**
 * Skips the test with a warning if `reason`, which describes a missing prerequisite, is defined. Throws instead if
 * CI=true.
 */
export function skipIfUnavailable(reason: string | undefined, context: TestContext): void {
  if (reason === undefined) return;
  if (process.env.CI === 'true') throw new Error(reason);
  process.stderr.write(`\n!!! SKIPPED "${context.task.name}": ${reason}\n\n`);
  context.skip();
}
