// Indexes a repository for reference checks: where it stores each kind, and every name that its objects may have once
// built.
import { dirname } from 'node:path';
import { toCacheItem, UNKNOWN_NAMESPACE_NAME, type Item, type Repository, type Resource } from '../../core/cluster.ts';
import { jsonEqual } from '../../core/json.ts';
import type { Source } from '../../lang/yaml/source.ts';
import type { Renderer } from '../../render/renderer.ts';
import type { InventoryEntry, Inventory } from '../../render/inventory.ts';
import type { Placeholders } from '../../render/unknown/placeholders.ts';

/**
 * The maximum number of names compared with a missing name for a suggestion. Above it, names in the same directory take
 * priority.
 */
const MAX_COMPARED_NAMES = 500;

/** One name and namespace under which an object may be applied to the cluster. */
interface IndexEntry {
  readonly item: Item<object>;
  readonly namespace: string;
  readonly file: string;
  /** The known prefix of the name, if the full name is unknown. */
  readonly prefix: string | undefined;
  /** Whether a field that rules read is unknown, because it has a placeholder or may be patched. */
  readonly hasUnknownFields: boolean;
  /** Whether the entry shows that the repository manages objects of this kind in this namespace or directory. */
  readonly isManaged: boolean;
}

/** Returns whether both the name and the namespace are unknown, as in a template that takes both from its values. */
function isAnonymous({ prefix, namespace }: IndexEntry): boolean {
  return prefix === '' && namespace === UNKNOWN_NAMESPACE_NAME;
}

function isBuiltIn({ builtIn = [] }: Resource, name: string, namespace = ''): boolean {
  return builtIn.some((pattern) =>
    pattern instanceof RegExp ? pattern.test(name) : [name, `${namespace}/${name}`].includes(pattern),
  );
}

/** The objects of one resource that may be in one namespace. */
class CandidateSet {
  readonly #names: ReadonlySet<string>;
  readonly #prefixes: ReadonlySet<string>;
  readonly #hasUnknownFields: boolean;
  readonly #entries: readonly IndexEntry[];

  constructor(entries: readonly IndexEntry[]) {
    this.#entries = entries;
    this.#names = new Set(entries.map(({ item }) => item.name));
    this.#prefixes = new Set(entries.flatMap((entry) => (isAnonymous(entry) ? [] : (entry.prefix ?? []))));
    this.#hasUnknownFields = entries.some(({ hasUnknownFields }) => hasUnknownFields);
  }

  mayContainName(name: string): boolean {
    if (this.#names.has(name)) return true;
    for (let end = 0; end <= Math.min(name.length, 253); end++) if (this.#prefixes.has(name.slice(0, end))) return true;
    return false;
  }

  mayMatch(predicate: (item: Item<object>) => boolean): boolean {
    return this.#hasUnknownFields || this.#entries.some(({ item }) => predicate(item));
  }
}

/** The index entries of one resource. */
class ResourceIndex {
  readonly #all: CandidateSet;
  readonly #byNamespace: ReadonlyMap<string, CandidateSet>;
  /** The names of the managed entries, keyed by namespace, directory or both. */
  readonly #names = new Map<string, string[]>();
  readonly #filesWithManagedEntries = new Set<string>();
  readonly #directoriesWithAnonymous: ReadonlySet<string>;

  constructor(entries: readonly IndexEntry[]) {
    this.#all = new CandidateSet(entries);
    const groups = Map.groupBy(entries, ({ namespace }) => namespace);
    this.#byNamespace = new Map([...groups].map(([namespace, group]) => [namespace, new CandidateSet(group)]));
    this.#directoriesWithAnonymous = new Set(entries.filter(isAnonymous).map(({ file }) => dirname(file)));
    for (const { item, namespace, file, isManaged } of entries) {
      if (!isManaged) continue;
      const directory = dirname(file);
      this.#filesWithManagedEntries.add(file);
      for (const scopeKey of ['', `in ${namespace}`, `at ${directory}`, `${namespace} at ${directory}`]) {
        const names = this.#names.get(scopeKey) ?? [];
        this.#names.set(scopeKey, names);
        names.push(item.name);
      }
    }
  }

  getCandidates(namespace: string | undefined): CandidateSet[] {
    if (!namespace || namespace === UNKNOWN_NAMESPACE_NAME) return [this.#all];
    return [namespace, UNKNOWN_NAMESPACE_NAME].flatMap((key) => this.#byNamespace.get(key) ?? []);
  }

  /**
   * Returns whether a reference in `file` may refer to an object with an unknown name and namespace. If `file` contains
   * other objects of the kind, only an anonymous object in the same directory counts.
   */
  mayReferToAnonymous(file: string): boolean {
    const directories = this.#directoriesWithAnonymous;
    return this.#filesWithManagedEntries.has(file) ? directories.has(dirname(file)) : directories.size > 0;
  }

  getNamesInDirectory(namespace: string | undefined, directory: string): readonly string[] | undefined {
    return this.#names.get(
      !namespace || namespace === UNKNOWN_NAMESPACE_NAME ? `at ${directory}` : `${namespace} at ${directory}`,
    );
  }

  /**
   * Returns the names in `namespace`. If the namespace of either object is unknown, returns the names in `directory`.
   */
  getNamesInNamespace(namespace: string | undefined, directory: string): readonly string[] | undefined {
    if (!namespace) return this.#names.get('');
    if (namespace === UNKNOWN_NAMESPACE_NAME) return this.getNamesInDirectory(namespace, directory);
    return this.#names.get(`in ${namespace}`) ?? this.#names.get(`${UNKNOWN_NAMESPACE_NAME} at ${directory}`);
  }
}

export class RepositoryIndex {
  readonly #indexes = new Map<Resource, ResourceIndex>();
  readonly #renderer: Renderer;
  readonly #inventory: Inventory;
  readonly #placeholders: Placeholders;

  constructor(renderer: Renderer, inventory: Inventory, placeholders: Placeholders) {
    this.#renderer = renderer;
    this.#inventory = inventory;
    this.#placeholders = placeholders;
  }

  /** Returns the repository view for the objects in the given source. */
  createView({ path }: Source): Repository {
    const directory = dirname(path);
    const isMissing = (
      resource: Resource,
      namespace: string | undefined,
      hasMatch: (candidates: CandidateSet) => boolean,
    ): boolean => {
      const index = this.#getResourceIndex(resource);
      return (
        index.getNamesInNamespace(namespace, directory) !== undefined && !index.getCandidates(namespace).some(hasMatch)
      );
    };
    return {
      isNameMissing: (resource, name, namespace) =>
        !isBuiltIn(resource, name, namespace) &&
        !this.#getResourceIndex(resource).mayReferToAnonymous(path) &&
        isMissing(resource, namespace, (candidates) => candidates.mayContainName(name)),
      isMatchMissing: (resource, predicate, namespace) =>
        isMissing(resource, namespace, (candidates) =>
          candidates.mayMatch(predicate as (item: Item<object>) => boolean),
        ),
      listNames: (resource, namespace) => {
        const index = this.#getResourceIndex(resource);
        const allNames = index.getNamesInNamespace(namespace, directory) ?? [];
        const directoryNames =
          allNames.length > MAX_COMPARED_NAMES ? index.getNamesInDirectory(namespace, directory) : undefined;
        return (directoryNames ?? allNames).slice(0, MAX_COMPARED_NAMES);
      },
    };
  }

  #getResourceIndex(resource: Resource): ResourceIndex {
    return this.#indexes.getOrInsertComputed(resource, () => {
      const entries = this.#inventory.listEntries(resource, [
        ...this.#renderer.files.sources,
        ...this.#renderer.files.context,
      ]);
      return new ResourceIndex(entries.flatMap((entry) => this.#createIndexEntries(entry, resource)));
    });
  }

