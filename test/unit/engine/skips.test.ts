import { expect, test } from 'vitest';
import { createCrate, createEngineWithCrates } from './embedded-fixtures.ts';
import {
  createLiveCluster,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  createReview,
  createRule,
  shelves,
  createWidget,
} from './fixtures.ts';

/** Fails on a spec with no `parts`. */
const partsRule = createRule('fragile', {
  reads: [shelves],
  check: ({ parts }, _at, { cluster }) => parts.map(() => cluster.list(shelves)),
});

test('a rule that is skipped for two causes is listed with both', async () =>
  expect(
    await validateAndSummarize(
      createEngineWithCrates([partsRule]),
      createReview(createCrate(createWidget({ parts: [1] }), createWidget({}))),
    ),
  ).toEqual(['skip test/fragile: other-cluster', 'skip test/fragile: crash']));

test('does not retry a crashed rule with a live read', async () => {
  const readThenThrowRule = createRule('reads-first', {
    reads: [shelves],
    check: ({ parts }, _at, { cluster }) => (cluster.list(shelves), parts.missing),
  });
  const cluster = createLiveCluster(EMPTY_STATE, []);
  expect(
    await validateAndSummarize(createEngine([readThenThrowRule]), createReview(createWidget({})), cluster),
  ).toEqual(['skip test/reads-first: crash']);
  expect(cluster.calls).toEqual([]);
});
