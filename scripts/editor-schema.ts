// Generates one schema for editors from the kind catalog and the platforms. An editor cannot distinguish a complete
// object from a patch, so the schema validates the fields that are present and requires none.
import { globSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import $RefParser from '@apidevtools/json-schema-ref-parser';
import { isObject, getListAt, valueAt, type JsonObject } from '../src/core/json.ts';
import { getApiVersion } from '../src/core/kind.ts';
import type { KindWithSchema } from '../src/kinds/definition.ts';
import { KINDS } from '../src/kinds/index.ts';
import type { Platform } from '../src/packs/machine-api/platform.ts';
import type { JsonSchema } from '../src/schema/json-schema.ts';

/** The deviations from the schema that the consumer of a value accepts. */
interface DecoderOptions {
  /** Whether a number or a boolean is accepted as a string. */
  readonly scalars?: boolean;
  readonly keyCase?: boolean;
}

/** Matches the start of a template or a placeholder. */
const PLACEHOLDER_PATTERN = String.raw`\{[{%]|\$[{(A-Za-z_]|<[A-Za-z_].*>`;
/** Patterns of scalars that kubectl parses as a boolean or a number, but an editor as a string. */
const KUBECTL_SCALAR_PATTERNS: Readonly<Record<string, string>> = {
  boolean: '^([yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF)$',
  integer: String.raw`^[-+]?(\d+_[\d_]*|0b[01]+)$`,
};
/** The keywords that apply regardless of the object's other fields. */
const CONSTRAINT_KEYWORDS = ['enum', 'const', 'pattern', 'minLength', 'maxLength', 'minimum', 'maximum', 'maxItems'];
const ANY_OBJECT = { $ref: '#/definitions/object' };

const definitions: Record<string, JsonObject> = {};
/** The source file of each compiled schema. It also contains the descriptions and the subschemas of other subjects. */
const sourceFileBySchema = new Map<unknown, string>();
for (const file of globSync('**/*.json', { cwd: 'schemas' })) {
  const { schema } = await importModule(`src/schema/generated/${file.replace(/json$/, 'ts')}`);
  sourceFileBySchema.set(schema, file);
}

function importModule(file: string): Promise<JsonObject> {
  return import(pathToFileURL(file).href) as Promise<JsonObject>;
}

async function addDefinition(schema: JsonSchema, decoderOptions: DecoderOptions): Promise<JsonObject> {
  const file = sourceFileBySchema.get(schema);
  if (file === undefined) throw new Error('a kind or a platform has a schema that is no file of schemas/');
  const name = file.replaceAll('/', '.');
  definitions[name] ??= toEditorSchema(await $RefParser.dereference<JsonSchema>(`schemas/${file}`), decoderOptions);
  return { $ref: `#/definitions/${name}` };
}

function toEditorSchema(schema: JsonSchema, decoderOptions: DecoderOptions, key = ''): JsonObject {
  const { description, properties, additionalProperties, items } = schema;
  const convertSubschema = (subschema: unknown, name?: string): JsonObject =>
    toEditorSchema(subschema as JsonSchema, decoderOptions, name);
  const fields = Object.entries(properties ?? {});
  // `$patch` and similar keys are kustomize directives.
  const otherKeys = [
    PLACEHOLDER_PATTERN,
    ...(decoderOptions.keyCase ? fields.map(([name]) => toCaseInsensitivePattern(name)) : []),
  ];
  const allOf = [
    ...getListAt(schema, 'allOf').map((subschema) => convertSubschema(subschema)),
    ...getEmbeddedSchemas(schema, key),
  ];
  return {
    description,
    examples: schema.enum ?? (schema.type === 'boolean' ? [true, false] : undefined),
    properties:
      properties && Object.fromEntries(fields.map(([name, subschema]) => [name, convertSubschema(subschema, name)])),
    patternProperties: additionalProperties === false ? { [otherKeys.join('|')]: {} } : undefined,
    additionalProperties: isObject(additionalProperties)
      ? convertSubschema(additionalProperties)
      : additionalProperties,
    items: items && convertSubschema(items),
    allOf: allOf.length > 0 ? allOf : undefined,
    ...getConstraints(schema, decoderOptions, key),
  };
}

/**
 * Returns the constraints of `schema` under `else`, so that the editor's message names only the intended type and
 * values.
 */
function getConstraints(schema: JsonSchema, { scalars }: DecoderOptions, key: string): JsonObject {
  const types = [schema.type ?? []].flat();
  const keywords = ['type', ...(schema['x-severity'] === 'warn' ? [] : CONSTRAINT_KEYWORDS)].filter(
    (keyword) => keyword in schema,
  );
  if (keywords.length === 0) return {};
  const patterns = [
    PLACEHOLDER_PATTERN,
    ...types.flatMap((type) => KUBECTL_SCALAR_PATTERNS[type] ?? []),
    // A Policy's template may use InformOnly, which is replaced before the template is applied.
    ...(key === 'remediationAction' ? [toCaseInsensitivePattern('informonly')] : []),
  ];
  const coercedTypes = scalars && schema.type === 'string' ? ['number', 'boolean'] : [];
  return {
    if: { type: ['null', 'string', ...coercedTypes], pattern: patterns.join('|') },
    else: Object.fromEntries(keywords.map((keyword) => [keyword, schema[keyword]])),
  };
}

/** Returns the schemas of the objects embedded in the field `key`, if fleetgate validates them too. */
function getEmbeddedSchemas({ properties = {} }: JsonSchema, key: string): JsonObject[] {
  if (key === 'providerSpec') return [nestSchema(['value'], { $ref: '#/definitions/provider' })];
  if ('objectDefinition' in properties) {
    const isMustNotHave = requireProperties({ complianceType: { pattern: toCaseInsensitivePattern('mustnothave') } });
    return [{ if: isMustNotHave, else: nestSchema(['objectDefinition'], ANY_OBJECT) }];
  }
  if (!valueAt(properties, 'workload', 'properties', 'manifests')) return [];
  // A schema cannot determine which manifest a `manifestConfigs` entry refers to.
  const isReadOnly = requireProperties({ updateStrategy: requireProperties({ type: { const: 'ReadOnly' } }) });
  const anyIsReadOnly = requireProperties({ manifestConfigs: { type: 'array', contains: isReadOnly } });
  return [{ if: anyIsReadOnly, else: nestSchema(['workload', 'manifests'], { items: ANY_OBJECT }) }];
}

function nestSchema(path: readonly string[], schema: JsonObject): JsonObject {
  return path.reduceRight((nestedSchema, key) => ({ properties: { [key]: nestedSchema } }), schema);
}

function requireProperties(properties: JsonObject): JsonObject {
  return { type: 'object', required: Object.keys(properties), properties };
}

function toCaseInsensitivePattern(word: string): string {
  return `^${word.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`)}$`;
}

const kindSchemas: JsonObject[] = [
  { if: requireProperties({ kind: { const: 'List' } }), then: nestSchema(['items'], { items: ANY_OBJECT }) },
];
for (const kindDefinition of KINDS.filter((entry): entry is KindWithSchema => 'schema' in entry)) {
  const { kind, versions, schema, olderSchemas } = kindDefinition;
  const name = kind.endsWith('*') ? { type: 'string', pattern: `^${kind.slice(0, -1)}` } : { const: kind };
  for (const version of versions) {
    kindSchemas.push({
      if: requireProperties({ apiVersion: { const: getApiVersion(kindDefinition, version) }, kind: name }),
      then: await addDefinition(olderSchemas?.[version] ?? schema, { scalars: kind === 'PolicyGenerator' }),
    });
  }
}

const providerSchemas: JsonObject[] = [];
const providerKinds: string[] = [];
for (const file of globSync('src/packs/machine-api/*/platform.ts').sort()) {
  const exported = Object.values(await importModule(file));
  for (const { kind, schema } of exported.filter((value) => valueAt(value, 'schema')) as Platform[]) {
    const then = await addDefinition(schema, { scalars: true, keyCase: true });
    providerSchemas.push({ if: requireProperties({ kind: { const: kind } }), then });
    providerKinds.push(kind);
  }
}

writeFileSync(
  'dist/editor-schema.json',
  JSON.stringify({
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'fleetgate',
    description: 'The kinds that fleetgate knows. Any other passes.',
    allOf: [ANY_OBJECT],
    definitions: {
      object: { allOf: kindSchemas },
      provider: { ...nestSchema(['kind'], { examples: providerKinds }), allOf: providerSchemas },
      ...definitions,
    },
  }),
);