  #createIndexEntries(entry: InventoryEntry, resource: Resource): IndexEntry[] {
    const placeholders = this.#placeholders;
    const file = entry.source.path;
    const isBuilt = entry.builtIdentities.length > 0;
    // A file that specifies its own namespace may also be applied without kustomize.
    const mayApplyUnbuilt = !isBuilt || this.#renderer.resolveMetadata(entry, resource).namespace !== undefined;
    return [...entry.builtIdentities, ...(mayApplyUnbuilt ? [undefined] : [])].flatMap((result) => {
      const resolved = this.#renderer.resolveMetadata(entry, resource, result);
      const item = toCacheItem(resource, resolved.object);
      const isPatched = (key: string): boolean => result?.patched?.includes(key) ?? false;
      const namespace = isPatched('namespace')
        ? UNKNOWN_NAMESPACE_NAME
        : (resolved.namespace ?? UNKNOWN_NAMESPACE_NAME);
      const body = { ...item, name: '', namespace: '' };
      const hasUnknownFields =
        entry.isPatched === true || placeholders.findFields(body).length > 0 || entry.unknownFields.isCopiedInto(body);
      // kustomize can be configured to rename references too, so a name without its prefix or suffix may still be
      // valid.
      return (result?.names ?? [item.name]).map((name): IndexEntry => {
        const prefix = isPatched('name') ? '' : this.#getKnownPrefix(name, entry);
        const isManaged = entry.isManaged && prefix === undefined && isBuilt === (result !== undefined);
        return { item: { ...item, name }, namespace, file, prefix, hasUnknownFields, isManaged };
      });
    });
  }

  /**
   * Returns the prefix of `name` before its first placeholder, or undefined if it has none. A custom token may start
   * with any letter, so the prefix is then ''.
   */
  #getKnownPrefix(name: string, { unknownFields }: InventoryEntry): string | undefined {
    const field = unknownFields.fields.find(({ path }) => jsonEqual(path, ['metadata', 'name']));
    if (!field && !this.#placeholders.hasPlaceholder(name)) return undefined;
    const { text = name, prefix: printedPrefix = '' } = field ?? {};
    // kustomize may have added a prefix to the name in the file.
    const knownText = field ? name.slice(0, Math.max(name.indexOf(text), 0)) + printedPrefix : name;
    const prefix = /^[a-z\d.-]*/.exec(knownText)?.[0] ?? '';
    return prefix === name || this.#placeholders.hasPlaceholder(prefix) ? '' : prefix;
  }
}
