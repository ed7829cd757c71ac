import { hasPathPrefix } from '../../core/field-set.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import type { Path } from '../../core/path.ts';
import type { Templating } from '../../core/templating.ts';
import type { UnknownFields } from '../../core/unknown-fields.ts';
import type { VariantDocument } from '../../lang/yaml/variants.ts';

export interface ObjectVersion {
  readonly object: JsonObject;
  /** Whether the object is merged into one that may already exist, and so may omit fields. */
  readonly partial?: boolean | undefined;
}

export interface EmbeddedObject extends ObjectVersion {
  /** The path in the enclosing object. For a variant, the path of the string that it is parsed from. */
  readonly at: Path;
}

/** A top-level object, an object that is embedded in one at any depth, or a variant of either. */
export interface ObjectNode extends EmbeddedObject {
  readonly kind: Kind | undefined;
  readonly parent?: ObjectNode | undefined;
  /** The number of enclosing objects. A variant has the depth of its parent. */
  readonly depth: number;
  /** Whether the object is an item of a Policy's `policy-templates`, or a variant of one. */
  readonly isPolicyTemplate?: boolean | undefined;
  /** Set for a variant: the parent object, with `document` at `path` instead of the string. */
  readonly variant?: { readonly document: VariantDocument; readonly path: Path } | undefined;
  /** The fields that the templates of enclosing objects print. For a top-level object, those of its manifest. */
  readonly unknownFields: UnknownFields;
  readonly templating: Templating;
  /** Returns the object before the update. Call it only for an object that has a violation, since it is expensive. */
  readonly getOldVersion?: (() => ObjectVersion | undefined) | undefined;
}

/** Converts a path in the object of `node` to a path in its parent's. */
export function toParentPath({ at, variant }: ObjectNode, path: Path): Path {
  if (!variant) return path.withPrefix(at);
  const [segments, prefix] = [path.segments, variant.path.segments];
  return hasPathPrefix(segments, prefix) ? at.child(...segments.slice(prefix.length)) : path;
}

/** Converts a path in the object of `node` to a path in the top-level object. */
export function toRootPath(node: ObjectNode, path: Path): Path {
  return node.parent ? toRootPath(node.parent, toParentPath(node, path)) : path;
}
