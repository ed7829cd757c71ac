import { createRequire } from 'node:module';
import type { ErrorObject, ValidateFunction } from 'ajv';
import { createAjv } from './ajv.ts';
import type { JsonSchema } from './json-schema.ts';

const requireModule = createRequire(import.meta.url);
// Schemas are plain JSON, so they cannot hold their compiled forms.
const predicates = new WeakMap<JsonSchema, (value: unknown) => boolean>();
const validators = new WeakMap<JsonSchema, ValidateFunction>();

/** Marks `schema` as one that the build has compiled into `#validators/`. Each file is loaded on first use. */
export function registerPrecompiledSchema(name: string, schema: JsonSchema): JsonSchema {
  // Not enumerable, so that neither a copy of the schema nor its JSON has it.
  return Object.defineProperty(schema, 'validatorName', { value: name });
}

export function getValidator(schema: JsonSchema): ValidateFunction {
  return validators.getOrInsertComputed(
    schema,
    () => loadPrecompiledValidator(schema, 'errors') ?? createAjv().compile(schema),
  );
}

/**
 * Returns whether `value` matches `schema`. The precompiled variant builds no errors, so it is small enough for V8 to
 * optimize.
 */
export function isSchemaValid(schema: JsonSchema, value: unknown): boolean {
  const matchesSchema = predicates.getOrInsertComputed(
    schema,
    () => loadPrecompiledValidator(schema, 'valid') ?? ((input) => getSchemaErrors(schema, input) === VALID),
  );
  return matchesSchema(value);
}

function loadPrecompiledValidator(schema: JsonSchema, variant: 'errors' | 'valid'): ValidateFunction | undefined {
  const { validatorName: name } = schema as { validatorName?: string };
  return name === undefined ? undefined : (requireModule(`#validators/${name}.${variant}.cjs`) as ValidateFunction);
}

export interface SchemaErrors {
  readonly errors: readonly ErrorObject[];
  /** Whether validation stopped at the error limit. */
  readonly isTruncated: boolean;
}

export const VALID: SchemaErrors = { errors: [], isTruncated: false };

export function getSchemaErrors(schema: JsonSchema, value: unknown): SchemaErrors {
  const validate = getValidator(schema);
  try {
    if (validate(value)) return VALID;
    const errors = validate.errors ?? [];
    // The validator would otherwise retain the request through `errors`.
    validate.errors = null;
    return { errors, isTruncated: false };
  } catch (thrown) {
    if (!Array.isArray(thrown)) throw thrown;
    // Within `if` and `not`, Ajv counts errors with empty objects, which it would have removed afterwards.
    return { errors: (thrown as ErrorObject[]).filter((error) => 'keyword' in error), isTruncated: true };
  }
}

/** Returns the path in `root` of the value that `error` refers to. */
export function getErrorSegments(error: ErrorObject, root: unknown): (string | number)[] {
  let value = root as Record<string, unknown>;
  return error.instancePath
    .split('/')
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      const segment = Array.isArray(value) ? Number(key) : key;
      value = value[key] as Record<string, unknown>;
      return segment;
    });
}
