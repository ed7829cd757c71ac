// Describes the inputs of each build, so that a command can tell which changes rendering does not evaluate.
import { dirname, join, relative, sep } from 'node:path';
import type { JsonObject } from '../core/json.ts';
import { Source } from '../lang/yaml/source.ts';
import { isKustomization } from '../workspace/walk.ts';
import { INCLUDING_KEYS, type AbsentEntry, type Kustomization } from './kustomize/kustomization.ts';
import type { Layout } from './layout.ts';

/** A directory that a kustomization builds. */
export interface Build {
  readonly directory: string;
  /** The entries that are remote or do not exist, and are therefore not rendered. */
  readonly absentEntries: readonly AbsentEntry[];
  /**
   * The files outside the roots that it includes, such as the base of an overlay. Empty if another build in the roots
   * includes this one.
   */
  readonly externalSources: readonly Source[];
  /** The settings whose effect is not reflected in the manifests. */
  readonly unevaluatedSettings: JsonObject;
}

export class BuildIndex {
  readonly #builds = new Map<Kustomization, Build>();
  readonly #layout: Layout;

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  findByDirectory(directory: string): Build | undefined {
    const kustomization = this.#layout.getKustomization(directory);
    return kustomization && this.#getBuild(kustomization);
  }

  /** Returns the build that the file in the given source defines. */
  findBySource({ path }: Source): Build | undefined {
    return isKustomization(path) ? this.findByDirectory(dirname(path)) : undefined;
  }

  /** Returns the builds that list the file or directory at `path`. */
  listIncluders(path: string): Build[] {
    return this.#layout.getIncluders(path).map((kustomization) => this.#getBuild(kustomization));
  }

  /** Returns the listed files that a directory walk skips, since they have no YAML or JSON extension. */
  readListedFiles(): Source[] {
    const { files } = this.#layout;
    const knownPaths = new Set(files.sources.map(({ path }) => path));
    return files.sources.flatMap(({ file, path }) => {
      const kustomization = isKustomization(path) ? this.#layout.getKustomization(dirname(path)) : undefined;
      return (kustomization?.listPaths(...INCLUDING_KEYS) ?? []).flatMap((entry) => {
        const listed = /\.(?:ya?ml|json)$/i.test(entry) ? undefined : files.getSource(entry);
        if (!listed || knownPaths.size === knownPaths.add(listed.path).size) return [];
        return new Source(join(dirname(file), relative(dirname(path), entry)), listed.text, 'found', listed.path);
      });
    });
  }

  #getBuild(kustomization: Kustomization): Build {
    return this.#builds.getOrInsertComputed(kustomization, () => ({
      directory: kustomization.directory,
      absentEntries: kustomization.listAbsentEntries(),
      externalSources: this.#listExternalSources(kustomization),
      unevaluatedSettings: kustomization.getUnevaluatedSettings(),
    }));
  }

  #listExternalSources({ directory }: Kustomization): Source[] {
    const layout = this.#layout;
    if (layout.getIncluders(directory).some(({ source }) => source.origin !== 'context')) return [];
    const isInRoots = (path: string): boolean => layout.files.roots.some((root) => path.startsWith(root + sep));
    return layout.listSources(directory).filter(({ path, origin }) => origin === 'context' && !isInRoots(path));
  }
}
