import { describe, expect, test } from 'vitest';
import {
  deepFreeze,
  Draft,
  isObject,
  jsonEqual,
  getListAt,
  setOwnProperty,
  stringAt,
  valueAt,
} from '../../../src/core/json.ts';

const createNestedArray = (leaf: number) => JSON.parse(`${'['.repeat(20_000)}${leaf}${']'.repeat(20_000)}`);

test('isObject accepts only maps', () =>
  expect([{}, [], null, 'a'].map(isObject)).toEqual([true, false, false, false]));

test('path accessors return only own properties of containers', () => {
  const data = { list: [{ name: 'a', size: 1 }], none: null };
  expect(valueAt(data, 'list', 0, 'size')).toBe(1);
  expect(valueAt(data, 'none', 'name')).toBeUndefined();
  expect(valueAt(data, 'constructor')).toBeUndefined();
  expect(valueAt(data, 'list', 0, 'name', 'length')).toBeUndefined();
  expect([stringAt(data, 'list', 0, 'name'), stringAt(data, 'list', 0, 'size')]).toEqual(['a', '']);
  expect([getListAt(data, 'list'), getListAt(data, 'none')]).toEqual([data.list, []]);
});

test('deepFreeze freezes nested containers', () => {
  const data = deepFreeze({ none: null, list: [{ size: 1 }], name: 'a' });
  expect(() => (data.list[0].size = 2)).toThrow(TypeError);
  expect(() => data.list.pop()).toThrow(TypeError);
});

describe('jsonEqual', () => {
  test('ignores the order of keys', () =>
    expect(jsonEqual({ a: [1, { b: null }], c: 2 }, { c: 2, a: [1, { b: null }] })).toBe(true));

  test.each([
    [{ a: 1 }, { a: 2 }],
    [{ a: 1 }, { a: 1, b: 2 }],
    [{ a: undefined }, { b: undefined }],
    [{ a: [] }, { a: {} }],
    [{}, null],
    [{}, 1],
    [1, '1'],
  ])('distinguishes %j from %j', (first, second) =>
    expect([jsonEqual(first, second), jsonEqual(second, first)]).toEqual([false, false]),
  );

  test('compares deeply nested arrays without a stack overflow', () => {
    expect(jsonEqual(createNestedArray(1), createNestedArray(1))).toBe(true);
    expect(jsonEqual(createNestedArray(1), createNestedArray(2))).toBe(false);
  });
});

describe('Draft', () => {
  test('copies only the ancestors of an edit, once each', () => {
    const original = deepFreeze({ spec: { list: [{ a: 1 }, { b: 2 }, 'kept'] }, status: {} });
    const draft = new Draft(original);
    expect(draft.set(['spec', 'list', 1, 'b'], 3)).toBe(true);
    const copy = draft.root as typeof original;
    draft.delete(['spec', 'list', 0, 'a']);
    expect(draft.root).toBe(copy);
    expect(copy).toStrictEqual({ spec: { list: [{}, { b: 3 }, 'kept'] }, status: {} });
    expect(copy.status).toBe(original.status);
  });

  test('creates missing and null parents as arrays or objects', () => {
    const draft = new Draft({ spec: null });
    draft.set(['spec', 'list', 0, 'name'], 'a');
    expect(draft.root).toEqual({ spec: { list: [{ name: 'a' }] } });
  });

  test('can replace the whole value', () => {
    const draft = new Draft({});
    expect([draft.set([], 7), draft.root]).toEqual([true, 7]);
  });

  test.each([
    ['text', 'name'],
    [[], 'name'],
    [{}, 0],
  ])('does not modify the parent %j for the mismatched key %j', (spec, key) => {
    const original = { spec };
    const draft = new Draft(original);
    expect(draft.set(['spec', key], 1)).toBe(false);
    draft.delete(['spec', key]);
    expect(draft.root).toBe(original);
  });
});

test('__proto__ can be set like any other key', () => {
  const target = {};
  setOwnProperty(target, '__proto__', { a: 1 });
  expect(Object.getOwnPropertyDescriptors(target)).toEqual(
    Object.getOwnPropertyDescriptors(JSON.parse('{"__proto__":{"a":1}}')),
  );
  expect(JSON.stringify(target)).toBe('{"__proto__":{"a":1}}');
});
