// Generates mostly near-valid objects from a schema: it populates one path through the schema, and then mutates it.
import { RE2JS } from 're2js';
import { Draft, isObject, valueAt, type JsonObject, type Segment } from '../../src/core/json.ts';
import type { SchemaNode } from '../../src/schema/openapi/schema-node.ts';

const SAMPLES_BY_FORMAT: Readonly<Record<string, readonly string[]>> = {
  'date-time': [
    '2026-01-31T10:00:00Z',
    '2026-01-31t10:00:00.5+01:00',
    '2026-02-30T10:00:00Z',
    '2026-01-31T24:00:00Z',
    '2026-01-31T10:00:00',
  ],
  date: ['2024-02-29', '2026-02-29', '2026-1-1'],
  byte: ['YWJj', 'YQ==', 'YQ', 'YW\nJj', '====', 'Y-_j'],
  duration: ['10m', '1h30m', '3 days', '1.5h', '0', '5x', 'in 2w', '-1s'],
  cidr: ['10.0.0.0/16', 'fd00::/64', '010.0.0.0/8', '10.0.0.0/33', '10.0.0.0/08', 'fd00::/129'],
  ipv4: ['10.0.0.1', '010.0.0.1', '::ffff:10.0.0.1', '256.0.0.1', '10.0.0'],
  ipv6: ['fd00::1', '::', 'fe80::1%eth0', 'fd00:::1', '00000::1'],
  uri: ['https://example.com/a', '/a?b=%', 'a:b', 'example.com', 'https://a b/', '/%zz', 'https://a:b/', '*', '//a'],
  hostname: ['example.com', 'a-b', 'ab-c', 'a_b.com', 'example.c', '-a.com'],
  email: ['a@example.com', 'A <a@example.com', 'a@'],
  mac: ['00:11:22:33:44:55', '00-11-22-33-44-55-66-77', '0011.2233.4455', '00:11:22:33:44', '00:11-22:33:44:55'],
  uuid: ['123e4567-e89b-42d3-a456-426614174000', '123E4567E89B12D3C456426614174000', '123e4567-e89b'],
  hexcolor: ['#ff8800', 'f80', '#ff88'],
  bsonobjectid: ['507f1f77bcf86cd799439011'],
};
const SAMPLE_STRINGS = [
  ...[
    'a',
    'b',
    'abc',
    'x1',
    'Ab',
    '',
    ' ',
    'é😀',
    'a\n',
    'a.b/c',
    '1',
    '50%',
    '2Gi',
    'Gi',
    '1e3',
    'true',
    'master',
    'Ready',
  ],
  ...['/a/host/b', '/a/datastore/b', '/a/vm/b', 'arn:aws:iam::123456789012:role/a', 'a'.repeat(64), 'a'.repeat(2100)],
  ...Object.values(SAMPLES_BY_FORMAT).flat(),
];
const NUMBERS = [1, 2, 3, 0, -1, 5, 10, 100, 2000, 0.3, 1.5, 2.55, 2 ** 31 - 1, 2 ** 31, -(2 ** 31) - 1, 2 ** 53, 1e19];
const EDGE_CASE_VALUES = [
  null,
  null,
  true,
  1,
  1.5,
  'a',
  '',
  [],
  {},
  ['a'],
  [null],
  [{}],
  [{ a: 1 }],
  { a: 'b' },
  { a: null },
  { a: { b: 1 } },
];
const METADATA: readonly JsonObject[] = [
  ...[
    { name: 'A' },
    { name: 'a/b' },
    { name: 'a.long-name.indeed' },
    { name: 1 },
    { name: null },
    { name: '', generateName: 'a-' },
  ],
  ...[
    { lables: {} },
    { labels: { a: 1 } },
    { labels: { a: null } },
    { labels: { 'a b': 'c' } },
    { labels: { a: 'b c' } },
    { labels: [] },
  ],
  ...[
    { annotations: { a: true } },
    { annotations: { 'A/b': ' ' } },
    { annotations: null },
    { creationTimestamp: null },
  ],
  ...[
    { creationTimestamp: 'today' },
    { finalizers: ['a b'] },
    { finalizers: ['a.dev/b'] },
    { ownerReferences: [{ name: 'a' }] },
  ],
];
const MAX_DEPTH = 14;

export class SchemaCaseGenerator {
  #seed: number;

  constructor(seed: number) {
    this.#seed = seed;
  }

