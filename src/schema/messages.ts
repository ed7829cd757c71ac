import type { DefinedError, ErrorObject } from 'ajv';
import {
  duplicate,
  forbidden,
  invalid,
  required,
  tooLong,
  tooMany,
  UNKNOWN_FIELD,
  unsupported,
  warning,
  redactFindingValue,
  createWrongTypeFinding,
  type Finding,
} from '../core/finding.ts';
import { valueAt, type Segment } from '../core/json.ts';
import type { Path } from '../core/path.ts';
import { didYouMean, formatList, formatCount, quote } from '../core/text.ts';
import { getConditionFields } from './conditions.ts';
import type { JsonSchema } from './json-schema.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'a string',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
};
const BOUNDS = { '>=': 'at least', '>': 'more than', '<=': 'at most', '<': 'less than' };
const COMBINATOR_BRANCH_PATH = /\/(?:anyOf|oneOf)\/\d+\/|\/(?:contains|propertyNames)\//;

/** Returns whether an error is redundant, because an accompanying error describes the same violation better. */
export function isRedundantError({ keyword, schemaPath }: ErrorObject): boolean {
  return keyword === 'if' || COMBINATOR_BRANCH_PATH.test(schemaPath);
}

export interface UnknownKeyOptions {
  /** List the known keys instead of suggesting removal. */
  readonly listsKnownKeys?: boolean | undefined;
  /** Replaces the description, and the remediation that applies when the key is neither misspelled nor misplaced. */
  readonly message?: string | undefined;
  /** From `MisplacedFields.getRemediation`. */
  readonly moveRemediation?: string | undefined;
}

/** Returns the suffix for an unknown `key` that is misspelled, misplaced or both. Otherwise returns ''. */
export function formatKeySuggestion(
  key: string,
  knownKeys: readonly string[],
  moveRemediation: string | undefined,
): string {
  const spelling = didYouMean(key, knownKeys);
  return moveRemediation === undefined ? spelling : `${spelling}; ${spelling ? 'otherwise ' : ''}${moveRemediation}`;
}

/** @param at The path of the unknown key. */
export function createUnknownKeyFinding(
  at: Path,
  parent: JsonSchema | undefined,
  { listsKnownKeys, message, moveRemediation }: UnknownKeyOptions,
): Finding {
  const knownKeys = Object.keys(parent?.properties ?? {});
  const suggestion = formatKeySuggestion(String(at.segments.at(-1)), knownKeys, moveRemediation);
  const defaultMessage = listsKnownKeys
    ? `unknown key${suggestion || `; use ${formatList(knownKeys, 'or')}`}`
    : `unknown field, which has no effect${suggestion || '; remove it'}`;
  return { ...warning(at, message === undefined ? defaultMessage : message + suggestion), code: UNKNOWN_FIELD };
}

/**
 * Converts the Ajv `error` to a finding. `segments` is the path of the invalid value, relative to `root` and `base`.
 */
export function toSchemaFinding(
  error: ErrorObject,
  root: JsonSchema,
  base: Path,
  segments: Segment[],
  customRemediation?: string,
): Finding {
  const unredacted = createKeywordFinding(error, root, base, segments, customRemediation);
  const field = getSchemaAtPath(root, segments);
  const finding = field?.['x-confidential']
    ? redactFindingValue(unredacted, field['x-remediation'] ?? 'it is not valid')
    : unredacted;
  const code = error.keyword === 'additionalProperties' ? UNKNOWN_FIELD : error.keyword;
  return {
    ...finding,
    code,
    dependsOn: getConditionFields(error, root, segments)?.map((field) => base.child(...field)),
  };
}

