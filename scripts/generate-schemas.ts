// Compiles each schemas/**/*.json to a module that exports its type and dereferenced schema, and to Ajv validators.
import { globSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import $RefParser from '@apidevtools/json-schema-ref-parser';
import { Ajv, type Options } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { compile } from 'json-schema-to-typescript';
import { createAjv, limitErrors } from '../src/schema/ajv.ts';
import type { JsonSchema } from '../src/schema/json-schema.ts';

const MODULE_DIRECTORY = 'src/schema/generated';
const VALIDATOR_DIRECTORY = 'dist/validators';
const SCHEMA_MAP_KEYWORDS = new Set(['properties', 'patternProperties', 'dependencies']);
const DATA_KEYWORDS = new Set(['enum', 'const', 'default', 'required']);
const ANNOTATION_KEYWORDS = new Set(['$schema', '$id', '$comment', 'definitions', 'title', 'description', 'examples']);

/** Returns `node` without annotations, and with each `x-subject` subschema reduced to `type: object`. */
function toRuntimeSchema(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(toRuntimeSchema);
  if (typeof node !== 'object' || node === null) return node;
  if ('x-subject' in node) return { type: 'object' };
  const entries = Object.entries(node).filter(([keyword]) => !ANNOTATION_KEYWORDS.has(keyword));
  return Object.fromEntries(
    entries.map(([keyword, value]) => {
      if (SCHEMA_MAP_KEYWORDS.has(keyword)) return [keyword, mapValues(value as object, toRuntimeSchema)];
      return [keyword, DATA_KEYWORDS.has(keyword) ? value : toRuntimeSchema(value)];
    }),
  );
}

/**
 * Returns the schema with only its types. Decoding guarantees nothing else, so every field is optional and every enum a
 * string.
 */
function toTypeOnlySchema({ type, properties, items, additionalProperties }: JsonSchema): object {
  if (type === undefined) return { tsType: 'unknown' };
  if (type === 'array') return { type, items: toTypeOnlySchema(items ?? {}) };
  if (type !== 'object') return { type };
  if (properties) return { type, properties: mapValues(properties, toTypeOnlySchema), additionalProperties: false };
  return {
    type,
    additionalProperties: toTypeOnlySchema(typeof additionalProperties === 'object' ? additionalProperties : {}),
  };
}

function mapValues<T>(map: Record<string, T> | object, transform: (value: T) => unknown): object {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, transform(value as T)]));
}

function generateValidatorCode(schema: object, options?: Options): string {
  const ajv = createAjv({ code: { source: true }, ...options });
  return standalone.default(ajv, ajv.compile(schema));
}

function writeOutputFile(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

const metaSchema = new Ajv();
for (const directory of [MODULE_DIRECTORY, VALIDATOR_DIRECTORY]) rmSync(directory, { recursive: true, force: true });
for (const file of globSync('**/*.json', { cwd: 'schemas' })) {
  const source = await $RefParser.dereference<JsonSchema>(join('schemas', file));
  if (!metaSchema.validateSchema(source)) throw new Error(`schemas/${file}: ${metaSchema.errorsText()}`);
  if (source.title === undefined) throw new Error(`schemas/${file} needs a title, which names its type`);
  const schema = toRuntimeSchema(source) as JsonSchema;
  const name = file.replace(/\.json$/, '');

  writeOutputFile(`${VALIDATOR_DIRECTORY}/${name}.errors.cjs`, limitErrors(generateValidatorCode(schema)));
  // Inside `not`, Ajv builds no error objects.
  writeOutputFile(
    `${VALIDATOR_DIRECTORY}/${name}.valid.cjs`,
    generateValidatorCode({ not: { not: schema } }, { allErrors: false, verbose: false }),
  );

  const parentPath = posix.relative(posix.dirname(`generated/${file}`), '.');
  writeOutputFile(
    `${MODULE_DIRECTORY}/${name}.ts`,
    `// Generated from schemas/${file}.
import type { Schema } from '${parentPath}/json-schema.ts';
import { registerPrecompiledSchema } from '${parentPath}/validator.ts';
${await compile(toTypeOnlySchema(schema), source.title, { bannerComment: '' })}
export const schema: Schema<${source.title}> = registerPrecompiledSchema('${name}', ${JSON.stringify(schema)});
`,
  );
}
