import { expect, test } from 'vitest';
import { Path } from '../../../src/core/path.ts';

test.each([
  [[], ''],
  [['spec', 'taints', 0, 'key'], 'spec.taints[0].key'],
  [['metadata', 'labels', 'example.com/team'], 'metadata.labels[example.com/team]'],
  [['spec', '0day'], 'spec[0day]'],
  [['spec', 'a'], 'spec.a'],
])('formats %j as %j', (segments, expected) => {
  expect(String(Path.of(...segments))).toBe(expected);
  expect(Path.of(...segments).segments).toEqual(segments);
});

test('formats any label key in full, and truncates longer keys', () => {
  const maxLengthLabelKey = `${'a'.repeat(253)}/${'b'.repeat(63)}`;
  expect(String(Path.of('labels', maxLengthLabelKey))).toBe(`labels[${maxLengthLabelKey}]`);
  for (const key of ['a', '-']) expect(String(Path.of('labels', key.repeat(70_000))).length).toBeLessThan(400);
});

test('prefixes a path with the path of its embedded object', () => {
  const prefix = Path.of('manifests', 1);
  expect(String(Path.of('spec', 'size').withPrefix(prefix))).toBe('manifests[1].spec.size');
  expect(String(Path.root.withPrefix(prefix))).toBe('manifests[1]');
});

test('formats keys with their source spelling', () => {
  const children = new Map([['sizeGiB', { sourceKey: 'sizegib', children: new Map() }]]);
  const value = Path.of('value').withSpellings(new Map([['disk', { sourceKey: 'Disk', children: children }]]));
  expect(String(value.child('disk', 'sizeGiB'))).toBe('value.Disk.sizegib');
  expect(String(value.child('zone'))).toBe('value.zone');
});
