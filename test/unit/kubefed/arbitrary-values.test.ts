import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Draft, type Segment } from '../../../src/core/json.ts';
import { testRule } from '../../../src/testing.ts';
import { pack } from './fixtures.ts';

function listPaths(value: unknown, at: Segment[]): Segment[][] {
  if (typeof value !== 'object' || value === null) return [at];
  const descendantPaths = Object.entries(value).flatMap(([key, child]) =>
    listPaths(child, [...at, Array.isArray(value) ? +key : key]),
  );
  return [at, ...descendantPaths];
}

const targets = pack.rules.flatMap(({ examples }) => {
  const { object, oldObject, state = [] } = examples!.failing;
  const original = (object ?? oldObject)!;
  return listPaths(original.spec, ['spec']).map((at) => ({ original, at, state }));
});

test('validates any value at any path of a spec without skipping a rule, in a request and in the state', async () => {
  const property = fc.asyncProperty(
    fc.constantFrom(...targets),
    fc.jsonValue({ maxDepth: 2 }),
    async (target, value) => {
      const draft = new Draft(target.original);
      draft.set(target.at, value);
      const object = draft.root as any;
      const state = [...target.state, object];
      for (const request of [{ object }, { object, oldObject: target.original }, { oldObject: object }]) {
        // `testRule` rethrows a rule's exception.
        const { skipped, findings } = await testRule(pack, { ...request, state });
        expect(skipped).toEqual([]);
        expect(findings.filter(({ field }) => field === '')).toEqual([]);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
