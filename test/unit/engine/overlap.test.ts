import { expect, test } from 'vitest';
import { UNKNOWN_FIELD } from '../../../src/core/finding.ts';
import { Path } from '../../../src/core/path.ts';
import { CEL_CODE_PREFIX, SCHEMA_RULE } from '../../../src/core/schemas.ts';
import { mergeOverlappingFindings } from '../../../src/engine/overlap.ts';

const createFindingFactory =
  (rule: string) =>
  (severity: string, at = 'spec.a', overrides = {}): any => ({
    rule,
    severity,
    reason: 'FieldValueInvalid',
    at: Path.of(...at.split('.')),
    ...overrides,
  });
const [createSpecificFinding, createSchemaFinding, createMetadataFinding] = [
  createFindingFactory('acme/own'),
  createFindingFactory(SCHEMA_RULE),
  createFindingFactory('fleetgate/metadata'),
];
const [CEL, REQUIRED, UNKNOWN] = [
  { code: `${CEL_CODE_PREFIX}1` },
  { reason: 'FieldValueRequired' },
  { code: UNKNOWN_FIELD },
];

test.each([
  ['two denials of one field', createSpecificFinding('deny'), createSchemaFinding('deny', 'spec.a', REQUIRED), 'first'],
  ['denials of two fields', createSpecificFinding('deny'), createSchemaFinding('deny', 'spec.b'), 'both'],
  ['a denial of the parent', createSpecificFinding('deny'), createSchemaFinding('deny', 'spec'), 'both'],
  ['a CEL rule above a denied field', createSpecificFinding('deny'), createSchemaFinding('deny', 'spec', CEL), 'first'],
  ['a CEL rule beside one', createSpecificFinding('deny'), createSchemaFinding('deny', 'spec.b', CEL), 'both'],
  ['a CEL rule above a warning', createSpecificFinding('warn'), createSchemaFinding('deny', 'spec', CEL), 'both'],
  ['two warnings of one violation', createSpecificFinding('warn'), createSchemaFinding('warn'), 'first'],
  [
    'warnings of two violations',
    createSpecificFinding('warn'),
    createSchemaFinding('warn', 'spec.a', REQUIRED),
    'both',
  ],
  ['a warning that the schema denies', createSpecificFinding('warn'), createSchemaFinding('deny'), 'second'],
  [
    'an unknown field, whatever its reason',
    createSpecificFinding('warn', 'spec.a', UNKNOWN),
    createSchemaFinding('deny', 'spec.a', { ...UNKNOWN, ...REQUIRED }),
    'second',
  ],
  ["another rule's warning", createSpecificFinding('warn'), createMetadataFinding('warn'), 'both'],
])('merges %s', (_, first, second, expected) => {
  expect(mergeOverlappingFindings([first], [second], { appliesUserSchemas: second.rule === SCHEMA_RULE })).toEqual(
    { first: [first], second: [second], both: [first, second] }[expected],
  );
});
