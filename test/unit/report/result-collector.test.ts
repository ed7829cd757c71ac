import { expect, test } from 'vitest';
import type { Skip } from '../../../src/engine/review.ts';
import { ResultCollector } from '../../../src/report/result-collector.ts';
import { createRuleFinding, createScannedObject } from './fixtures.ts';

function collectSkips(...skipsByObject: Skip[][]) {
  const collector = new ResultCollector();
  skipsByObject.forEach((skipped, index) => collector.add(createScannedObject(`w${index}`), { findings: [], skipped }));
  return collector.getResult();
}

test('counts a skipped rule once for each object, and not as a failure', () => {
  const skip = { rule: 'acme/a', cause: 'no-state', detail: 'no state' } as const;
  expect(collectSkips([skip, skip], [skip])).toMatchObject({
    skipped: [{ rule: 'acme/a', reason: 'no state', count: 2 }],
    errors: [],
  });
});

test('reports unreadable state once, and each rule that needed it', () => {
  const skips = ['acme/a', 'acme/b'].map((rule) => ({ rule, cause: 'unreadable', detail: 'cannot list' }) as const);
  expect(collectSkips(skips, skips)).toMatchObject({
    skipped: [{ rule: 'acme/a' }, { rule: 'acme/b' }],
    errors: [{ message: 'cannot list' }],
  });
});

test('reports a crash once, with the first object, even if its messages differ', () => {
  const createCrashSkips = (detail: string) => [{ rule: 'acme/a', cause: 'crash', detail } as const];
  expect(collectSkips(createCrashSkips('one'), createCrashSkips('two'))).toMatchObject({
    skipped: [{ count: 2 }],
    errors: [{ message: 'acme/a on Widget shop/w0: one' }],
  });
});

test('only counts findings in audit mode', () => {
  const collector = new ResultCollector();
  collector.add(createScannedObject('a'), { findings: [createRuleFinding('audit', 'big')], skipped: [] });
  expect(collector.getResult()).toMatchObject({ findings: [], counts: { denied: 0, warnings: 0, audited: 1 } });
});