function createKeywordFinding(
  ajvError: ErrorObject,
  root: JsonSchema,
  base: Path,
  segments: Segment[],
  customRemediation: string | undefined,
): Finding {
  const error = ajvError as DefinedError;
  const { data } = error;
  const at = base.child(...segments);
  // Inside `then`, the remediation may be a sibling of the failed keyword, or on the field's own schema.
  const parentSchema = error.parentSchema as JsonSchema;
  const remediation =
    customRemediation ?? parentSchema['x-remediation'] ?? getSchemaAtPath(root, segments)?.['x-remediation'];

  if (ajvError.keyword === 'x-maxBytes')
    return tooLong(at, remediation ?? `use at most ${formatCount(ajvError.schema as number, 'byte')}`);
  switch (error.keyword) {
    case 'type':
      return createTypeFinding(at, data, [error.params.type].flat(), customRemediation);
    case 'required':
    case 'dependencies': {
      const key = error.params.missingProperty;
      const field = getSchemaAtPath(root, [...segments, key]);
      const conditional =
        parentSchema.properties?.[key]?.['x-remediation'] ??
        (parentSchema.type ? undefined : parentSchema['x-remediation']);
      return required(
        at.child(key),
        customRemediation ?? conditional ?? field?.['x-remediation'] ?? formatSetRemediation(key, field?.enum),
      );
    }
    case 'enum':
    case 'const': {
      const values: unknown[] = error.keyword === 'enum' ? error.params.allowedValues : [error.params.allowedValue];
      if (data === '') return required(at, remediation ?? formatSetRemediation('it', values));
      return unsupported(at, data, omitEmptyStrings(values), remediation);
    }
    case 'minLength':
      if (data === '') return required(at, remediation ?? 'it must not be empty');
      return invalid(at, data, remediation ?? `use at least ${formatCount(error.params.limit, 'character')}`);
    case 'maxLength':
      return tooLong(at, remediation ?? `use at most ${formatCount(error.params.limit, 'character')}`);
    case 'minItems':
    case 'minProperties':
      return required(at, remediation ?? `give at least ${formatCount(error.params.limit, 'item')}`);
    case 'maxItems':
    case 'maxProperties':
      return tooMany(at, remediation ?? `give at most ${formatCount(error.params.limit, 'item')}`);
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return invalid(at, data, remediation ?? `use ${BOUNDS[error.params.comparison]} ${error.params.limit}`);
    case 'pattern':
      if (data === '') return required(at, remediation ?? 'it must not be empty');
      return invalid(at, data, remediation ?? `it must match ${error.params.pattern}`);
    case 'uniqueItems': {
      const duplicateIndex = Math.max(error.params.i, error.params.j);
      return duplicate(at.child(duplicateIndex), valueAt(data, duplicateIndex), remediation ?? 'list each value once');
    }
    case 'additionalProperties':
      return forbidden(at.child(error.params.additionalProperty), remediation ?? 'remove this field');
    case 'not':
    case 'false schema':
      return forbidden(at, remediation ?? 'remove this field');
    default:
      return invalid(at, data, remediation ?? 'it has none of the accepted forms');
  }
}

function createTypeFinding(at: Path, data: unknown, types: string[], remediation?: string): Finding {
  const expectedTypes = formatList(
    types.map((type) => TYPE_NAMES[type] ?? type),
    'or',
  );
  const isScalar = typeof data === 'number' || typeof data === 'boolean';
  const hint = isScalar && types.includes('string') ? '; put it in quotes' : '';
  return createWrongTypeFinding(
    at,
    typeof data === 'string' ? 'a string' : quote(data),
    remediation ?? `it must be ${expectedTypes}${hint}`,
  );
}

function omitEmptyStrings(values: readonly unknown[]): unknown[] {
  return values.filter((value) => value !== '');
}

function formatSetRemediation(name: string, values: readonly unknown[] | undefined): string {
  return values ? `set ${name} to ${formatList(omitEmptyStrings(values).map(quote), 'or')}` : `set ${name}`;
}

export function getSchemaAtPath(root: JsonSchema, segments: readonly Segment[]): JsonSchema | undefined {
  return segments.reduce<JsonSchema | undefined>((schema, segment) => {
    if (typeof segment === 'number') return schema?.items;
    const valueSchema = typeof schema?.additionalProperties === 'object' ? schema.additionalProperties : undefined;
    return (valueAt(schema?.properties, segment) as JsonSchema | undefined) ?? valueSchema;
  }, root);
}
