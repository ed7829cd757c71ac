import type { JsonObject } from '../core/json.ts';
import type { SourceFacts } from '../core/source-facts.ts';
import type { UnknownFields } from '../core/unknown-fields.ts';
import type { RecognizedType } from './kind-recognizer.ts';
import type { Builds } from './kustomize/builds.ts';
import type { SourceObject } from './source-objects.ts';

/** An object in the form that the API server would receive. */
export interface ResolvedObject {
  readonly object: JsonObject;
  /** '' for a cluster-scoped object; undefined when it is not known. */
  readonly namespace: string | undefined;
}

/** An object as one kustomize build outputs it. */
export interface BuiltObject extends ResolvedObject {
  /** Undefined if no build includes the object. */
  readonly buildDirectory: string | undefined;
  /** Whether any build patches the object. Patches are not applied to `object`. */
  readonly isPatched: boolean;
}

/** A rendered object, the source location of its fields, and how it is applied. */
export interface Manifest extends SourceObject, ResolvedObject {
  /** Undefined if no rule or schema covers the object's kind, or if it is under `mustnothave`. */
  readonly type: RecognizedType | undefined;
  /** Whether the object is one variant of a template's output. */
  readonly inTemplate: boolean;
  /** The kustomize builds of the object, or of its container. Undefined if no kustomization lists its file. */
  readonly builds: Builds | undefined;
  readonly unknownFields: UnknownFields;
  /** Undefined if there is nothing to report about the object's source text. */
  readonly sourceFacts: SourceFacts | undefined;
}

/** A manifest whose kind a rule or a schema covers. */
export interface CoveredManifest extends Manifest {
  readonly type: RecognizedType;
}

export function isCovered(manifest: Manifest): manifest is CoveredManifest {
  return manifest.type !== undefined;
}
