import $RefParser from '@apidevtools/json-schema-ref-parser';
import { isObject, valueAt, type JsonObject } from '../src/core/json.ts';

interface ExemptionSchema {
  anyOf?: object[];
  readonly properties: Record<string, JsonObject> & { expires: Record<string, unknown> };
}

const ANNOTATION_KEYWORD_PATTERN = /^(\$.*|title|description|default|definitions|x-.*)$/;

/**
 * Returns `valuesSchema`, the chart's values.schema.json, with its `config` property regenerated from
 * schemas/config.json.
 */
export async function embedConfigSchema(valuesSchema: string): Promise<string> {
  const values = JSON.parse(valuesSchema) as { properties: JsonObject };
  const source = await $RefParser.dereference<JsonObject>('schemas/config.json');
  addExemptionConstraints(valueAt(source, 'properties', 'exemptions', 'items') as ExemptionSchema);
  const config = {
    description: 'Generated from schemas/config.json by `npm run deploy`.',
    ...toHelmSchema(source, true),
  };
  return JSON.stringify({ ...values, properties: { ...values.properties, config } });
}

/**
 * Adds the constraints that the server validates in code: `exemption` has at least one list, and `expires` is a valid
 * date.
 */
function addExemptionConstraints(exemption: ExemptionSchema): void {
  const lists = Object.entries(exemption.properties).filter(([, { type }]) => type === 'array');
  exemption.anyOf = lists.map(([key]) => ({ required: [key] }));
  exemption.properties.expires.anyOf = [{ format: 'date' }, { format: 'date-time' }];
}

/**
 * Converts `schema` to the subset that Helm supports.
 * @param nullable Whether `--set KEY=null` can remove this value. Helm may keep the null in the values.
 */
function toHelmSchema(schema: JsonObject, nullable: boolean): JsonObject {
  const { type, properties, patternProperties, additionalProperties, items, enum: enumValues } = schema;
  const constraints = Object.entries(schema).filter(([keyword]) => !ANNOTATION_KEYWORD_PATTERN.test(keyword));
  // Go's regular expressions have no lookahead. The config schema's only pattern matches every unlisted key.
  const additionalSchema = isObject(patternProperties) ? Object.values(patternProperties)[0] : additionalProperties;
  const convertSubschema = (subschema: unknown): unknown =>
    isObject(subschema) ? toHelmSchema(subschema, nullable) : subschema;
  const result: JsonObject = {
    ...Object.fromEntries(constraints),
    type: nullable && type ? [type, 'null'].flat() : type,
    properties:
      properties &&
      Object.fromEntries(Object.entries(properties).map(([key, subschema]) => [key, convertSubschema(subschema)])),
    patternProperties: undefined,
    additionalProperties: convertSubschema(additionalSchema),
    items: isObject(items) ? toHelmSchema(items, false) : items,
  };
  if (!Array.isArray(enumValues)) return result;
  // Helm reads YAML 1.1, in which `off` is false.
  const extraValues = [...(enumValues.includes('off') ? [false] : []), ...(nullable ? [null] : [])];
  return { ...result, type: undefined, enum: [...(enumValues as unknown[]), ...extraValues] };
}
