import { describe, expect, test } from 'vitest';
import { Path } from '../../../src/core/path.ts';
import { FieldSet, hasPathPrefix } from '../../../src/core/field-set.ts';
import { findUnknownFields, UnknownFields } from '../../../src/core/unknown-fields.ts';
import { findUnknownDependency, listAncestorKindPaths } from '../../../src/engine/unknown-dependency.ts';
import { getExistingPathPrefix } from '../../../src/core/field-set.ts';

const isUnknown = (text: unknown) => typeof text === 'string' && text.includes('$');
const describeObject = (object: any) => ({
  object,
  unknownFields: new UnknownFields({ findFields: () => findUnknownFields(object, 'placeholder', isUnknown) }),
});
const parsePath = (dottedPath: string) =>
  dottedPath === '' ? [] : dottedPath.split('.').map((key) => (/^\d$/.test(key) ? Number(key) : key));
const createFinding = (at: string, { dependsOn, ...overrides }: any = {}): any => ({
  reason: 'FieldValueInvalid',
  at: Path.of(...parsePath(at)),
  dependsOn: dependsOn?.map((dependency) => Path.of(...parsePath(dependency))),
  ...overrides,
});
const OBJECT = {
  plain: 'a',
  open: '$A',
  list: [{ name: 'a', size: '$B' }],
  map: { $KEY: 1, known: { a: 1 } },
  text: 'a: $C',
  none: null,
};

test('finds each unknown key and value once', () => {
  expect(findUnknownFields(OBJECT, 'placeholder', isUnknown).map(({ path }) => path)).toEqual(
    ['open', 'list.0.size', 'map.$KEY', 'text'].map(parsePath),
  );
});

test.each([
  ['plain', {}, false],
  ['open', {}, true],
  ['open.inside', {}, true],
  ['missing', {}, false],
  ['map.missing', {}, true],
  ['map.known', {}, false],
  ['map.known.missing', {}, false],
  ['plain', { value: ['a', '$A'] }, true],
  ['plain', { dependsOn: ['map.known'] }, false],
  ['plain', { dependsOn: ['map.known', 'list'] }, true],
  ['plain', { dependsOn: ['map.missing'] }, true],
  ['open', { code: 'unknown-field' }, false],
  ['map.$KEY', { code: 'unknown-field' }, true],
  ['list', {}, true],
  ['list', { dependsOn: ['plain'] }, true],
  ['list', { reason: 'FieldValueTypeInvalid' }, false],
  ['list', { reason: 'FieldValueTooMany' }, false],
  ['list', { reason: 'FieldValueForbidden' }, false],
  ['list.0', { reason: 'FieldValueDuplicate' }, true],
  ['list.0', { reason: 'FieldValueDuplicate', dependsOn: ['list.0.name'] }, false],
  ['text.a', { offset: 0 }, false],
  ['text.a', { offset: 0, dependsOn: ['text.b', 'plain'] }, false],
  ['text.a', { offset: 0, dependsOn: ['plain', 'open'] }, true],
  ['text.a', { offset: 0, dependsOn: ['map.missing'] }, true],
])('a finding at %s with %j depends on a placeholder: %s', (at, overrides, expected) => {
  expect(findUnknownDependency(createFinding(at, overrides), describeObject(OBJECT)) === 'value').toBe(expected);
});

test.each([
  [{ a: 'x' }, { a: 'y' }, false],
  ['$A', { a: 'y' }, true],
  ['$A', { a: '$A' }, true],
  [{ a: '$A' }, { a: 'y' }, true],
  [{ a: 'x' }, { a: '$A' }, true],
  [{ a: '$A' }, { a: '$B' }, true],
  [{ a: '$A' }, { b: '$A' }, true],
  [{ a: '$A', b: '$B', c: 'x' }, { c: 'y', b: '$B', a: '$A' }, false],
])('a forbidden change from %j to %j may be no change: %s', (oldValue, newValue, expected) => {
  const isAffected = (finding) =>
    findUnknownDependency(finding, describeObject({ selector: newValue }), describeObject({ selector: oldValue })) ===
    'value';
  expect(isAffected(createFinding('selector', { reason: 'FieldValueForbidden' }))).toBe(expected);
  expect(isAffected(createFinding('selector', { reason: 'FieldValueTooMany' }))).toBe(false);
});

test('the existing prefix of a path ends at a missing key or a string', () => {
  const getPrefix = (dottedPath) => getExistingPathPrefix(OBJECT, parsePath(dottedPath)).join('.');
  expect(['list.0.name', 'list.1.name', 'text.length', 'missing'].map(getPrefix)).toEqual([
    'list.0.name',
    'list',
    'text',
    '',
  ]);
});

test('a field depends on the kind of each ancestor', () => {
  const object = { kind: 'A', spec: { value: { kind: 'B', disk: { kind: 'C' } } } };
  expect(listAncestorKindPaths(object, parsePath('spec.value.disk'))).toEqual(
    ['kind', 'spec.value.kind'].map(parsePath),
  );
});

describe('a FieldSet', () => {
  const set = new FieldSet(['spec.a', 'spec.list.*.name', 'spec.list.0.size'].map(parsePath));

  test.each([
    ['spec.a', true, true],
    ['spec.a.b', true, true],
    ['spec', false, true],
    ['', false, true],
    ['spec.b', false, false],
    ['spec.list.3.name', true, true],
    ['spec.list.0.name', true, true],
    ['spec.list.0.size', true, true],
    ['spec.list.3.size', false, false],
    ['spec.list.*.name', true, true],
    ['spec.list.3', false, true],
  ])('covers "%s": %s, and overlaps it: %s', (field, covers, overlaps) => {
    expect([set.covers(parsePath(field)), set.overlaps(parsePath(field))]).toEqual([covers, overlaps]);
  });

  test('that is empty overlaps nothing', () => expect(new FieldSet().overlaps([])).toBe(false));
});

test('a path has a prefix only if all keys of the prefix match', () => {
  expect(['a.b', 'a.c', 'a.b.c.d'].map((outer) => hasPathPrefix(parsePath('a.b.c'), parsePath(outer)))).toEqual([
    true,
    false,
    false,
  ]);
});
