import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Finding } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import type { JsonSchema, Schema } from '../../../src/schema/json-schema.ts';
import { decodeWithSchema } from '../../../src/schema/read.ts';
import { MAX_SCHEMA_ERRORS } from '../../../src/schema/ajv.ts';

const createClosedSchema = (properties: Record<string, JsonSchema>, required: string[] = []): JsonSchema => ({
  type: 'object',
  additionalProperties: false,
  required,
  properties,
});
const string = { type: 'string' };
const schema: Schema<any> = createClosedSchema({
  vmSize: string,
  count: { type: 'integer', minimum: 1 },
  share: { type: ['string', 'integer'] },
  labels: { type: 'object', additionalProperties: string },
  osDisk: createClosedSchema({ osType: { type: 'string', enum: ['Linux', 'Windows'] }, sizeGB: { type: 'integer' } }),
  dataDisks: { type: 'array', items: createClosedSchema({ nameSuffix: string }, ['nameSuffix']) },
});

const formatFindings = (findings: readonly Finding[] = []) =>
  findings.map(({ severity, at, message }) => `${severity} ${at}: ${message}`);

function readInput(input: unknown, lenient = false, inputSchema = schema) {
  const { value, at, violations, getUnknownKeyWarnings } = decodeWithSchema(inputSchema, input, Path.of('spec'), {
    lenient,
  });
  return { value, at, violations: formatFindings(violations), unknown: formatFindings(getUnknownKeyWarnings?.()) };
}

test('returns a valid value without copying it', () => {
  const input = { vmSize: 'large', dataDisks: [{ nameSuffix: 'a' }] };
  expect(readInput(input).value).toBe(input);
});

test('treats null as absent in an object, and as a zero value in a list', () => {
  expect(readInput({ vmSize: null, labels: { a: null }, dataDisks: [null, { nameSuffix: null }] })).toMatchObject({
    value: { labels: {}, dataDisks: [{}, {}] },
    violations: [0, 1].map((index) => `deny spec.dataDisks[${index}].nameSuffix: Required value: set nameSuffix`),
  });
});

test('reports a mistyped value once, without quoting it, and omits it from the result', () => {
  const { value, violations } = readInput({
    vmSize: 2,
    osDisk: { osType: [] },
    dataDisks: ['hunter2', { nameSuffix: 'a' }],
  });
  expect(value).toEqual({ osDisk: {}, dataDisks: [{}, { nameSuffix: 'a' }] });
  expect(violations).toEqual([
    'deny spec.vmSize: Invalid value: 2: it must be a string; put it in quotes',
    'deny spec.osDisk.osType: Invalid value: a list: it must be a string',
    'deny spec.dataDisks[0]: Invalid value: a string: it must be an object',
  ]);
});

test('warns about an unknown key, and suggests the closest known key', () => {
  expect(readInput({ vmsize: 'a', color: 'red' })).toMatchObject({
    violations: [],
    unknown: [
      'warn spec.vmsize: unknown field, which has no effect (did you mean "vmSize"?)',
      'warn spec.color: unknown field, which has no effect; remove it',
    ],
  });
});

describe('lenient decoding', () => {
  test('coerces a number or a boolean only if the sole expected type is string', () => {
    const { value, violations } = readInput({ vmSize: 2, labels: { fast: true }, count: '3', share: 0.5 }, true);
    expect(value).toEqual({ vmSize: '2', labels: { fast: 'true' } });
    expect(violations.map((line) => line.split(':')[0])).toEqual(['deny spec.count', 'deny spec.share']);
  });

  test('keys match in any case, and paths keep the case that the user wrote', () => {
    const { value, at, violations, unknown } = readInput(
      { OSDISK: { ostype: 'linux' }, datadisks: [{ NameSuffix: 7 }] },
      true,
    );
    expect(value).toEqual({ osDisk: { osType: 'linux' }, dataDisks: [{ nameSuffix: '7' }] });
    expect(violations).toEqual([
      'deny spec.OSDISK.ostype: Unsupported value: "linux": use "Linux" or "Windows" (did you mean "Linux"?)',
    ]);
    expect(unknown).toEqual([]);
    expect(String(at.child('dataDisks', 0, 'nameSuffix'))).toBe('spec.datadisks[0].NameSuffix');
  });

  test('the keys of a map keep their case', () => {
    expect(readInput({ labels: { Team: 1, team: 2 } }, true).value).toEqual({ labels: { Team: '1', team: '2' } });
  });

  test.each([
    [{ vmsize: 'later', vmSize: 'earlier' }, { vmSize: 'later' }, 'vmSize', 'vmsize'],
    [{ vmSize: 'later', VMSize: 'earlier' }, { vmSize: 'later' }, 'VMSize', 'vmSize'],
    [{ vmsize: null, vmSize: 'kept' }, { vmSize: 'kept' }, 'vmSize', 'vmsize'],
    [
      { osdisk: { sizeGB: 1 }, osDisk: { osType: 'Linux' } },
      { osDisk: { osType: 'Linux', sizeGB: 1 } },
      'osDisk',
      'osdisk',
    ],
  ])('of two case variants of a key in %j, the one that sorts last wins', (input, expected, earlier, later) => {
    const { value, unknown } = readInput(input, true);
    expect(value).toEqual(expected);
    expect(unknown).toEqual([
      `warn spec.${earlier}: is the same field as "${later}", which overrides it; keep only one`,
    ]);
  });

  test('treats __proto__ as an ordinary key', () => {
    const { value, unknown } = readInput(
      JSON.parse('{"__proto__": {"vmSize": "x"}, "COUNT": 1, "labels": {"__proto__": 1}}'),
      true,
    );
    expect(value.vmSize).toBeUndefined();
    expect(Object.entries(value.labels)).toEqual([['__proto__', '1']]);
    expect(unknown).toHaveLength(1);
  });
});

