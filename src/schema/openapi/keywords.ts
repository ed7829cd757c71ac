// Validates a decoded custom resource by its schema's keywords, as kube-openapi and the API server's list types do.
import { matchesGoPattern } from '../../core/go-pattern.ts';
import { asWarning, duplicate, invalid, restingOn } from '../../core/finding.ts';
import { isObject, jsonEqual, getListAt, valueAt, type JsonObject } from '../../core/json.ts';
import type { Path } from '../../core/path.ts';
import { formatList, truncateText } from '../../core/text.ts';
import { getSortedEntries } from './documents.ts';
import { ViolationCollector } from './violations.ts';
import { findStringFormat } from './formats.ts';
import { formatIntegerSizeRemediation, fitsSignedInteger } from './go-types.ts';
import { validateEmbeddedResource } from './metadata.ts';
import type { SchemaNode } from './schema-node.ts';

const MAX_DISPLAYED_PATTERN_LENGTH = 200;

export function validateValue(
  value: unknown,
  schemaNode: SchemaNode | undefined,
  at: Path,
  violations: ViolationCollector,
): void {
  if (!schemaNode) return;
  if (!matchesSchemaType(value, schemaNode)) {
    violations.addKeywordViolation('type', { type: schemaNode.types }, value, at, schemaNode);
    return;
  }
  const values = schemaNode.getList('enum');
  // Null never matches an enum, even one that lists it.
  if (values.length > 0 && (value === null || !values.some((allowedValue) => jsonEqual(allowedValue, value)))) {
    violations.addKeywordViolation(
      'enum',
      { allowedValues: values.filter((allowedValue) => allowedValue !== null) },
      value,
      at,
      schemaNode,
    );
    return;
  }
  if (value === null) return;
  const previousCount = violations.errors.length;
  if (typeof value === 'string') validateString(value, schemaNode, at, violations);
  else if (typeof value === 'number') validateNumber(value, schemaNode, at, violations);
  else if (Array.isArray(value)) validateList(value, schemaNode, at, violations);
  else if (isObject(value)) validateObject(value, schemaNode, at, violations);
  // An `anyOf` or `oneOf` often repeats its sibling keywords, so it is validated only if those pass.
  if (violations.errors.length === previousCount) validateCombinators(value, schemaNode, at, violations);
}

export function matchesSchemaType(value: unknown, schemaNode: SchemaNode): boolean {
  if (value === null) return schemaNode.nullable || schemaNode.types.length === 0;
  // kube-openapi accepts a list for a string that has a format.
  return (
    schemaNode.matchesType(value) ||
    (Array.isArray(value) && schemaNode.raw.type === 'string' && !!findStringFormat(schemaNode.format))
  );
}

/**
 * Validates the `min` and `max` keywords that end in `keywordSuffix`. Returns whether the size is within those bounds.
 */
function validateSize(
  keywordSuffix: string,
  getSize: () => number,
  value: unknown,
  schemaNode: SchemaNode,
  at: Path,
  violations: ViolationCollector,
): boolean {
  const [min, max] = [schemaNode.getNumber(`min${keywordSuffix}`), schemaNode.getNumber(`max${keywordSuffix}`)];
  if (min !== undefined && getSize() < min)
    violations.addKeywordViolation(`min${keywordSuffix}`, { limit: min }, value, at, schemaNode);
  else if (max !== undefined && getSize() > max)
    violations.addKeywordViolation(`max${keywordSuffix}`, { limit: max }, value, at, schemaNode);
  else return true;
  return false;
}

function validateString(text: string, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  if (!validateSize('Length', () => Array.from(text).length, text, schemaNode, at, violations)) return;
  const source = schemaNode.getString('pattern');
  const matches = source === '' || matchesGoPattern(source, text, violations.budget);
  if (matches === undefined) violations.markSkipped('a pattern');
  else if (!matches) {
    violations.addKeywordViolation(
      'pattern',
      { pattern: truncateText(source, MAX_DISPLAYED_PATTERN_LENGTH) },
      text,
      at,
      schemaNode,
    );
    return;
  }
  const format = findStringFormat(schemaNode.format);
  if (!format) return;
  const isWellFormed = format.test(text);
  if (isWellFormed === undefined) violations.markSkipped(`the format ${schemaNode.format}`);
  else if (!isWellFormed) violations.addInvalidValue('format', text, at, schemaNode, format.remediation);
}

function validateNumber(value: number, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  // kube-openapi truncates the bound when it compares an integer.
  const truncateBound = (limit: number): number => (Number.isInteger(value) ? Math.trunc(limit) : limit);
  const [min, max] = [
    truncateBound(schemaNode.getNumber('minimum') ?? -Infinity),
    truncateBound(schemaNode.getNumber('maximum') ?? Infinity),
  ];
  const factor = schemaNode.getNumber('multipleOf') ?? 0;
  const [isMinExclusive, isMaxExclusive] = [
    schemaNode.raw.exclusiveMinimum === true,
    schemaNode.raw.exclusiveMaximum === true,
  ];
  if (value < min || (isMinExclusive && value === min))
    violations.addKeywordViolation(
      'minimum',
      { comparison: isMinExclusive ? '>' : '>=', limit: min },
      value,
      at,
      schemaNode,
    );
  else if (value > max || (isMaxExclusive && value === max))
    violations.addKeywordViolation(
      'maximum',
      { comparison: isMaxExclusive ? '<' : '<=', limit: max },
      value,
      at,
      schemaNode,
    );
  else if (factor > 0 && Number.isInteger(value) && !(Number.isInteger(factor) && Number.isSafeInteger(value)))
    violations.markSkipped('multipleOf');
  else if (factor > 0 && !isApproximatelyInteger(value / factor))
    violations.addInvalidValue('multipleOf', value, at, schemaNode, `use a multiple of ${factor}`);
  else if (schemaNode.types.includes('integer') && !fitsSignedInteger(64, value))
    violations.addInvalidValue('format', value, at, schemaNode, formatIntegerSizeRemediation(64));
  // Only newer API servers reject an int32 overflow.
  else if (schemaNode.format === 'int32' && !fitsSignedInteger(32, value))
    violations.warnings.push(() =>
      asWarning({ ...invalid(at, value, formatIntegerSizeRemediation(32)), code: 'format' }),
    );
}

