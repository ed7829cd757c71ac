// Emulates how the API server decodes a custom resource before validation: it prunes unknown fields (or rejects them,
// for a strict client such as kubectl), prunes non-nullable nulls, and applies defaults.
import { isObject, setOwnProperty, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { ViolationCollector } from './violations.ts';
import { validateGoValue } from './go-types.ts';
import { matchesSchemaType } from './keywords.ts';
import { OBJECT_META } from './metadata.ts';
import { SchemaNode } from './schema-node.ts';

const STRING_SCHEMA = new SchemaNode({ type: 'string' });

/** Returns a decoded copy of `object`. */
export function decodeResource(object: JsonObject, schemaNode: SchemaNode, violations: ViolationCollector): JsonObject {
  return decodeObject(object, schemaNode, Path.root, violations, false);
}

/** @param preservesUnknown Inherited by the items of a list that preserves unknown fields. */
function decodeValue(
  value: unknown,
  schemaNode: SchemaNode | undefined,
  at: Path,
  violations: ViolationCollector,
  preservesUnknown = false,
): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const shouldPreserve = preservesUnknown || schemaNode?.preservesUnknownFields === true;
  if (shouldPreserve && !schemaNode) return value;
  // A value of the wrong type is one violation, not one per key. Under `status`, the type violation may never be
  // reported.
  if (schemaNode && !matchesSchemaType(value, schemaNode) && at.segments[0] !== 'status') return value;
  if (isObject(value)) return decodeObject(value, schemaNode, at, violations, shouldPreserve);
  const items = schemaNode?.items;
  return (value as unknown[]).map((item, index) =>
    decodeValue(replaceNullWithDefault(item, items), items, at.child(index), violations, shouldPreserve),
  );
}

function decodeObject(
  object: JsonObject,
  schemaNode: SchemaNode | undefined,
  at: Path,
  violations: ViolationCollector,
  shouldPreserve: boolean,
): JsonObject {
  const isResource = at === Path.root || schemaNode?.isResource === true;
  const decoded = {};
  for (const key in object) {
    const field = schemaNode?.getFieldSchema(key);
    const value = replaceNullWithDefault(object[key], field);
    if (value === null && field && !field.nullable) continue;
    if (isResource && (key === 'apiVersion' || key === 'kind' || key === 'metadata')) {
      validateGoValue(value, key === 'metadata' ? OBJECT_META : STRING_SCHEMA, at.child(key), violations);
      setOwnProperty(decoded, key, key === 'metadata' ? omitEmptyFields(value) : value);
    } else if (field ?? schemaNode?.isMap)
      setOwnProperty(decoded, key, decodeValue(value, field, at.child(key), violations));
    else if (shouldPreserve || schemaNode?.preservesUnknownFields) setOwnProperty(decoded, key, value);
    else violations.addUnknownField(key, at, schemaNode);
  }
  for (const key of schemaNode?.defaultedKeys ?? []) {
    const field = schemaNode?.getFieldSchema(key);
    if (!Object.hasOwn(decoded, key))
      setOwnProperty(decoded, key, applyNestedDefaults(field?.raw.default, field, violations));
  }
  return decoded;
}

function replaceNullWithDefault(value: unknown, schemaNode: SchemaNode | undefined): unknown {
  return value === null && schemaNode && !schemaNode.nullable ? (schemaNode.raw.default ?? null) : value;
}

/** Applies nested defaults to the default `value`. Its violations are discarded, since they are not the object's. */
function applyNestedDefaults(
  value: unknown,
  schemaNode: SchemaNode | undefined,
  { budget }: ViolationCollector,
): unknown {
  return decodeValue(value, schemaNode, Path.of('default'), new ViolationCollector(budget));
}

/** Returns `metadata` without null and empty-string fields, which its Go type omits. */
function omitEmptyFields(metadata: unknown): unknown {
  if (!isObject(metadata)) return metadata;
  return Object.fromEntries(Object.entries(metadata).filter(([, value]) => value !== null && value !== ''));
}
