import { describe, expect, test } from 'vitest';
import { required, warning } from '../../../src/core/finding.ts';
import type { Enforcement } from '../../../src/engine/enforcement.ts';
import {
  warningRule,
  summarizeFindings,
  EMPTY_STATE,
  createEngine,
  validateAndSummarize,
  paintMutator,
  createReview,
  createRule,
  sizeRule,
  createOversizedWidget,
  createWidget,
} from './fixtures.ts';

const validateWithEnforcement = (
  enforcement: Enforcement,
  rules = [sizeRule],
  request = createReview(createOversizedWidget()),
) => validateAndSummarize(createEngine(rules, { controllers: ['controller'] }, enforcement), request);

const DENIED = ['deny spec.size'];
const WARNED = ['warn spec.size (would refuse)'];
const AUDITED = ['audit spec.size (would refuse)'];

test.each<[Enforcement, string[]]>([
  [{}, DENIED],
  [{ mode: 'warn' }, WARNED],
  [{ mode: 'audit' }, AUDITED],
  [{ packModes: { test: 'warn' } }, WARNED],
  [{ packModes: { other: 'warn' } }, DENIED],
  [{ mode: 'audit', packModes: { test: 'deny' } }, DENIED],
  [{ modes: { 'test/size': 'warn' } }, WARNED],
  [{ modes: { 'test/size': 'off' } }, []],
  [{ modes: { 'test/s': 'off', 'other/*': 'off' } }, DENIED],
  [{ packModes: { test: 'audit' }, modes: { 'test/size': 'deny' } }, DENIED],
  [{ packModes: { test: 'audit' }, modes: { 'test/*': 'deny' } }, DENIED],
  [{ modes: { '*': 'off', 'test/s*': 'warn', 'test/*': 'audit' } }, WARNED],
  [{ modes: { 'test/size*': 'off', 'test/size': 'audit' } }, AUDITED],
])('enforces a violation under %j', async (enforcement, expected) =>
  expect(await validateWithEnforcement(enforcement)).toEqual(expected),
);

test.each<[Enforcement, string]>([
  [{}, 'warn spec'],
  [{ mode: 'warn' }, 'warn spec'],
  [{ mode: 'audit' }, 'audit spec'],
  [{ packModes: { test: 'deny' } }, 'warn spec'],
  [{ modes: { 'test/*': 'deny' } }, 'warn spec'],
  [{ modes: { 'test/advice': 'deny' } }, 'deny spec'],
])('a rule that only warns, under %j', async (enforcement, expected) =>
  expect(await validateWithEnforcement(enforcement, [warningRule])).toEqual([expected]),
);

test('a pack may be called "constructor"', async () =>
  expect(
    await validateAndSummarize(
      createEngine([sizeRule], { name: 'constructor' }),
      createReview(createOversizedWidget()),
    ),
  ).toEqual(DENIED));

test('the warnings of a denying rule remain warnings', async () => {
  const mixedSeverityRule = createRule('mixed', {
    check: (_spec, at) => [warning(at.child('a'), 'odd'), required(at.child('b'), 'set')],
  });
  expect(await validateWithEnforcement({ modes: { 'test/mixed': 'deny' } }, [mixedSeverityRule])).toEqual([
    'warn spec.a',
    'deny spec.b',
  ]);
  expect(await validateWithEnforcement({ mode: 'warn' }, [mixedSeverityRule])).toEqual([
    'warn spec.a',
    'warn spec.b (would refuse)',
  ]);
});

describe('a would-be denial', () => {
  test.each([
    ['a stored violation', createReview(createOversizedWidget(), createOversizedWidget())],
    ["a controller's write", createReview(createOversizedWidget(), undefined, { user: { username: 'controller' } })],
  ])('is not reported for %s, which deny mode also allows', async (_name, request) =>
    expect(await validateWithEnforcement({ mode: 'warn' }, [sizeRule], request)).toEqual(['warn spec.size']),
  );

  test('is listed by an audit', async () =>
    expect(
      await validateWithEnforcement(
        { mode: 'audit' },
        [sizeRule],
        createReview(createOversizedWidget(), createOversizedWidget(), { source: 'audit' }),
      ),
    ).toEqual(AUDITED));
});

test.each<[Enforcement, boolean, string[]]>([
  [{}, true, ['warn spec.paint.colour']],
  [{ mode: 'warn' }, false, ['audit spec.paint.colour']],
  [{ packModes: { test: 'audit' } }, false, ['audit spec.paint.colour']],
  [{ mode: 'audit', modes: { 'test/paints': 'warn' } }, true, ['warn spec.paint.colour']],
  [{ mode: 'warn', modes: { 'test/*': 'deny' } }, true, ['warn spec.paint.colour']],
  [{ modes: { 'test/paints': 'audit' } }, false, ['audit spec.paint.colour']],
  [{ modes: { 'test/paints': 'off' } }, false, []],
])('under %j, edits are applied: %s', (enforcement, isApplied, findings) => {
  const mutation = createEngine([paintMutator], {}, enforcement).mutate(createReview(createWidget({})), EMPTY_STATE);
  expect(mutation.object.spec).toEqual(isApplied ? { paint: { colour: 'red' } } : {});
  expect(summarizeFindings(mutation)).toEqual(findings);
});
