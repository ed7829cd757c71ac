// `npm run test:fuzz` runs this test with one million cases.
import { globSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { StaticState } from '../../../src/cluster/static-state.ts';
import { Draft, valueAt } from '../../../src/core/json.ts';
import { getGroupVersionKind } from '../../../src/core/object.ts';
import { Engine } from '../../../src/engine/engine.ts';
import { Metrics } from '../../../src/webhook/metrics.ts';
import { readRequest } from '../../../src/webhook/request.ts';
import { Reviewer } from '../../../src/webhook/reviewer.ts';
import { createAdmissionReview } from '../../support/reviews.ts';
import { loadObjectPacks } from '../../support/object-packs.ts';

const CASE_COUNT = Number(process.env.FLEETGATE_FUZZ_CASES ?? 10_000);
const packs = await loadObjectPacks();
const engine = new Engine(packs);
// All cases share one Reviewer, because its constructor initializes every metric series.
let caseState = new StaticState([]);
const reviewer = new Reviewer(
  engine,
  { getStore: (resource) => caseState.getStore(resource) },
  new Metrics(),
  pino({ level: 'silent' }),
);
const seeds = packs
  .flatMap((pack) => pack.rules.flatMap(({ examples }) => [examples!.failing, examples!.passing]))
  .map(({ object, oldObject, state = [] }) => ({ object: (object ?? oldObject)!, state }));

// Keys and enum values from the schemas let the edits reach branches that random text would not.
const keys = new Set(['__proto__', 'constructor', 'metadata', 'labels', 'annotations', 'name', 'deletionTimestamp']);
const scalarValues = new Set<unknown>([
  '',
  ' ',
  '0',
  '-1',
  '1h',
  '16Gi',
  '*',
  '/',
  'a\nb',
  null,
  true,
  0,
  -1,
  1.5,
  2 ** 31,
  2 ** 63,
]);
const childKeysByKey = new Map<string, string[]>();
for (const file of globSync('schemas/*/**/*.json')) {
  JSON.parse(readFileSync(file, 'utf8'), (key, node) => {
    if (Array.isArray(node?.enum)) node.enum.forEach((enumValue: unknown) => scalarValues.add(enumValue));
    const propertyNames = Object.keys((node?.items ?? node)?.properties ?? {});
    propertyNames.forEach((propertyName) => keys.add(propertyName));
    childKeysByKey.set(key, [...(childKeysByKey.get(key) ?? []), ...propertyNames]);
    return node;
  });
}
const allKeys = [...keys];
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: fc.constantFrom(...scalarValues), weight: 4 },
    { arbitrary: fc.jsonValue({ maxDepth: 2 }), weight: 1 },
    { arbitrary: fc.array(tie('value'), { maxLength: 3 }), weight: 1 },
    { arbitrary: fc.dictionary(fc.constantFrom(...keys), tie('value'), { maxKeys: 3 }), weight: 1 },
  ),
}));
const edit = fc.record({
  pathIndex: fc.nat(),
  childKeyIndexes: fc.array(fc.nat(), { maxLength: 3 }),
  caseSelector: fc.nat(9),
  value: fc.option(value, { nil: undefined }),
});

function listPaths(node: any, path: (string | number)[] = []): (string | number)[][] {
  if (typeof node !== 'object' || node === null) return [path];
  return [
    path,
    ...Object.keys(node).flatMap((key) => listPaths(node[key], [...path, Array.isArray(node) ? Number(key) : key])),
  ];
}

function applyEdits(object: any, edits: any[]) {
  const draft = new Draft(object);
  for (const { pathIndex, childKeyIndexes, caseSelector, value } of edits) {
    const paths = listPaths(draft.root).slice(1);
    const path = paths[pathIndex % paths.length] ?? ['spec'];
    for (const keyIndex of childKeyIndexes) {
      const knownKeys = childKeysByKey.get(path.findLast((segment) => typeof segment === 'string')!);
      const key = knownKeys?.length ? knownKeys[keyIndex % knownKeys.length] : allKeys[keyIndex % allKeys.length];
      path.push(Array.isArray(valueAt(draft.root, ...path)) ? 0 : caseSelector === 0 ? key.toUpperCase() : key);
    }
    draft.set(path, value);
  }
  return JSON.parse(JSON.stringify(draft.root));
}

test(
  `handles any JSON value at any path in a covered object (${CASE_COUNT} cases)`,
  { timeout: 60_000 + CASE_COUNT * 5 },
  async () => {
    const outcomes = { denied: 0, patched: 0, allowed: 0 };
    const property = fc.asyncProperty(
      fc.constantFrom(...seeds),
      fc.array(edit, { minLength: 1, maxLength: 4 }),
      fc.constantFrom('CREATE', 'UPDATE', 'DELETE'),
      fc.array(edit, { maxLength: 1 }),
      async (seed, edits, operation, stateEdits) => {
        caseState = new StaticState(seed.state.map((object) => applyEdits(object, stateEdits)));
        const sendReview = async (phase: 'mutate' | 'validate', object: any, oldObject: any, operation: string) => {
          const body = createAdmissionReview(object, oldObject, { kind: getGroupVersionKind(seed.object), operation });
          const response = await reviewer.reviewRequest(phase, readRequest(body, { timeout: '10s' }));
          const texts = [
            ...(response.warnings ?? []),
            ...(response.status?.details.causes.map(({ message }) => message) ?? []),
          ];
          expect(texts.filter((text) => /the rule failed|\p{Cc}|\[object Object\]/u.test(text))).toEqual([]);
          if (!response.allowed)
            expect(response.status!.details.causes.map(({ field }) => field !== '')).toContain(true);
          return response;
        };

        const object = applyEdits(seed.object, edits);
        const oldObject = { CREATE: undefined, UPDATE: seed.object, DELETE: object }[operation];
        const originalJson = JSON.stringify(object);
        const mutation = await sendReview('mutate', object, oldObject, operation);
        expect([mutation.allowed, JSON.stringify(object)]).toEqual([true, originalJson]);

        const patched = JSON.parse(originalJson);
        if (mutation.patch) {
          jsonPatch.applyPatch(patched, JSON.parse(Buffer.from(mutation.patch, 'base64').toString()), true);
          expect((await sendReview('mutate', patched, oldObject, operation)).patch).toBeUndefined();
          outcomes.patched++;
        }
        const { allowed, patch } = await sendReview('validate', patched, oldObject, operation);
        expect([patch, allowed || operation !== 'DELETE']).toEqual([undefined, true]);
        outcomes[allowed ? 'allowed' : 'denied']++;

        expect((await sendReview('validate', object, JSON.parse(originalJson), 'UPDATE')).allowed).toBe(true);
      },
    );
    await fc.assert(property, { seed: 20270102, numRuns: CASE_COUNT });
    // The cases must cover all three outcomes, or the assertions above would be vacuous.
    expect(Math.min(...Object.values(outcomes))).toBeGreaterThan(CASE_COUNT / 100);
  },
);
