import { expect, test } from 'vitest';
import { metaOf, isFinalizerOnlyUpdate, hasSameContent, getGroupVersionKind } from '../../../src/core/object.ts';

test('metaOf returns valid metadata unchanged', () => {
  const metadata = { name: 'a', namespace: 'b', labels: { c: 'd' }, annotations: { e: 'f' } };
  expect(metaOf({ metadata })).toEqual({ ...metadata, deleting: false });
  expect(metaOf({ metadata: { deletionTimestamp: '2030-01-01T00:00:00Z' } }).deleting).toBe(true);
});

test('metaOf omits metadata of the wrong type', () => {
  expect(metaOf({ metadata: { name: 7, labels: { a: 'b', c: 1 }, annotations: ['text'] } })).toEqual({
    name: '',
    namespace: '',
    labels: { a: 'b' },
    annotations: {},
    deleting: false,
  });
});

test.each([
  ['apps/v1', 'apps', 'v1'],
  ['v1', '', 'v1'],
  [7, '', ''],
])('the apiVersion %j has the group %j and the version %j', (apiVersion, group, version) =>
  expect(getGroupVersionKind({ apiVersion, kind: 'Thing' })).toEqual({ group, version, kind: 'Thing' }),
);

const stored = { metadata: { labels: { a: 'b' }, finalizers: ['one'], resourceVersion: '1' }, spec: { size: 1 } };
const createUpdatedObject = (metadata: object, overrides = {}) => ({
  ...stored,
  metadata: { ...stored.metadata, ...metadata },
  ...overrides,
});

test.each([
  ['the resource version', { resourceVersion: '2' }, {}, true, true],
  ['the status', {}, { status: { ready: true } }, true, true],
  ['an annotation', { annotations: { a: 'b' } }, {}, true, false],
  ['an owner', { ownerReferences: [{ name: 'a' }] }, {}, true, false],
  ['a label', { labels: { a: 'c' } }, {}, false, false],
  ['the spec', {}, { spec: { size: 2 } }, false, false],
  ['a field beside the spec', {}, { data: {} }, false, false],
])('classifies an update of %s', (_name, metadata, overrides, expectedSameContent, expectedFinalizerOnly) => {
  expect(hasSameContent(createUpdatedObject(metadata, overrides), stored)).toBe(expectedSameContent);
  expect(isFinalizerOnlyUpdate(createUpdatedObject(metadata, overrides), stored)).toBe(false);
  expect(isFinalizerOnlyUpdate(createUpdatedObject({ ...metadata, finalizers: [] }, overrides), stored)).toBe(
    expectedFinalizerOnly,
  );
});
