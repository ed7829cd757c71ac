import { isObject, getListAt, stringAt, valueAt, type JsonObject, type Segment } from '../../core/json.ts';
import type { RawSchema } from './documents.ts';

type Definitions = Readonly<Record<string, RawSchema>>;

const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean'];

/**
 * One node of a schema, compiled lazily, so that the cost scales with the objects and not with the schemas. A keyword
 * of the wrong type is ignored, since no API server has validated a CRD in a file.
 */
export class SchemaNode {
  readonly raw: RawSchema;
  /** The name of the referenced definition, such as `io.k8s.apimachinery.pkg.api.resource.Quantity`. */
  readonly name: string;
  /** Empty if any type is allowed. */
  readonly types: readonly string[];
  readonly format: string;
  readonly properties: JsonObject;
  readonly nullable: boolean;
  readonly preservesUnknownFields: boolean;
  /** Whether this is an embedded resource, whose apiVersion, kind and metadata the API server validates itself. */
  readonly isResource: boolean;
  readonly #children = new Map<unknown, SchemaNode>();
  #defaultedKeys: readonly string[] | undefined;
  readonly #definitions: Definitions;

  constructor(schema: unknown, definitions: Definitions = {}) {
    this.#definitions = definitions;
    // A reference is wrapped in an `allOf` so that it can have a sibling `default`.
    this.name = stringAt(schema, '$ref') || stringAt(schema, 'allOf', 0, '$ref');
    const raw = this.name === '' ? schema : valueAt(definitions, this.name);
    this.raw = isObject(raw) ? raw : {};
    this.format = this.getString('format');
    const isIntOrString = this.raw['x-kubernetes-int-or-string'] === true || this.name.endsWith('.IntOrString');
    this.types = isIntOrString ? ['integer', 'string'] : TYPES.filter((type) => type === this.raw.type);
    this.properties = isObject(this.raw.properties) ? this.raw.properties : {};
    this.nullable = this.raw.nullable === true;
    this.preservesUnknownFields = this.raw['x-kubernetes-preserve-unknown-fields'] === true;
    this.isResource = this.raw['x-kubernetes-embedded-resource'] === true;
  }

  get items(): SchemaNode | undefined {
    return this.getSubschema(this.raw.items);
  }

  /** The names of the properties that have a default. */
  get defaultedKeys(): readonly string[] {
    return (this.#defaultedKeys ??= Object.keys(this.properties).filter(
      (key) => (valueAt(this.properties, key, 'default') ?? undefined) !== undefined,
    ));
  }

  get isMap(): boolean {
    return isObject(this.raw.additionalProperties) || this.raw.additionalProperties === true;
  }

  hasProperty(key: string): boolean {
    return Object.hasOwn(this.properties, key);
  }

  /** Returns the schema of the property `key`, or else the schema of a map's values. */
  getFieldSchema(key: string): SchemaNode | undefined {
    return this.getSubschema(this.hasProperty(key) ? this.properties[key] : this.raw.additionalProperties);
  }

  getSchemaAtPath(segments: readonly Segment[]): SchemaNode | undefined {
    return segments.reduce<SchemaNode | undefined>(
      (schemaNode, key) => (typeof key === 'number' ? schemaNode?.items : schemaNode?.getFieldSchema(key)),
      this,
    );
  }

  getSubschema(schema: unknown): SchemaNode | undefined {
    if (!isObject(schema)) return undefined;
    const schemaNode = this.#children.get(schema) ?? new SchemaNode(schema, this.#definitions);
    this.#children.set(schema, schemaNode);
    return schemaNode;
  }

  getString(keyword: string): string {
    const value = this.raw[keyword];
    return typeof value === 'string' ? value : '';
  }

  getNumber(keyword: string): number | undefined {
    const value = this.raw[keyword];
    return typeof value === 'number' ? value : undefined;
  }

  getList(keyword: string): readonly unknown[] {
    return getListAt(this.raw, keyword);
  }

  getStringList(keyword: string): string[] {
    return this.getList(keyword).filter((name) => typeof name === 'string');
  }

  matchesType(value: unknown): boolean {
    return this.types.length === 0 || this.types.some((type) => hasJsonType(value, type));
  }
}

function hasJsonType(value: unknown, type: string): boolean {
  if (type === 'object') return isObject(value);
  if (type === 'array') return Array.isArray(value);
  return type === 'integer' ? Number.isInteger(value) : typeof value === type;
}