test.each([
  [{ minLength: 3 }, '', 'deny spec: Required value: it must not be empty'],
  [{ maxLength: 1 }, 'ab', 'deny spec: Too long: use at most 1 character'],
  [{ type: 'string', 'x-maxBytes': 3 }, 'éé', 'deny spec: Too long: use at most 3 bytes'],
  [{ maximum: 7 }, 8, 'deny spec: Invalid value: 8: use at most 7'],
  [{ pattern: '^h-', 'x-remediation': 'start with "h-"' }, 'x', 'deny spec: Invalid value: "x": start with "h-"'],
  [{ uniqueItems: true }, ['a', 'a'], 'deny spec[1]: Duplicate value: "a": list each value once'],
  [{ oneOf: [{ const: 1 }, { const: 2 }] }, 3, 'deny spec: Invalid value: 3: it has none of the accepted forms'],
  [
    { if: { required: ['a'] }, then: { required: ['b'], 'x-remediation': 'a needs b' } },
    { a: 1 },
    'deny spec.b: Required value: a needs b',
  ],
  [{ type: 'integer', minimum: 1, 'x-severity': 'warn' }, 0, 'warn spec: Invalid value: 0: use at least 1'],
  [
    { type: 'integer', minimum: 1, 'x-severity': 'warn' },
    [],
    'deny spec: Invalid value: a list: it must be a whole number',
  ],
  [{ allOf: [{ minimum: 5, 'x-severity': 'warn' }, { minimum: 1 }] }, 0, 'deny spec: Invalid value: 0: use at least 1'],
])('%j reports %j with one fleetgate message', (inputSchema, input, line) => {
  expect(readInput(input, false, inputSchema).violations).toEqual([line]);
});

test('stops after MAX_SCHEMA_ERRORS violations, and does not count nulls', () => {
  const createExcessEntries = (item: unknown) =>
    Array.from({ length: MAX_SCHEMA_ERRORS + 1 }, (_, index) => [`key${index}`, item]);
  const truncated = readInput({ labels: Object.fromEntries(createExcessEntries([])) });
  expect(truncated.value).toEqual({});
  expect(truncated.violations[0]).toMatch(/^deny spec: Too many: violations past the limit of 10,000/);
  expect(readInput({ labels: Object.fromEntries(createExcessEntries(null)) })).toMatchObject({
    value: { labels: {} },
    violations: [],
  });
});

test('reports the limit when it is reached within a condition', () => {
  const item = { type: 'object', required: ['size'], if: { required: ['type'] }, then: { required: ['iops'] } };
  const items = Array(MAX_SCHEMA_ERRORS + 1).fill({});
  const { violations } = readInput(items, false, { type: 'array', items: item });
  expect(violations[0]).toContain('past the limit of 10,000');
  expect(violations.length).toBeGreaterThan(MAX_SCHEMA_ERRORS - 2);
});

test('never mutates the input, and returns a value with no type violations', async () => {
  const key = fc.constantFrom(
    'vmSize',
    'VMSIZE',
    'count',
    'labels',
    'osDisk',
    'osdisk',
    'osType',
    'dataDisks',
    'nameSuffix',
  );
  const inputs = fc.anything({ key, values: [fc.constantFrom(null, '', 'Linux', 0, 1.5, true)], maxDepth: 3 });
  const property = fc.property(inputs, fc.boolean(), (input, lenient) => {
    const before = structuredClone(input);
    const { value } = readInput(input, lenient);
    expect(input).toEqual(before);
    const reread = decodeWithSchema(schema, value, Path.root);
    expect(reread.value).toBe(value);
    expect(reread.violations?.filter(({ reason }) => reason === 'FieldValueTypeInvalid') ?? []).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
