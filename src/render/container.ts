import type { JsonObject, Segment } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';

/**
 * How an object is applied on another cluster. `whole`: applied as is. `partial`: merged into the existing object.
 * `absent`: only describes an object that must not exist.
 */
export type ApplyMode = 'whole' | 'partial' | 'absent';

/** The path of an object or a List within a container. */
export interface ContainedObject {
  readonly path: readonly Segment[];
}

/** A file or directory of objects that a container references. */
export interface ContainedFile {
  readonly path: string;
  readonly applyMode: ApplyMode;
  /** Strategic merge patches for those objects. */
  readonly patches: readonly unknown[];
  /** Whether templates are disabled in the policy that wraps those objects. */
  readonly templatesDisabled: boolean;
}

/**
 * Returns the objects of the file, directory or kustomization at `path`, or undefined if there are none. As an
 * optimization, objects whose source does not contain `keyword` are returned empty.
 */
export type ObjectLoader = (path: string, keyword: string) => readonly JsonObject[] | undefined;

/**
 * A kind that contains objects which `check` validates, although the engine does not extract them. Its functions
 * receive unvalidated data.
 */
export interface Container {
  readonly groups: readonly string[];
  readonly kind: string;
  readonly listContents?: (object: JsonObject) => readonly ContainedObject[];
  readonly listFiles?: (object: JsonObject) => readonly ContainedFile[];
  /** The kinds that a kustomize generator outputs, and the fields of those objects that reference resolution needs. */
  readonly generates?: {
    readonly kinds: readonly Kind[];
    readonly listObjects: (object: JsonObject, loadObjects: ObjectLoader) => JsonObject[];
  };
}
