// Extracts the objects of a parsed document, including those in Lists and containers, with their source locations.
import { isObject, valueAt, type JsonObject } from '../core/json.ts';
import { hasApiVersionAndKind, getGroupVersionKind } from '../core/object.ts';
import { flattenListItems } from '../workspace/objects.ts';
import type { FieldPath } from '../core/field-set.ts';
import type { ApplyMode } from './container.ts';
import { findContainer } from './containers.ts';
import { RAW } from '../kinds/policy-template-values.ts';
import type { Locator } from './locator.ts';
import type { KindRecognizer } from './kind-recognizer.ts';

/** An object and its location in a source file. */
export interface SourceObject {
  readonly is: 'object';
  readonly object: JsonObject;
  readonly locator: Locator;
  /** The path to the object from the root of the locator's document. */
  readonly path: FieldPath;
  /**
   * How the object is applied on the target clusters. Set when a generator or a policy delivers it to other clusters.
   */
  readonly applyMode: ApplyMode | undefined;
  /** The top-level object in the file that contains this object, at any depth. */
  readonly outer: SourceObject | undefined;
  /** The path from `outer` to this object. */
  readonly pathInOuter: FieldPath;
}

type ObjectOrigin = Omit<SourceObject, 'is' | 'object'>;

export function* extractSourceObjects(
  value: unknown,
  locator: Locator,
  applyMode: ApplyMode | undefined,
): Generator<SourceObject> {
  // kubectl does not accept a top-level array, but tools such as Ansible pass its items to kubectl.
  const roots = Array.isArray(value)
    ? value.map((item: unknown, index) => ({ item, path: [index] }))
    : [{ item: value, path: [] }];
  for (const { item, path } of roots)
    yield* extractObjectsRecursively(item, { locator, path, applyMode, outer: undefined, pathInOuter: [] });
}

/** Returns whether `value` is plausible output of a command that prints manifests. */
export function isManifest(value: unknown, kinds: KindRecognizer): boolean {
  if (Array.isArray(value)) return value.every((item) => isManifest(item, kinds));
  const isValidManifest = (object: JsonObject): boolean =>
    hasApiVersionAndKind(object)
      ? // An API server error response, as printed by curl.
        object.kind !== 'Status' || object.status !== 'Failure'
      : kinds.recognize(object) !== undefined || isBareSpec(object);
  return value === null || (isObject(value) && flattenListItems(value).every(({ object }) => isValidManifest(object)));
}

function* extractObjectsRecursively(
  value: unknown,
  { locator, path: at, applyMode, outer, pathInOuter: basePathInOuter }: ObjectOrigin,
): Generator<SourceObject> {
  for (const { object, path } of flattenListItems(value, at)) {
    const pathInOuter = outer ? [...basePathInOuter, ...path.slice(at.length)] : basePathInOuter;
    const sourceObject: SourceObject = { is: 'object', object, locator, path, applyMode, outer, pathInOuter };
    yield sourceObject;
    const { group, kind } = getGroupVersionKind(object);
    const contents = applyMode === 'absent' ? undefined : findContainer(group, kind)?.listContents?.(object);
    for (const contained of contents ?? []) {
      const origin: ObjectOrigin = {
        locator,
        path: [...path, ...contained.path],
        applyMode,
        outer: outer ?? sourceObject,
        pathInOuter: [...pathInOuter, ...contained.path],
      };
      yield* extractObjectsRecursively(valueAt(object, ...contained.path), origin);
    }
  }
}

/**
 * Returns whether `object` is a generator manifest without a kind that contains `object-templates-raw` or
 * `object-templates`.
 */
export function isBareSpec(object: JsonObject): boolean {
  return object.kind === undefined && (typeof object[RAW] === 'string' || Array.isArray(object['object-templates']));
}
