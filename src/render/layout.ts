import { basename, dirname, join, resolve } from 'node:path';
import { isObject, type JsonObject } from '../core/json.ts';
import { getGroupVersionKind } from '../core/object.ts';
import type { Source } from '../lang/yaml/source.ts';
import { isKustomization } from '../workspace/walk.ts';
import type { ContainedFile, ApplyMode } from './container.ts';
import { findContainer, CONTAINERS } from './containers.ts';
import { listPartialComparisonFiles } from './comparison-files.ts';
import { Builds } from './kustomize/builds.ts';
import { INCLUDING_KEYS, Kustomization } from './kustomize/kustomization.ts';
import { parseDocumentValues, type FileSet } from '../workspace/file-set.ts';

/** How a file is used, as determined by the surrounding charts, kustomizations and generators. */
export interface FileRole {
  /** A Helm chart's `template`, or a kustomization's `patch` or `data`. */
  readonly is: 'manifest' | 'template' | 'patch' | 'data';
  /** For a patch: the kinds that its targets select. */
  readonly targetKinds?: readonly string[] | undefined;
  /** Set when a generator delivers the file's objects to other clusters. */
  readonly applyMode?: ApplyMode | undefined;
  /** The patches that the generator applies to the file. */
  readonly patches?: readonly unknown[];
  readonly templatesDisabled?: boolean;
}

const MANIFEST_ROLE: FileRole = { is: 'manifest' };
/** Apply modes in order of precedence, for a file that is used in several modes. */
const APPLY_MODES: readonly ApplyMode[] = ['partial', 'whole', 'absent'];
const GENERATOR_KINDS = CONTAINERS.filter(({ listFiles }) => listFiles).map(({ kind }) => kind);

/** The Helm charts, kustomizations and generators among a set of files. All paths are absolute, with links resolved. */
export class Layout {
  readonly files: FileSet;
  readonly #kustomizations = new Map<string, Kustomization>();
  readonly #includers = new Map<string, Kustomization[]>();
  /** The kustomizations that run each generator. */
  readonly #runners = new Map<string, Kustomization[]>();
  readonly #dataFiles = new Set<string>();
  /** The kinds that each patch's targets name. */
  readonly #patches = new Map<string, string[]>();
  readonly #containedFiles = new Map<string, ContainedFile[]>();
  readonly #inChart = new Map<string, boolean>();

