import { isRootPatched, type Builds, type BuildStage } from './builds.ts';
import type { Kustomization } from './kustomization.ts';

/** A kustomization that includes an object twice, and the file of the first occurrence. */
export interface DuplicateDefinition {
  readonly kustomization: Kustomization;
  readonly firstFile: string;
}

/** Tracks the objects that each kustomization includes. */
export class DefinitionTracker {
  readonly #files = new Map<Kustomization, Map<string, string>>();

  /**
   * Records the object of `builds`. Returns the first kustomization that already includes an object of the same kind
   * and name.
   */
  add(file: string, builds: Builds): DuplicateDefinition | undefined {
    let duplicate: DuplicateDefinition | undefined;
    const visitStage = ({ kustomization, identity, patched, next }: BuildStage): void => {
      const { group, kind, names, namespaces } = identity;
      if (names[0] === '' || identity.patched?.some((key) => key === 'name' || key === 'namespace')) return;
      const files = this.#files.getOrInsertComputed(kustomization, () => new Map<string, string>());
      const key = JSON.stringify([group, kind, namespaces[0] || 'default', names[0]]);
      const firstFile = files.get(key);
      if (firstFile !== undefined) {
        // A duplicate is not reported for a kustomization outside the paths that the user named.
        if (kustomization.source.origin !== 'context') duplicate ??= { kustomization, firstFile };
        return;
      }
      files.set(key, file);
      if (!isRootPatched(patched)) next.forEach(visitStage);
    };
    builds.firstStages.forEach(visitStage);
    return duplicate;
  }
}
