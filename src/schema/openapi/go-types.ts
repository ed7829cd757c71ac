// A built-in kind, and the metadata of any kind, is decoded into a Go type. Decoding fails on an unknown field or a
// value of the wrong type, and accepts null anywhere. All other validation is Go code, which the schema's `required`
// and `enum` only describe.
import { asWarning, unsupported } from '../../core/finding.ts';
import { isObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { parseQuantity } from '../../core/quantity.ts';
import { isBase64 } from '../../core/text.ts';
import type { ViolationCollector } from './violations.ts';
import { findStringFormat, isDate } from './formats.ts';
import type { SchemaNode } from './schema-node.ts';

const RFC_3339_TIME = /^T(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d+)?(?:Z|[-+]\d\d:\d\d)$/;
/** A quantity with only a unit. Go parses the missing number as zero. */
const UNIT_ONLY_QUANTITY = /^[-+]?\.?(?:[KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/;

export function validateGoValue(
  value: unknown,
  schemaNode: SchemaNode | undefined,
  at: Path,
  violations: ViolationCollector,
): void {
  if (
    value === null ||
    !schemaNode ||
    schemaNode.name.endsWith('.RawExtension') ||
    schemaNode.name.endsWith('.FieldsV1')
  )
    return;
  if (schemaNode.name.endsWith('.Quantity')) {
    validateQuantity(value, schemaNode, at, violations);
    return;
  }
  // Go also accepts bytes as a list of numbers.
  if (schemaNode.format === 'byte' && Array.isArray(value) && value.every(isByte)) return;
  if (!schemaNode.matchesType(value))
    violations.addKeywordViolation('type', { type: schemaNode.types }, value, at, schemaNode);
  else if (typeof value === 'string') validateString(value, schemaNode, at, violations);
  else if (typeof value === 'number') validateIntegerSize(value, schemaNode, at, violations);
  else if (Array.isArray(value))
    value.forEach((item, index) => validateGoValue(item, schemaNode.items, at.child(index), violations));
  else if (isObject(value)) {
    for (const key in value) {
      const field = schemaNode.getFieldSchema(key);
      if (field) validateGoValue(value[key], field, at.child(key), violations);
      else if (isStruct(schemaNode)) violations.addUnknownField(key, at, schemaNode);
    }
  }
}

/**
 * Returns whether `schemaNode` describes a Go struct. An object with no properties may be a type with a custom decoder.
 */
function isStruct(schemaNode: SchemaNode): boolean {
  return schemaNode.raw.properties !== undefined && !schemaNode.preservesUnknownFields && !schemaNode.isMap;
}

function isByte(value: unknown): boolean {
  return value === null || (Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 255);
}

function validateIntegerSize(value: number, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  const bits = schemaNode.format === 'int32' || schemaNode.name.endsWith('.IntOrString') ? 32 : 64;
  if (schemaNode.types.includes('integer') && !fitsSignedInteger(bits, value))
    violations.addInvalidValue('format', value, at, schemaNode, formatIntegerSizeRemediation(bits));
}

/**
 * Returns whether `value` fits a signed integer of `bits` bits. 2^63 also fits, since it equals 2^63 - 1 as a double.
 */
export function fitsSignedInteger(bits: number, value: number): boolean {
  return value >= -(2 ** (bits - 1)) && value <= 2 ** (bits - 1) - 1;
}

export function formatIntegerSizeRemediation(bits: number): string {
  return `use a whole number that fits in ${bits} bits`;
}

function validateQuantity(value: unknown, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  if (typeof value === 'number') return;
  if (typeof value !== 'string')
    violations.addKeywordViolation('type', { type: ['number', 'string'] }, value, at, schemaNode);
  else if (value.trim() === '' || (parseQuantity(value) === undefined && !UNIT_ONLY_QUANTITY.test(value.trim())))
    violations.addInvalidValue('format', value, at, schemaNode, 'use a quantity, such as "500m" or "2Gi"');
}

function validateString(text: string, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  const isMalformed =
    schemaNode.format === 'byte'
      ? !isBase64(text.replace(/[\r\n]/g, ''))
      : /\.(?:Micro)?Time$/.test(schemaNode.name) && !(isDate(text.slice(0, 10)) && RFC_3339_TIME.test(text.slice(10)));
  if (isMalformed)
    violations.addInvalidValue('format', text, at, schemaNode, findStringFormat(schemaNode.format)?.remediation ?? '');
  const values = schemaNode.getStringList('enum');
  if (text !== '' && values.length > 0 && !values.includes(text))
    violations.warnings.push(() => ({ ...asWarning(unsupported(at, text, values.filter(Boolean))), code: 'enum' }));
}
