import { dirname, resolve } from 'node:path';
import { isObject, getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import type { Labels } from '../../core/object.ts';
import type { Source } from '../../lang/yaml/source.ts';
import { parseDocumentValues, type FileSet } from '../../workspace/file-set.ts';
import {
  readReferencedContent,
  collectEdits,
  collectPatchFiles,
  parseContentReference,
  type Edit,
  type PatchFile,
  type Transformer,
} from './edits.ts';
import { getLiteralTargetName, matchesTarget, type ObjectIdentity } from './targets.ts';

/** The keys under which a kustomization lists its inputs. */
export const INCLUDING_KEYS = ['resources', 'bases', 'components'];
/** The keys whose effect is reflected in the manifests. */
const EVALUATED_KEYS = new Set([
  ...['apiVersion', 'kind', 'metadata', ...INCLUDING_KEYS],
  ...['namespace', 'namePrefix', 'nameSuffix', 'labels', 'commonLabels'],
]);
/** Matches the entries that kustomize treats as a Git repository or a URL rather than a path. */
const REMOTE_PATTERN = /^(?:[a-z]+:\/\/|git::|[\w.-]+@|[\w-]+(?:\.[\w-]+)+(?::\d+)?[/:])/i;

/** An entry that is not an existing local file or directory. */
export interface AbsentEntry {
  readonly key: string;
  readonly index: number;
  readonly text: string;
  readonly isRemote: boolean;
}

/** One kustomization file. All paths that it returns are absolute. */
export class Kustomization {
  readonly directory: string;
  readonly #config: unknown;
  #edits: Record<'early' | 'late', Map<string, Edit[]>> | undefined;
  #components: Kustomization[] | undefined;
  #transformers: Transformer[] | undefined;
  readonly source: Source;
  readonly #files: FileSet;
  readonly #kustomizations: ReadonlyMap<string, Kustomization>;

  /** @param kustomizations All kustomizations, keyed by directory. */
  constructor(source: Source, files: FileSet, kustomizations: ReadonlyMap<string, Kustomization>) {
    this.source = source;
    this.#files = files;
    this.#kustomizations = kustomizations;
    this.directory = dirname(source.path);
    this.#config = parseDocumentValues(source)[0];
  }

  /** Returns the paths of the files and directories listed under `keys`. */
  listPaths(...keys: readonly string[]): string[] {
    const entries = keys.flatMap((key) => getListAt(this.#config, key));
    return entries.flatMap((entry) => parseContentReference(entry, this.directory).path ?? []);
  }

  listAbsentEntries(): AbsentEntry[] {
    return INCLUDING_KEYS.flatMap((key) =>
      getListAt(this.#config, key).flatMap((text, index) =>
        typeof text !== 'string' || text.includes('\n') || this.#files.workspace.exists(resolve(this.directory, text))
          ? []
          : { key, index, text, isRemote: REMOTE_PATTERN.test(text) },
      ),
    );
  }

  getUnevaluatedSettings(): JsonObject {
    const entries = isObject(this.#config) ? Object.entries(this.#config) : [];
    return Object.fromEntries(entries.filter(([key]) => !EVALUATED_KEYS.has(key)));
  }

  get components(): readonly Kustomization[] {
    return (this.#components ??= this.listPaths('components').flatMap(
      (path) => this.#kustomizations.get(this.#files.workspace.resolveDirectoryPath(path)) ?? [],
    ));
  }

  listPatchFiles(): PatchFile[] {
    return collectPatchFiles({ config: this.#config, directory: this.directory }, this.#readTransformers());
  }

  /** Returns the paths of the files that become the data of a ConfigMap or a Secret. */
  listDataFiles(): string[] {
    return ['configMapGenerator', 'secretGenerator']
      .flatMap((key) => getListAt(this.#config, key).flatMap((generator) => getListAt(generator, 'files')))
      .map((entry) => resolve(this.directory, stringAt(entry).replace(/^[^=]*=/, '')));
  }

  findEdits(identity: ObjectIdentity, phase: 'early' | 'late'): Edit[] {
    const byName = (this.#edits ??= this.#readEdits())[phase];
    const names = identity.patched?.includes('name') ? byName.keys() : new Set(['', ...identity.names]);
    return [...names]
      .flatMap((name) => byName.get(name) ?? [])
      .filter(({ target, rejects = [] }) => {
        // After a metadata patch, it is unknown whether `reject` matches, so the object counts as edited.
        const isRejected = !identity.patched && rejects.some((selector) => matchesTarget(selector, identity));
        return matchesTarget(target, identity) && !isRejected;
      });
  }

  /**
   * Returns `identity` with this kustomization's name prefix, name suffix, namespace, labels and annotations applied.
   */
  transformIdentity(identity: ObjectIdentity): ObjectIdentity {
    const { names, namespaces, labels, annotations } = identity;
    const config = this.#config;
    const name = stringAt(config, 'namePrefix') + names[0] + stringAt(config, 'nameSuffix');
    const namespace = stringAt(config, 'namespace') || namespaces[0];
    const pairs = getListAt(config, 'labels').map((labelEntry) => valueAt(labelEntry, 'pairs'));
    return {
      ...identity,
      names: name === names[0] ? names : [name, ...names],
      namespaces: namespace === namespaces[0] ? namespaces : [namespace, ...namespaces],
      labels: [...pairs, valueAt(config, 'commonLabels')].reduce(mergeLabels, labels),
      annotations: mergeLabels(annotations, valueAt(config, 'commonAnnotations')),
    };
  }

  #readEdits(): Record<'early' | 'late', Map<string, Edit[]>> {
    const { early, late } = collectEdits(
      { config: this.#config, directory: this.directory },
      this.#readTransformers(),
      this.#files,
    );
    const groupByName = (edits: readonly Edit[]): Map<string, Edit[]> =>
      Map.groupBy(edits, ({ target }) => getLiteralTargetName(target));
    return { early: groupByName(early), late: groupByName(late) };
  }

  /**
   * Reads the `transformers` entries. Each is a file, an inline config, or the directory of a kustomization whose
   * resources are configs.
   */
  #readTransformers(): Transformer[] {
    return (this.#transformers ??= getListAt(this.#config, 'transformers').flatMap((entry) => {
      const reference = parseContentReference(entry, this.directory);
      const inner =
        reference.path === undefined
          ? undefined
          : this.#kustomizations.get(this.#files.workspace.resolveDirectoryPath(reference.path));
      const references = inner ? inner.listPaths('resources').map((path) => ({ path })) : [reference];
      return references.flatMap((configReference) =>
        readReferencedContent(configReference, this.#files).map((config): Transformer => ({
          config,
          directory: this.directory,
        })),
      );
    }));
  }
}

function mergeLabels(labels: Labels, overrides: unknown): Labels {
  return isObject(overrides) ? { ...labels, ...(overrides as Labels) } : labels;
}
