import { defineConfig } from 'vitest/config';

// These tests run once for each mutant, so they share one worker and load each module once.
export default defineConfig({
  test: {
    include: [
      'test/unit/{core,engine}/*.test.ts',
      // Templates, placeholders and what the packs share are tested through the rules that use them.
      'test/unit/policy/{content,references,shape,templates}.test.ts',
      'test/unit/packs/*.test.ts',
      'test/unit/machine-api/objects.test.ts',
    ],
    isolate: false,
    testTimeout: 60_000,
  },
});