function isApproximatelyInteger(value: number): boolean {
  return Math.abs(value - Math.round(value)) <= Math.min(Math.abs(value) * 1e-9, 1e-6);
}

function validateList(
  list: readonly unknown[],
  schemaNode: SchemaNode,
  at: Path,
  violations: ViolationCollector,
): void {
  validateSize('Items', () => list.length, list, schemaNode, at, violations);
  const { items } = schemaNode;
  list.forEach((item, index) => validateValue(item, items, at.child(index), violations));
  const type = schemaNode.getString('x-kubernetes-list-type');
  if (list.length < 2 || (type !== 'set' && type !== 'map')) return;
  const keys = schemaNode.getStringList('x-kubernetes-list-map-keys');
  const firstIndexes = new Map<string, number>();
  list.forEach((item, index) => {
    if (type === 'map' && item !== null && !isObject(item)) return;
    const identity = getListItemKey(item, schemaNode);
    const firstIndex = firstIndexes.get(identity);
    if (firstIndex === undefined) firstIndexes.set(identity, index);
    else if (type === 'set')
      violations.add(() =>
        restingOn(duplicate(at.child(index), item, 'list each value once'), at.child(firstIndex), at.child(index)),
      );
    else {
      const [key = ''] = keys;
      const keyPaths = [firstIndex, index].flatMap((itemIndex) => keys.map((name) => at.child(itemIndex, name)));
      const remediation = `give each item its own ${formatList(keys, 'or')}`;
      violations.add(() =>
        restingOn(duplicate(at.child(index, key), valueAt(item, key) ?? null, remediation), ...keyPaths),
      );
    }
  });
}

/** Returns the key that identifies `item` in a list of type `set` or `map`. */
export function getListItemKey(item: unknown, list: SchemaNode): string {
  const keys = list.getStringList('x-kubernetes-list-map-keys');
  const identity = keys.length === 0 ? item : Object.fromEntries(keys.map((key) => [key, valueAt(item, key)]));
  return JSON.stringify(identity, (_, value: unknown) =>
    isObject(value) ? Object.fromEntries(getSortedEntries(value)) : value,
  );
}

function validateObject(object: JsonObject, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  validateSize('Properties', () => Object.keys(object).length, object, schemaNode, at, violations);
  for (const key of schemaNode.getStringList('required')) {
    const isValidatedSeparately = schemaNode.isResource && (key === 'apiVersion' || key === 'kind');
    if (!Object.hasOwn(object, key) && !isValidatedSeparately)
      violations.addKeywordViolation('required', { missingProperty: key }, object, at, schemaNode);
  }
  for (const key in object) validateValue(object[key], schemaNode.getFieldSchema(key), at.child(key), violations);
  if (schemaNode.isResource) validateEmbeddedResource(object, at, violations);
}

function validateCombinators(value: unknown, schemaNode: SchemaNode, at: Path, violations: ViolationCollector): void {
  for (const schema of schemaNode.getList('allOf'))
    validateValue(value, schemaNode.getSubschema(schema), at, violations);
  for (const keyword of ['anyOf', 'oneOf', 'not'] as const) {
    if (schemaNode.raw[keyword] === undefined) continue;
    const subschemas = keyword === 'not' ? [schemaNode.raw.not].filter(isObject) : schemaNode.getList(keyword);
    const branchResults = subschemas.map((schema) => {
      const branchViolations = new ViolationCollector(violations.budget);
      validateValue(value, schemaNode.getSubschema(schema), at, branchViolations);
      return branchViolations;
    });
    const passed = branchResults.filter(({ errors }) => errors.length === 0);
    const skippedPart = passed.find(({ skipped }) => skipped !== undefined)?.skipped;
    const isSatisfied = { anyOf: passed.length > 0, oneOf: passed.length === 1, not: passed.length === 0 }[keyword];
    if (skippedPart !== undefined) violations.markSkipped(skippedPart);
    else if (!isSatisfied && subschemas.length > 0)
      violations.addInvalidValue(keyword, value, at, schemaNode, formatCombinatorRemediation(keyword, subschemas));
  }
}

/**
 * Returns the remediation for a failed `keyword`. It names the fields if each subschema has only `required`, as most
 * do.
 */
function formatCombinatorRemediation(keyword: 'anyOf' | 'oneOf' | 'not', subschemas: readonly unknown[]): string {
  const fields = subschemas.map((subschema) =>
    Object.keys(subschema ?? {}).length === 1 ? getListAt(subschema, 'required').join(' with ') : '',
  );
  if (fields.includes('')) {
    const count = { anyOf: 'at least one', oneOf: 'exactly one', not: 'none' }[keyword];
    return `it must have ${count} of the forms under "${keyword}" in its schema`;
  }
  return `${{ anyOf: 'set at least one of', oneOf: 'set exactly one of', not: 'do not set' }[keyword]} ${formatList(fields, 'or')}`;
}
