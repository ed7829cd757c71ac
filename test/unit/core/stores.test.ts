import { expect, test } from 'vitest';
import { defineResource, toCacheItem } from '../../../src/core/cluster.ts';
import { Store } from '../../../src/core/state.ts';

const createItem = (namespace: string, name: string, size = 1) => ({ namespace, name, size, deleting: false });
const formatNames = (items: readonly { namespace: string; name: string }[]) =>
  items.map(({ namespace, name }) => `${namespace}/${name}`);

/** Returns a store on which every list has been read, and so is cached. */
function createStoreWithCachedLists() {
  const store = new Store([createItem('shop', 'a'), createItem('shop', 'b'), createItem('depot', 'a', 2)]);
  for (const namespace of [undefined, 'shop', 'depot', 'attic']) store.list(namespace);
  return store;
}

test('an object is found by its namespace and name', () => {
  const store = createStoreWithCachedLists();
  expect(store.get('a', 'depot')?.size).toBe(2);
  expect([store.get('a'), store.get('b', 'depot'), store.get('a', 'attic')]).toEqual([undefined, undefined, undefined]);
  expect(new Store([createItem('', 'a')]).get('a')?.name).toBe('a');
});

test('list returns one namespace, or all', () => {
  const store = createStoreWithCachedLists();
  expect(formatNames(store.list('shop'))).toEqual(['shop/a', 'shop/b']);
  expect(formatNames(store.list())).toEqual(['shop/a', 'shop/b', 'depot/a']);
  expect([store.list('attic'), new Store().list()]).toEqual([[], []]);
});

test('list returns a shared, frozen array', () => {
  const store = createStoreWithCachedLists();
  expect(store.list('shop')).toBe(store.list('shop'));
  expect(Object.isFrozen(store.list('shop'))).toBe(true);
});

test('remove invalidates the cached lists', () => {
  const store = createStoreWithCachedLists();
  store.remove('a', 'shop');
  expect(store.get('a', 'shop')).toBeUndefined();
  expect(formatNames(store.list('shop'))).toEqual(['shop/b']);
  expect(formatNames(store.list())).toEqual(['shop/b', 'depot/a']);
  store.remove('b', 'shop');
  expect([store.list('shop'), formatNames(store.list())]).toEqual([[], ['depot/a']]);
});

test('remove ignores a missing object', () => {
  const store = createStoreWithCachedLists();
  store.remove('b', 'depot');
  store.remove('a', 'attic');
  expect(store.list()).toEqual(createStoreWithCachedLists().list());
});

test('put invalidates the cached lists', () => {
  const store = createStoreWithCachedLists();
  store.put(createItem('depot', 'a', 3));
  store.put(createItem('attic', 'c'));
  expect(store.list('depot')).toEqual([createItem('depot', 'a', 3)]);
  expect(formatNames(store.list('attic'))).toEqual(['attic/c']);
  expect(store.list()).toHaveLength(4);
});

test.each([
  [true, 'shop'],
  [undefined, 'shop'],
  [false, ''],
])('an item is frozen and contains only the fields that keep returns (namespaced: %s)', (namespaced, namespace) => {
  const keep = ({ spec }: any) => ({ sizes: spec.sizes });
  const shelves = defineResource({ group: '', versions: ['v1'], kind: 'Shelf', plural: 'shelves', namespaced, keep });
  const metadata = { name: 'a', namespace: 'shop', deletionTimestamp: '2030-01-01T00:00:00Z' };
  const cachedItem = toCacheItem(shelves, { metadata, spec: { sizes: [1], note: 'dropped' } });
  expect(cachedItem).toEqual({ name: 'a', namespace, deleting: true, sizes: [1] });
  expect(Object.isFrozen(cachedItem.sizes)).toBe(true);
});
