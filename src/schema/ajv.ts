import { createRequire } from 'node:module';
import type * as Library from 'ajv';

/** Validation stops at this error count, since each error uses far more memory than the JSON that caused it. */
export const MAX_SCHEMA_ERRORS = 10_000;
/** After this many errors, unknown keys are no longer listed, so that warnings cannot displace a violation. */
export const MAX_UNKNOWN_KEYS = 4000;
const MAX_PATH_CHARACTERS = 4_000_000;

/** Loads Ajv on first use. Built-in schemas are compiled at build time, so only user schemas need it. */
export function loadAjv(): typeof Library {
  return createRequire(import.meta.url)('ajv') as typeof Library;
}

/** Returns an Ajv instance with the configuration shared by the build and by user schemas. */
export function createAjv(overrides?: Library.Options): Library.Ajv {
  const { Ajv, _ } = loadAjv();
  return new Ajv({
    allErrors: true,
    verbose: true,
    messages: false,
    keywords: [
      'x-remediation',
      'x-severity',
      'x-confidential',
      {
        keyword: 'x-maxBytes',
        type: 'string',
        code: (field) => field.fail(_`Buffer.byteLength(${field.data}) > ${field.schema as number}`),
      },
    ],
    strictTypes: false,
    strictTuples: false,
    allowUnionTypes: true,
    // Schemas are validated against the meta-schema beforehand, with better messages.
    meta: false,
    validateSchema: false,
    addUsedSchema: false,
    code: { process: limitErrors },
    ...overrides,
  });
}

/**
 * Patches the generated validator `code` to limit its error count; Ajv itself reports either one error or all. Each
 * error also contains its full path, so errors under a very long key reach the limit sooner.
 */
export function limitErrors(code: string): string {
  const last = 'vErrors[errors]';
  return code.replaceAll(
    'errors++;',
    `if(errors>=${MAX_SCHEMA_ERRORS}||errors*(${last}.instancePath||"").length>${MAX_PATH_CHARACTERS})throw vErrors;` +
      `if(errors>=${MAX_UNKNOWN_KEYS}&&${last}.keyword==="additionalProperties")vErrors.pop();else errors++;`,
  );
}
