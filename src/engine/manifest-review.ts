import type { Repository } from '../core/cluster.ts';
import type { ClusterState } from '../core/state.ts';
import type { UnknownFields } from '../core/unknown-fields.ts';
import type { Wrapper } from '../render/policy-generator/wrapper.ts';
import type { Review, ReviewResult } from './review.ts';

/** A request to validate one manifest, with all that its files leave uncertain. */
export interface ManifestReview extends Review {
  readonly unknownFields: UnknownFields;
  readonly oldUnknownFields?: UnknownFields | undefined;
  /** Whether the manifest equals its old version, and so cannot introduce a violation. */
  readonly isUnchanged?: boolean | undefined;
  /** Returns the manifest in each distinct kustomize build. Default: only its source form. */
  readonly listBuilds?: (() => readonly BuiltVersion[]) | undefined;
  /** Returns whether no controller renders the manifest's strings as they are written, so none is parsed. */
  readonly ignoresPolicyTemplates?: (() => boolean) | undefined;
  /** If set, the object that wraps the manifest is validated in its place. */
  readonly wrapper?: Wrapper | undefined;
  /** The review of the manifest's source text, if there is anything to report about it. */
  readonly sourceText?: Review | undefined;
}

export type BuiltVersion = Pick<Review, 'object' | 'oldObject' | 'namespace'>;

/** The cluster states that the files imply. */
export interface FileStates {
  /** With the objects of the named files, as written. Findings come from this state. */
  readonly sourceState: ClusterState;
  /** Also with the context files and kustomize's names. It can only remove a finding, or let a skipped rule run. */
  readonly contextState: ClusterState;
  /** Whether the two differ in a resource that a rule has queried. */
  readonly hasContextDifferences: boolean;
}

export interface ManifestState {
  readonly files: FileStates;
  /** Set if there is no cluster state. It resolves the references of the rules that are skipped for that reason. */
  readonly repository?: Repository | undefined;
}

/** Mutates and validates `review`. */
export type Admitter = (review: Review, state: ClusterState) => Promise<ReviewResult>;
