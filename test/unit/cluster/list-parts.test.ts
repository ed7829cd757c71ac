import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseListParts } from '../../../src/cluster/list-parts.ts';

async function parseInChunks(text: string, chunkBytes: number, partBytes: number) {
  const bytes = Buffer.from(text);
  const chunks = [];
  for (let offset = 0; offset < bytes.length; offset += chunkBytes)
    chunks.push(bytes.subarray(offset, offset + chunkBytes));
  const parts: any[] = [];
  for await (const { list } of parseListParts(Readable.from(chunks), partBytes)) parts.push(list);
  return parts;
}

test('yields the same items and metadata for any chunk size and part size', async () => {
  const syntaxCharacters = fc.string({ unit: fc.constantFrom(...'"\\,[]{}:é😀 ') });
  const item = fc.record({
    name: syntaxCharacters,
    items: fc.array(syntaxCharacters),
    value: fc.jsonValue({ maxDepth: 2 }),
  });
  const size = fc.integer({ min: 1, max: 60 });
  const property = fc.asyncProperty(
    fc.tuple(fc.array(item), syntaxCharacters, fc.boolean(), fc.nat(2), size, size),
    async ([items, token, metadataFirst, indent, chunkBytes, partBytes]) => {
      const metadata = { continue: token, resourceVersion: '7' };
      const list = metadataFirst ? { kind: 'List', metadata, items } : { items, kind: 'List', metadata };
      const parts = await parseInChunks(JSON.stringify(list, null, indent), chunkBytes, partBytes);
      expect(JSON.stringify(parts.flatMap((part) => part.items))).toBe(JSON.stringify(items));
      expect(parts.at(-1).metadata).toEqual(metadata);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('keeps parts small when large items follow small ones', async () => {
  const items = [...Array(50).fill({}), ...Array(20).fill({ data: 'x'.repeat(400) })];
  const parts = await parseInChunks(JSON.stringify({ items }), 100, 1000);
  expect(Math.max(...parts.map((part) => JSON.stringify(part).length))).toBeLessThan(1600);
});

test('includes the memory overhead of parsed objects in the part size', async () => {
  const parts = await parseInChunks(JSON.stringify({ items: Array(10).fill({ data: Array(100).fill({}) }) }), 50, 5000);
  expect(parts.map(({ items }) => items.length)).toEqual(Array(10).fill(1));
});

test('throws on a truncated response', async () => {
  await expect(parseInChunks('{"items":[{"a":1},{"a":2},', 4, 4)).rejects.toThrow(SyntaxError);
});
