import { expect, test } from 'vitest';
import * as factories from '../../../src/core/finding.ts';
import type { Path } from '../../../src/core/path.ts';
import { createEngine, validateAndSummarize, createReview, createRule, createWidget } from './fixtures.ts';

const object = createWidget({ size: 10, off: false, none: null, paint: {}, parts: [] });
const countFindings = async (overrides: object, partial: boolean) =>
  (
    await validateAndSummarize(
      createEngine([createRule('rule', overrides)]),
      createReview(object, undefined, { partial }),
    )
  ).length;
const createSizeFinding = (at: Path) => factories.invalid(at.child('size'), 10, 'no');

test.each<[string, boolean, (at: Path) => factories.Finding]>([
  ['a missing field', false, (at) => factories.required(at.child('owner'), 'no')],
  ['a null field', false, (at) => factories.createWrongTypeFinding(at.child('none'), 'null', 'no')],
  ['a map that lacks something', false, (at) => factories.required(at.child('paint'), 'no')],
  ['a list that lacks something', false, (at) => factories.invalid(at.child('parts'), [], 'no')],
  [
    'a finding that depends on a missing field',
    false,
    (at) => factories.restingOn(createSizeFinding(at), at.child('off'), at.child('type')),
  ],
  [
    'a finding that depends on a given field',
    true,
    (at) => factories.restingOn(createSizeFinding(at), at.child('off')),
  ],
  ['a wrong value', true, createSizeFinding],
  ['a map of the wrong type', true, (at) => factories.createWrongTypeFinding(at.child('paint'), 'a map', 'no')],
  ['a duplicate map', true, (at) => factories.duplicate(at.child('paint'), {}, 'no')],
  ['too many items', true, (at) => factories.tooMany(at.child('parts'), 'no')],
  ['too long a list', true, (at) => factories.tooLong(at.child('parts'), 'no')],
  [
    'an unknown map',
    true,
    (at) => ({ ...factories.forbidden(at.child('paint'), 'no'), code: factories.UNKNOWN_FIELD }),
  ],
])('in a partial object, %s is a violation: %s', async (_name, isViolation, createFinding) => {
  const check = (_spec: unknown, at: Path) => [createFinding(at)];
  expect([await countFindings({ check }, false), await countFindings({ check }, true)]).toEqual([
    1,
    isViolation ? 1 : 0,
  ]);
});

test('a rule can declare the fields that all of its findings depend on', async () => {
  const check = (_spec: unknown, at: Path) => [createSizeFinding(at)];
  expect(await countFindings({ check, dependsOn: ['paint.colour'] }, true)).toBe(0);
  expect(await countFindings({ check, dependsOn: ['paint', 'off'] }, true)).toBe(1);
});
