// The schemas of an API group as plain JSON. Snapshots store this format, so later releases must keep reading it.
import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { getApiVersion, type Kind } from '../../core/kind.ts';

/**
 * An OpenAPI v3 schema without its documentation keywords. It is not validated: a CRD in a file may contain anything.
 */
export type RawSchema = JsonObject;

export interface VersionSchema {
  readonly schema: RawSchema;
  /** With a status subresource, the API server drops the `status` of an applied object. */
  readonly statusSubresource?: boolean;
  /** The field that the scale subresource reads, such as `.spec.replicas`. */
  readonly replicasPath?: string | undefined;
}

export interface KindSchemas {
  /** The API server decodes it into a Go type, which the schema only describes. */
  readonly builtIn?: boolean;
  readonly namespaced: boolean;
  /** The served versions. */
  readonly versions: Readonly<Record<string, VersionSchema>>;
}

export interface GroupSchemas {
  readonly kinds: Readonly<Record<string, KindSchemas>>;
  /** The targets of each `$ref` in the built-in kinds, by name. */
  readonly definitions?: Readonly<Record<string, RawSchema>>;
}

const UNUSED_KEYWORD =
  /^(?:description|title|example|externalDocs|x-kubernetes-(?:patch-.*|group-version-kind|unions))$/;
const SUBSCHEMA_KEYWORDS = new Set(['items', 'additionalProperties', 'not', 'allOf', 'anyOf', 'oneOf']);
const REF_PREFIX = '#/components/schemas/';

export const CRD: Kind = {
  group: 'apiextensions.k8s.io',
  versions: ['v1'],
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
};

/** Returns whether the object is a v1 CRD. No supported cluster accepts an older version. */
export function isCrd({ apiVersion, kind }: JsonObject): boolean {
  return kind === CRD.kind && apiVersion === getApiVersion(CRD);
}

/** Returns the `GROUP/KIND` that a CRD defines. */
export function getCrdGroupKind({ spec }: JsonObject): string {
  return `${stringAt(spec, 'group')}/${stringAt(spec, 'names', 'kind')}`;
}

export function getCrdSchemas(crd: JsonObject): KindSchemas {
  const served = getListAt(crd, 'spec', 'versions').filter((version) => valueAt(version, 'served') === true);
  const versions = served.map((version): [string, VersionSchema] => [
    stringAt(version, 'name'),
    {
      schema: stripSchema(valueAt(version, 'schema', 'openAPIV3Schema')),
      ...(isObject(valueAt(version, 'subresources', 'status')) && { statusSubresource: true }),
      replicasPath: stringAt(version, 'subresources', 'scale', 'specReplicasPath') || undefined,
    },
  ]);
  return { namespaced: stringAt(crd, 'spec', 'scope') !== 'Cluster', versions: Object.fromEntries(versions) };
}

/**
 * Returns `schema` with only the keywords that validation needs. A `$ref` is reduced to the definition's name, which is
 * passed to `onRef`.
 */
export function stripSchema(schema: unknown, onRef?: (name: string) => void): RawSchema {
  if (!isObject(schema)) return {};
  const stripSubschema = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(stripSubschema) : isObject(value) ? stripSchema(value, onRef) : value;
  const entries = getSortedEntries(schema).filter(([keyword]) => !UNUSED_KEYWORD.test(keyword));
  return Object.fromEntries(
    entries.map(([keyword, value]) => {
      if (keyword === 'properties' && isObject(value))
        return [
          keyword,
          Object.fromEntries(getSortedEntries(value).map(([key, field]) => [key, stripSubschema(field)])),
        ];
      if (keyword !== '$ref' || typeof value !== 'string')
        return [keyword, SUBSCHEMA_KEYWORDS.has(keyword) ? stripSubschema(value) : value];
      const name = value.replace(REF_PREFIX, '');
      onRef?.(name);
      return [keyword, name];
    }),
  );
}

export function getSortedEntries<T>(object: Readonly<Record<string, T>>): [string, T][] {
  return Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1));
}
