import { stringAt, isObject, jsonEqual, valueAt, type JsonObject } from './json.ts';

export type Labels = Readonly<Record<string, string>>;

/** The metadata that rules use, normalized to these types even if the object has others. */
export interface Meta {
  /** '' while the API server has yet to generate it. */
  readonly name: string;
  readonly namespace: string;
  readonly labels: Labels;
  readonly annotations: Labels;
  readonly deleting: boolean;
}

export function metaOf(object: unknown): Meta {
  const { name, namespace, labels, annotations, deletionTimestamp } = toObject(toObject(object).metadata);
  return {
    name: toStringValue(name),
    namespace: toStringValue(namespace),
    labels: toStringMap(labels),
    annotations: toStringMap(annotations),
    deleting: toStringValue(deletionTimestamp) !== '',
  };
}

// Every review reads these fields many times, and reading them by name is several times faster than `stringAt`.
const toObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
const toStringValue = (value: unknown): string => (typeof value === 'string' ? value : '');

/**
 * `snapshot` saves each value that is read. It marks a map of strings with this key, so that `metaOf` does not read
 * every value only to check its type.
 */
export const ONLY_STRINGS = Symbol.for('fleetgate.onlyStrings');

function toStringMap(map: unknown): Labels {
  if (!isObject(map)) return {};
  if (ONLY_STRINGS in map) return map as Labels;
  for (const key in map) {
    if (typeof map[key] !== 'string')
      return Object.fromEntries(Object.entries(map).filter(([, value]) => typeof value === 'string')) as Labels;
  }
  return map as Labels;
}

export function getGroupVersionKind(object: unknown): { group: string; version: string; kind: string } {
  const fields = toObject(object);
  const apiVersion = toStringValue(fields.apiVersion);
  const slashIndex = apiVersion.indexOf('/');
  return {
    group: apiVersion.slice(0, Math.max(slashIndex, 0)),
    version: apiVersion.slice(slashIndex + 1),
    kind: toStringValue(fields.kind),
  };
}

/** Returns whether the objects are equal except for status and for metadata other than labels. */
export function hasSameContent(object: JsonObject, oldObject: JsonObject): boolean {
  const getContent = (source: JsonObject): object => ({ ...source, metadata: metaOf(source).labels, status: null });
  return jsonEqual(getContent(object), getContent(oldObject));
}

/** Returns whether an update changes the finalizers and no other user-controlled field. */
export function isFinalizerOnlyUpdate(object: JsonObject, oldObject: JsonObject): boolean {
  const isUnchanged = (key: string): boolean =>
    jsonEqual(valueAt(object, 'metadata', key), valueAt(oldObject, 'metadata', key));
  return (
    !isUnchanged('finalizers') &&
    isUnchanged('annotations') &&
    isUnchanged('ownerReferences') &&
    hasSameContent(object, oldObject)
  );
}

export function hasApiVersionAndKind(object: JsonObject): boolean {
  return stringAt(object, 'apiVersion') !== '' && stringAt(object, 'kind') !== '';
}
