import type { ErrorObject } from 'ajv';
import { asWarning, createTooManyViolationsFinding, warning, type Finding } from '../core/finding.ts';
import { Draft, type Segment } from '../core/json.ts';
import { Path, type Spellings } from '../core/path.ts';
import type { Located } from '../core/rule.ts';
import { quote } from '../core/text.ts';
import { MAX_SCHEMA_ERRORS, MAX_UNKNOWN_KEYS } from './ajv.ts';
import { Decoder, getZeroValue } from './decode.ts';
import type { JsonSchema, Schema } from './json-schema.ts';
import { createUnknownKeyFinding, isRedundantError, toSchemaFinding } from './messages.ts';
import { JSON_SCHEMA_ACCESSOR, MisplacedFields } from './misplaced-fields.ts';
import { isSchemaValid, getSchemaErrors, getErrorSegments, VALID } from './validator.ts';

export interface ReadOptions {
  /** Decode as Go's YAML library does: keys are case-insensitive, and a number or boolean is accepted as a string. */
  readonly lenient?: boolean;
  /**
   * List the known keys instead of suggesting removal of an unknown key, which could change the meaning of the rest.
   */
  readonly listsKnownKeys?: boolean;
}

export interface ReadResult<T> extends Located<T> {
  /** Present if some key differs in case from its schema property. `at` already applies them. */
  readonly spellings?: Spellings;
}

interface LocatedError {
  readonly error: ErrorObject;
  readonly segments: Segment[];
}

/**
 * Decodes and validates `input` against `schema`. Null counts as absent. A value of the wrong type is reported and
 * omitted, so that rules can rely on the types of the remaining values and still validate them.
 */
export function decodeWithSchema<T>(schema: Schema<T>, input: unknown, at: Path, options?: ReadOptions): ReadResult<T> {
  if (isSchemaValid(schema, input)) return { value: input as T, at };

  const decoder = new Decoder(options?.lenient ?? false);
  const value = decoder.decode(schema, input);
  const { errors, isTruncated } =
    value !== input && isSchemaValid(schema, value) ? VALID : getSchemaErrors(schema, value);
  const { spellings, collisions } = decoder;
  const base = spellings ? at.withSpellings(spellings) : at;
  if (errors.length === 0 && collisions.length === 0) return { value: value as T, at: base, spellings };

  const locatedErrors = errors
    .filter((error) => !isRedundantError(error))
    .map((error) => ({ error, segments: getErrorSegments(error, value) }));
  const misplaced = new MisplacedFields(JSON_SCHEMA_ACCESSOR, schema, value, base);
  const getUnknownKeyFindings = (message?: string): Finding[] => [
    ...locatedErrors.filter(isUnknownKey).map(({ error, segments }) => {
      const field = [...segments, error.params.additionalProperty as string];
      return createUnknownKeyFinding(base.child(...field), error.parentSchema, {
        listsKnownKeys: options?.listsKnownKeys,
        message,
        moveRemediation: misplaced.getRemediation(field),
      });
    }),
    ...(errors.length >= MAX_UNKNOWN_KEYS && !isTruncated
      ? [asWarning(createTooManyViolationsFinding(at, MAX_UNKNOWN_KEYS))]
      : []),
    ...collisions.map(({ parent, earlier, later }) =>
      warning(
        Path.of(...base.child(...parent).segments, earlier),
        `is the same field as ${quote(later)}, which overrides it; keep only one`,
      ),
    ),
  ];
  const violations = collectViolations(locatedErrors, schema, base);
  if (!isTruncated) {
    return {
      value: omitMistypedValues(value, locatedErrors) as T,
      at: base,
      spellings,
      violations,
      getUnknownKeyWarnings: getUnknownKeyFindings,
    };
  }
  return {
    value: getZeroValue(schema.type) as T,
    at: base,
    violations: [createTooManyViolationsFinding(at, MAX_SCHEMA_ERRORS), ...violations],
    getUnknownKeyWarnings: getUnknownKeyFindings,
  };
}

function isUnknownKey({ error }: LocatedError): boolean {
  return error.keyword === 'additionalProperties';
}

function isTypeError({ error }: LocatedError): boolean {
  return error.keyword === 'type';
}

/** Returns the most severe violation for each path: "abc is too short" adds nothing to "it must be a number". */
function collectViolations(locatedErrors: readonly LocatedError[], schema: JsonSchema, base: Path): Finding[] {
  const typeErrorPaths = new Set(locatedErrors.filter(isTypeError).map(({ error }) => error.instancePath));
  const violations = new Map<string, Finding>();
  for (const locatedError of locatedErrors) {
    const { error, segments } = locatedError;
    // A null remains only if a conditional subschema declares the type.
    if (
      isUnknownKey(locatedError) ||
      (isTypeError(locatedError) ? error.data === null : typeErrorPaths.has(error.instancePath))
    )
      continue;
    const finding = toSchemaFinding(error, schema, base, segments);
    const path = finding.at.toString();
    const isWarning = !isTypeError(locatedError) && (error.parentSchema as JsonSchema)['x-severity'] === 'warn';
    if (violations.get(path)?.severity !== 'deny') violations.set(path, isWarning ? asWarning(finding) : finding);
  }
  return [...violations.values()];
}

/**
 * Returns `value` without the values of the wrong type. A list item becomes a zero value, so that indexes are
 * preserved.
 */
function omitMistypedValues(value: unknown, locatedErrors: readonly LocatedError[]): unknown {
  const draft = new Draft(value);
  for (const { error, segments } of locatedErrors.filter(isTypeError)) {
    if (typeof segments.at(-1) === 'string') draft.delete(segments);
    else draft.set(segments, getZeroValue(error.params.type as JsonSchema['type']));
  }
  return draft.root;
}
