import type { ErrorObject } from 'ajv';
import { isObject, getListAt, valueAt, type Segment } from '../core/json.ts';
import type { JsonSchema } from './json-schema.ts';

/**
 * Returns the fields tested by each `if` whose `then` or `else` contains the error, or undefined if there is no such
 * `if`.
 */
export function getConditionFields(
  { schemaPath }: ErrorObject,
  root: JsonSchema,
  segments: readonly Segment[],
): Segment[][] | undefined {
  if (!/\/(?:then|else)\//.test(schemaPath)) return undefined;
  const fields: Segment[][] = [];
  const steps = schemaPath.split('/').slice(1);
  let schema: unknown = root;
  let depth = 0;
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] ?? '';
    if (step === 'then' || step === 'else')
      fields.push(...listTestedFields(valueAt(schema, 'if'), segments.slice(0, depth)));
    if (step === 'properties' || step === 'items' || step === 'additionalProperties') depth++;
    // The segment after `properties` is a field name, even if it equals a keyword.
    schema = step === 'properties' ? valueAt(schema, step, steps[++index] ?? '') : valueAt(schema, step);
  }
  return fields;
}

function listTestedFields(condition: unknown, at: readonly Segment[]): Segment[][] {
  if (!isObject(condition)) return [];
  const properties = isObject(condition.properties) ? condition.properties : {};
  const keys = new Set([...Object.keys(properties), ...getListAt(condition, 'required').map(String)]);
  const nested = [condition.not, ...getListAt(condition, 'anyOf'), ...getListAt(condition, 'allOf')];
  return [
    ...[...keys].flatMap((key) => {
      const nestedFields = listTestedFields(valueAt(properties, key), [...at, key]);
      return nestedFields.length > 0 ? nestedFields : [[...at, key]];
    }),
    ...nested.flatMap((subschema) => listTestedFields(subschema, at)),
  ];
}