  constructor(files: FileSet) {
    this.files = files;
    const { workspace } = files;
    const sources = [...files.sources, ...files.context];
    const kustomizations = this.#kustomizations;
    for (const source of sources.filter(({ path }) => isKustomization(path))) {
      kustomizations.set(dirname(source.path), new Kustomization(source, files, kustomizations));
    }
    const generators = new Set<Source | undefined>(
      sources.filter(({ text }) => GENERATOR_KINDS.some((kind) => text.includes(kind))),
    );
    for (const kustomization of kustomizations.values()) {
      for (const path of kustomization.listPaths(...INCLUDING_KEYS))
        appendToList(this.#includers, this.#toCanonicalPath(path), kustomization);
      for (const path of kustomization.listDataFiles()) this.#dataFiles.add(workspace.resolveFilePath(path));
      for (const { path, targetKind } of kustomization.listPatchFiles())
        appendToList(this.#patches, workspace.resolveFilePath(path), targetKind);
      for (const path of kustomization.listPaths('generators')) {
        generators.add(files.getSource(path));
        appendToList(this.#runners, this.#toCanonicalPath(path), kustomization);
      }
    }
    for (const source of generators) if (source) this.#readGenerators(source);
    for (const path of sources.flatMap(listPartialComparisonFiles))
      appendToList(this.#containedFiles, this.#toCanonicalPath(path), {
        path,
        applyMode: 'absent',
        patches: [],
        templatesDisabled: true,
      });
  }

  getRole({ path }: Source): FileRole {
    if (path === '') return MANIFEST_ROLE;
    if (this.#isInChart(dirname(path))) return { is: 'template' };
    const containedFiles = this.#containedFiles.size === 0 ? [] : this.#findContainedFiles(path);
    const applyMode = APPLY_MODES.find((mode) => containedFiles.some((file) => file.applyMode === mode));
    if (applyMode && (this.#containedFiles.has(path) || !this.#isAuxiliary(path))) {
      return {
        is: 'manifest',
        applyMode,
        patches: containedFiles.flatMap(({ patches }) => patches),
        templatesDisabled: containedFiles.some((file) => file.templatesDisabled),
      };
    }
    if (!this.#isAuxiliary(path)) return MANIFEST_ROLE;
    return this.#patches.has(path) ? { is: 'patch', targetKinds: this.#patches.get(path) } : { is: 'data' };
  }

  getKustomization(directory: string): Kustomization | undefined {
    return this.#kustomizations.get(directory);
  }

  /** Returns the kustomizations that list the file or directory at `path`. */
  getIncluders(path: string): readonly Kustomization[] {
    return this.#includers.get(path) ?? [];
  }

  /** Returns the kustomize builds of `object`, or undefined if no kustomization lists its file. */
  getBuilds({ path }: Source, object: JsonObject): Builds | undefined {
    return this.#includers.has(path)
      ? new Builds(path, object, (includedPath) => this.getIncluders(includedPath))
      : undefined;
  }

  /** Returns the kustomize builds of `object`, which the generator in the given source outputs. */
  getGeneratedBuilds({ path }: Source, object: JsonObject): Builds {
    return new Builds(path, object, (includedPath) =>
      includedPath === path ? this.#findRunners(path) : this.getIncluders(includedPath),
    );
  }

  /**
   * Returns the namespaces that kustomize assigns to the output of the generator in `source`; '' for a build that sets
   * none.
   */
  getGeneratedNamespaces(source: Source): string[] {
    const { finalIdentities } = this.getGeneratedBuilds(source, {});
    return finalIdentities.length > 0 ? [...new Set(finalIdentities.map(({ namespaces }) => namespaces[0]))] : [''];
  }

  /**
   * Returns the directory of a kustomization that runs the generator in the given source. The generator's paths are
   * relative to it.
   */
  getRunnerDirectory({ path }: Source): string | undefined {
    return this.#findRunners(path)[0]?.directory;
  }

  /** Returns the file at `path`, the YAML files in that directory, or the files that its kustomization includes. */
  listSources(path: string): Source[] {
    const paths = new Set([this.#toCanonicalPath(path)]);
    for (const currentPath of paths) {
      const includedPaths = this.#kustomizations.get(currentPath)?.listPaths(...INCLUDING_KEYS);
      for (const next of includedPaths ?? this.files.workspace.listYamlFiles(currentPath))
        paths.add(this.#toCanonicalPath(next));
    }
    return [...paths].flatMap((currentPath) => this.files.getSource(currentPath) ?? []);
  }

  /** Returns the kustomizations whose `generators` list the file at `path`, or a kustomization that builds it. */
  #findRunners(path: string): Kustomization[] {
    return [...this.#collectIncludingPaths(path)].flatMap((currentPath) => this.#runners.get(currentPath) ?? []);
  }

  /** Returns `path` and the directory of each kustomization that includes it transitively. */
  #collectIncludingPaths(path: string): Set<string> {
    const reached = new Set([path]);
    for (const currentPath of reached)
      for (const { directory } of this.getIncluders(currentPath)) reached.add(directory);
    return reached;
  }

  /** Resolves the symbolic links in `path`, which may be a file or a directory. */
  #toCanonicalPath(path: string): string {
    const { workspace } = this.files;
    return /\.(?:ya?ml|json)$/i.test(path) ? workspace.resolveFilePath(path) : workspace.resolveDirectoryPath(path);
  }

  #isAuxiliary(path: string): boolean {
    return (this.#patches.has(path) || this.#dataFiles.has(path)) && !this.#includers.has(path);
  }

  /** Returns the generator entries that reference `path`, its directory, or a kustomization that includes it. */
  #findContainedFiles(path: string): ContainedFile[] {
    return [...this.#collectIncludingPaths(path).add(dirname(path))].flatMap(
      (currentPath) => this.#containedFiles.get(currentPath) ?? [],
    );
  }

  #isInChart(directory: string): boolean {
    return this.#inChart.getOrInsertComputed(directory, () => {
      const parent = dirname(directory);
      const isTemplates =
        basename(directory) === 'templates' && this.files.workspace.exists(join(parent, 'Chart.yaml'));
      return isTemplates || (parent !== directory && this.#isInChart(parent));
    });
  }

  #readGenerators(source: Source): void {
    const directory = this.getRunnerDirectory(source) ?? dirname(source.path);
    for (const generator of parseDocumentValues(source).filter(isObject)) {
      const { group, kind } = getGroupVersionKind(generator);
      for (const file of findContainer(group, kind)?.listFiles?.(generator) ?? []) {
        if (file.path !== '')
          appendToList(this.#containedFiles, this.#toCanonicalPath(resolve(directory, file.path)), file);
      }
    }
  }
}

function appendToList<T>(lists: Map<string, T[]>, key: string, item: T): void {
  lists.getOrInsertComputed(key, () => []).push(item);
}
