import { describe, it } from 'vitest';
import { CONTROL_PLANE_TOOLS, getMissingToolsError, type Tool } from './tools.ts';

/** `describe` for tests that need a control plane. */
export function describeE2e(name: string, body: () => void): void {
  describeWithTools(CONTROL_PLANE_TOOLS, name, body);
}

/** `describe` for tests that need `tools`. If one is missing, skips the suite with a warning, or fails if CI=true. */
export function describeWithTools(tools: readonly Tool[], name: string, body: () => void): void {
  const error = getMissingToolsError(tools);
  if (error === undefined) {
    describe(name, body);
  } else if (process.env.CI === 'true') {
    it(name, () => {
      throw new Error(error);
    });
  } else {
    process.stderr.write(`\n!!! SKIPPED "${name}": ${error}\n\n`);
    it.skip(name);
  }
}