  /** @param header The object's apiVersion, kind and metadata. */
  generateObject(schemaNode: SchemaNode, header: JsonObject): JsonObject {
    const path = this.#generatePath(schemaNode);
    const draft = new Draft({ ...(this.#generateValidValue(schemaNode, path) as JsonObject), ...header });
    const randomValue = this.#generateRandom();
    if (randomValue < 0.06)
      draft.set(['metadata'], { ...(header.metadata as JsonObject), ...this.#pickRandom(METADATA) });
    else if (randomValue < 0.9) {
      const targetPath =
        this.#generateRandom() < 0.7 ? path : path.slice(0, 1 + Math.floor(this.#generateRandom() * path.length));
      this.#mutateValue(draft, targetPath, schemaNode.getSchemaAtPath(targetPath));
    }
    return draft.root as JsonObject;
  }

  #mutateValue(draft: Draft, targetPath: readonly Segment[], schemaNode: SchemaNode | undefined): void {
    const value = valueAt(draft.root, ...targetPath);
    const randomValue = this.#generateRandom();
    if (targetPath.length === 0) draft.set(['extra'], this.#pickRandom(EDGE_CASE_VALUES));
    else if (randomValue < 0.3) draft.set(targetPath, this.#pickRandom(EDGE_CASE_VALUES));
    else if (randomValue < 0.38 && typeof targetPath.at(-1) === 'string') draft.delete(targetPath);
    else if (typeof value === 'number') draft.set(targetPath, this.#pickRandom(NUMBERS));
    else if (typeof value === 'string')
      draft.set(
        targetPath,
        this.#pickRandom((randomValue < 0.8 && SAMPLES_BY_FORMAT[schemaNode?.format ?? '']) || SAMPLE_STRINGS),
      );
    else if (Array.isArray(value)) {
      const extraItems = Array.from({ length: this.#pickRandom([1, 1, 3]) }, () =>
        this.#generateValidValue(schemaNode?.items, []),
      );
      draft.set(targetPath, [...(value as unknown[]), ...(randomValue < 0.65 ? (value as unknown[]) : extraItems)]);
    } else if (schemaNode?.isResource && randomValue < 0.8) {
      const key = this.#pickRandom(['metadata', 'metadata', 'kind', 'apiVersion']);
      draft.set(
        [...targetPath, key],
        this.#pickRandom<unknown>(key === 'metadata' ? METADATA : ['', 'a/b/c', 'a b', 1, null]),
      );
    } else if (isObject(value))
      draft.set([...targetPath, this.#pickRandom(['extra', 'Name', 'kind'])], this.#pickRandom(EDGE_CASE_VALUES));
  }

  /** Returns a random path from `root` that usually ends at a leaf. */
  #generatePath(root: SchemaNode): Segment[] {
    const path: Segment[] = [];
    for (
      let schemaNode: SchemaNode | undefined = root;
      schemaNode && path.length < MAX_DEPTH;
      schemaNode = root.getSchemaAtPath(path)
    ) {
      const reservedKeys = path.length === 0 || schemaNode.isResource ? ['apiVersion', 'kind', 'metadata'] : [];
      const keys: Segment[] = Object.keys(schemaNode.properties).filter((key) => !reservedKeys.includes(key));
      if (schemaNode.items) keys.push(0);
      else if (schemaNode.isMap) keys.push('a');
      if (keys.length === 0 || this.#generateRandom() < 0.04) break;
      path.push(
        path.length === 0 && keys.includes('spec') && this.#generateRandom() < 0.75 ? 'spec' : this.#pickRandom(keys),
      );
    }
    return path;
  }

  /** Returns a value with the required fields, the fields on the given path, and occasionally optional fields. */
  #generateValidValue(schemaNode: SchemaNode | undefined, [next, ...rest]: readonly Segment[]): unknown {
    if (!schemaNode) return 'a';
    if (schemaNode.getList('enum').length > 0) return this.#pickRandom(schemaNode.getList('enum'));
    const type =
      schemaNode.types.length > 0
        ? this.#pickRandom(schemaNode.types)
        : schemaNode.name.endsWith('Quantity')
          ? 'quantity'
          : 'object';
    if (type === 'quantity') return '2Gi';
    if (type === 'boolean') return this.#generateRandom() < 0.5;
    if (type === 'string') return this.#generateString(schemaNode);
    if (type === 'array') {
      const length = Math.max(schemaNode.getNumber('minItems') ?? 0, next === undefined ? this.#pickRandom([0, 1]) : 1);
      return Array.from({ length }, (_, index) => this.#generateValidValue(schemaNode.items, index === 0 ? rest : []));
    }
    if (type !== 'object')
      return Math.min(
        Math.max(this.#pickRandom([1, 2, 2]), schemaNode.getNumber('minimum') ?? 0),
        schemaNode.getNumber('maximum') ?? 2 ** 30,
      );
    const propertyKeys = Object.keys(schemaNode.properties);
    const optional =
      next === undefined
        ? []
        : propertyKeys.filter(() => this.#generateRandom() < Math.min(0.3, 0.7 / propertyKeys.length));
    const keys = new Set([
      ...schemaNode.getStringList('required'),
      ...optional,
      ...(next === undefined ? [] : [String(next)]),
    ]);
    if (schemaNode.isMap && keys.size === 0) keys.add('a');
    const fields = [...keys].map((key): [string, unknown] => [
      key,
      this.#generateValidValue(schemaNode.getFieldSchema(key), key === next ? rest : []),
    ]);
    const header = schemaNode.isResource && { apiVersion: 'example.dev/v1', kind: 'Example', metadata: { name: 'a' } };
    return { ...Object.fromEntries(fields), ...header };
  }

  #generateString(schemaNode: SchemaNode): string {
    const sample = SAMPLES_BY_FORMAT[schemaNode.format]?.[0];
    if (sample !== undefined) return sample;
    const pattern = RE2JS.compile(schemaNode.getString('pattern'));
    const matchingStrings = SAMPLE_STRINGS.filter(
      (text) =>
        text.length >= (schemaNode.getNumber('minLength') ?? 1) &&
        text.length <= (schemaNode.getNumber('maxLength') ?? 64) &&
        pattern.test(text),
    );
    return this.#pickRandom(matchingStrings.length > 0 ? matchingStrings.slice(0, 3) : SAMPLE_STRINGS);
  }

  #pickRandom<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.#generateRandom() * choices.length)] as T;
  }

  /** Returns the next number in (0, 1) from the Park-Miller generator. */
  #generateRandom(): number {
    this.#seed = (this.#seed * 48271) % 2147483647;
    return this.#seed / 2147483647;
  }
}
