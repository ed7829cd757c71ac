import { getErrorMessage } from '../core/errors.ts';
import { createTooManyViolationsFinding, redactFindingValue, type Finding } from '../core/finding.ts';
import { stringAt } from '../core/json.ts';
import type { Path } from '../core/path.ts';
import type { Context } from '../core/rule.ts';
import { loadAjv, MAX_UNKNOWN_KEYS } from './ajv.ts';
import type { JsonSchema } from './json-schema.ts';
import { isRedundantError, toSchemaFinding } from './messages.ts';
import { getSchemaErrors, getErrorSegments, getValidator } from './validator.ts';

/**
 * Returns a check that validates a value against `schema`, with `remediation` in each finding. Throws if `schema` is
 * invalid.
 */
export function createUserSchemaCheck(
  schema: JsonSchema,
  remediation: string,
): (value: unknown, at: Path, context: Context) => Finding[] {
  try {
    const ajv = new (loadAjv().Ajv)();
    if (!ajv.validateSchema(schema)) throw new Error(ajv.errorsText(ajv.errors?.slice(0, 1), { dataVar: 'schema' }));
    getValidator(schema);
  } catch (error) {
    throw new Error(`not a usable JSON Schema (draft 7): ${getErrorMessage(error)}`, { cause: error });
  }
  return (value, at, { object }) => {
    const { errors, isTruncated } = getSchemaErrors(schema, value);
    const findings = errors
      .filter((error) => !isRedundantError(error))
      .map((error) => {
        const finding = toSchemaFinding(error, schema, at, getErrorSegments(error, value), remediation);
        return isInsideSecret(object, finding.at) ? redactFindingValue(finding, remediation) : finding;
      });
    return isTruncated || errors.length >= MAX_UNKNOWN_KEYS
      ? [createTooManyViolationsFinding(at, MAX_UNKNOWN_KEYS), ...findings]
      : findings;
  };
}

/** Returns whether the path is inside a Secret or a FederatedSecret, including one embedded in `object`. */
function isInsideSecret(object: unknown, { segments }: Path): boolean {
  return segments.some(
    (segment, depth) =>
      segment !== 'metadata' && stringAt(object, ...segments.slice(0, depth), 'kind').endsWith('Secret'),
  );
}
