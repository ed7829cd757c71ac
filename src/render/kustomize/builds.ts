import type { JsonObject } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { FieldSet, type FieldPath } from '../../core/field-set.ts';
import type { Edit } from './edits.ts';
import type { Kustomization } from './kustomization.ts';
import type { ObjectIdentity } from './targets.ts';

/** Bounds the stage count, since the number of builds can double with each level of kustomizations. */
const MAX_STAGES = 2000;

/** The effect of one kustomization on an object that it includes. */
export interface BuildStage {
  readonly kustomization: Kustomization;
  /** The object's identity after this kustomization. */
  readonly identity: ObjectIdentity;
  readonly patched: readonly FieldPath[];
  /** The kustomizations that include this one. */
  readonly next: readonly BuildStage[];
}

/** Returns the kustomizations that list the file or directory at `path`, once per entry. */
export type IncluderLookup = (path: string) => readonly Kustomization[];

/** Every inclusion path from one object in a file to a top-level kustomization. */
export class Builds {
  #firstStages: readonly BuildStage[] | undefined;
  readonly #path: string;
  readonly #object: JsonObject;
  /** A stage under construction is undefined. */
  readonly #stages = new Map<string, BuildStage | undefined>();
  readonly #patchedFieldSets = new Map<BuildStage, FieldSet>();
  readonly #getIncluders: IncluderLookup;

  constructor(path: string, object: JsonObject, getIncluders: IncluderLookup) {
    this.#getIncluders = getIncluders;
    this.#path = path;
    this.#object = object;
  }

  /** The stages of the kustomizations that list the file directly. The first access creates every stage. */
  get firstStages(): readonly BuildStage[] {
    const { name, namespace, labels, annotations } = metaOf(this.#object);
    return (this.#firstStages ??= this.#getIncludingStages(
      this.#path,
      { ...getGroupVersionKind(this.#object), names: [name], namespaces: [namespace], labels, annotations },
      [],
    ));
  }

  get stages(): BuildStage[] {
    return this.firstStages.length === 0 ? [] : [...this.#stages.values()].filter((stage) => stage !== undefined);
  }

  /** The final stage of each build that does not delete or replace the object. */
  get finalStages(): BuildStage[] {
    return this.stages.filter(({ next, patched }) => next.length === 0 && !isRootPatched(patched));
  }

  /** The object's identity in each final stage. */
  get finalIdentities(): ObjectIdentity[] {
    return this.finalStages.map(({ identity }) => identity);
  }

  /** Returns whether every build has a stage whose patched fields satisfy `predicate`. */
  isPatchedInAllBuilds(predicate: (patched: FieldSet) => boolean): boolean {
    const cache = new Map<BuildStage, boolean>();
    const areAllPatched = (stages: readonly BuildStage[]): boolean => stages.length > 0 && stages.every(isStagePatched);
    const isStagePatched = (stage: BuildStage): boolean => {
      const set = this.#patchedFieldSets.getOrInsertComputed(stage, () => new FieldSet(stage.patched));
      const isPatched = cache.get(stage) ?? (predicate(set) || areAllPatched(stage.next));
      cache.set(stage, isPatched);
      return isPatched;
    };
    return areAllPatched(this.firstStages);
  }

  #getIncludingStages(path: string, identity: ObjectIdentity, visited: readonly Kustomization[]): BuildStage[] {
    return this.#getIncluders(path).flatMap((kustomization) => {
      // kustomize rejects a cycle.
      if (visited.includes(kustomization)) return [];
      // A component edits only what precedes it: the resources, and the output of earlier components.
      const startIndex = kustomization.components.findIndex(({ directory }) => directory === path) + 1;
      const key = JSON.stringify([kustomization.directory, startIndex, identity]);
      if (!this.#stages.has(key)) {
        this.#stages.set(key, undefined);
        this.#stages.set(key, this.#createStage(kustomization, startIndex, identity, visited));
      }
      return this.#stages.get(key) ?? [];
    });
  }

  #createStage(
    kustomization: Kustomization,
    startIndex: number,
    inputIdentity: ObjectIdentity,
    visited: readonly Kustomization[],
  ): BuildStage {
    if (this.#stages.size > MAX_STAGES) return { kustomization, identity: inputIdentity, patched: [[]], next: [] };
    let identity = inputIdentity;
    const patched: FieldPath[] = [];
    const applyEdits = (edits: readonly Edit[]): void => {
      for (const field of edits.flatMap(({ fields }) => fields)) {
        patched.push(field);
        identity = markMetadataPatched(field, identity);
      }
    };
    for (const step of listBuildSteps(kustomization, startIndex, new Set())) {
      applyEdits(step.findEdits(identity, 'early'));
      identity = step.transformIdentity(identity);
      applyEdits(step.findEdits(identity, 'late'));
    }
    const next = isRootPatched(patched)
      ? []
      : this.#getIncludingStages(kustomization.directory, identity, [...visited, kustomization]);
    return { kustomization, identity, patched, next };
  }
}

/** Returns whether `patched` includes the root, which means that the object is deleted or replaced. */
export function isRootPatched(patched: readonly FieldPath[]): boolean {
  return patched.some((field) => field.length === 0);
}

/**
 * Returns the kustomizations that edit the object, in order: the components from `startIndex` on, each after its nested
 * components, and then `kustomization`.
 */
function listBuildSteps(kustomization: Kustomization, startIndex: number, seen: Set<Kustomization>): Kustomization[] {
  if (seen.size === seen.add(kustomization).size) return [];
  return [
    ...kustomization.components.slice(startIndex).flatMap((component) => listBuildSteps(component, 0, seen)),
    kustomization,
  ];
}

function markMetadataPatched([first, second]: FieldPath, identity: ObjectIdentity): ObjectIdentity {
  if (first !== 'metadata') return identity;
  const keys = second === undefined ? ['name', 'namespace', 'labels', 'annotations'] : [String(second)];
  return { ...identity, patched: [...new Set([...(identity.patched ?? []), ...keys])] };
}
