import { dirname, sep } from 'node:path';
import { FieldSet } from '../core/field-set.ts';
import type { Source } from '../lang/yaml/source.ts';
import { KindDefinition } from '../schema/openapi/definition.ts';
import { CRD, isCrd, getCrdGroupKind, getCrdSchemas } from '../schema/openapi/documents.ts';
import type { FileDefinitions } from '../schema/openapi/known-schemas.ts';
import type { SourceReader } from './source-reader.ts';
import { Inventory, type InventoryEntry } from './inventory.ts';

const GROUP_KEY = /group["']? ?:\s{0,80}["']?([a-z\d.-]{1,253})/g;

type SourcesByGroup = ReadonlyMap<string, readonly { readonly source: Source }[]>;

/** The CRDs in the input files. A CRD is parsed only when an object of its kind is encountered. */
export class FileCrds implements FileDefinitions {
  readonly #inventory: Inventory;
  readonly #namedSources: SourcesByGroup;
  readonly #appliedEntriesByKind = new Map<string, InventoryEntry[]>();
  #contextSources: SourcesByGroup | undefined;
  readonly #reader: SourceReader;

  constructor(reader: SourceReader) {
    this.#reader = reader;
    this.#inventory = new Inventory(reader, [CRD]);
    this.#namedSources = indexSourcesByGroup(reader.layout.files.sources);
  }

  /** False if none of the named files contains a CRD. */
  get mayApply(): boolean {
    return this.#namedSources.size > 0;
  }

  listApplied(group: string, kind: string): KindDefinition[] {
    return this.#getAppliedEntries(group, kind).map(createDefinition);
  }

  /**
   * Returns the file of a kind's CRD if it may be obsolete: it was only found by searching the same directory tree as
   * the object in `source`, where it may be a vendored copy, a backup or a test fixture. Returns undefined if the user
   * named the CRD, or it is in the object's own file.
   * @param trustsAdjacent Whether a CRD in the object's directory, or in one above it, counts as current.
   */
  findUncertainFile(group: string, kind: string, { path }: Source, trustsAdjacent: boolean): string | undefined {
    const sources = this.#getAppliedEntries(group, kind).map(({ source }) => source);
    const isUncertain = (crd: Source): boolean =>
      crd.origin === 'found' &&
      crd.path !== path &&
      !(trustsAdjacent && isInside(path, dirname(crd.path))) &&
      this.#reader.layout.files.roots.some((directory) => isInside(path, directory) && isInside(crd.path, directory));
    return sources.every(isUncertain) ? sources[0]?.file : undefined;
  }

  #getAppliedEntries(group: string, kind: string): InventoryEntry[] {
    const key = `${group}/${kind}`;
    const entries =
      this.#appliedEntriesByKind.get(key) ??
      this.#findEntries(this.#namedSources, group, kind).filter((entry) => this.#isApplied(entry));
    this.#appliedEntriesByKind.set(key, entries);
    return entries;
  }

  listCandidates(group: string, kind: string): (KindDefinition | undefined)[] {
    const named = this.#findEntries(this.#namedSources, group, kind).filter((entry) => !this.#isApplied(entry));
    const contextEntries = this.#findEntries(
      (this.#contextSources ??= indexSourcesByGroup(this.#reader.layout.files.context)),
      group,
      kind,
    );
    return [...named, ...contextEntries].map((entry) => (this.#isPatched(entry) ? undefined : createDefinition(entry)));
  }

  #findEntries(sources: SourcesByGroup, group: string, kind: string): InventoryEntry[] {
    const matchingSources = (sources.get(group) ?? [])
      .map(({ source }) => source)
      .filter(({ text }) => text.includes(kind));
    const entries = this.#inventory.listEntries(CRD, matchingSources);
    return entries.filter(({ object }) => isCrd(object) && getCrdGroupKind(object) === `${group}/${kind}`);
  }

  /** Returns whether the CRD in `entry` is applied to this cluster unmodified. */
  #isApplied(entry: InventoryEntry): boolean {
    const versions = Object.keys(getCrdSchemas(entry.object).versions);
    const hasUnknownVersions = versions.length === 0 || versions.some(this.#reader.placeholders.hasPlaceholder);
    return entry.isLiteral && !entry.applyMode && !hasUnknownVersions && !this.#isPatched(entry);
  }

  #isPatched({ source, object }: InventoryEntry): boolean {
    const stages = this.#reader.layout.getBuilds(source, object)?.stages ?? [];
    return new FieldSet(stages.flatMap(({ patched }) => patched)).overlaps(['spec', 'versions']);
  }
}

function isInside(path: string, directory: string): boolean {
  return path.startsWith(directory.endsWith(sep) ? directory : directory + sep);
}

function createDefinition({ object }: InventoryEntry): KindDefinition {
  return new KindDefinition(getCrdSchemas(object));
}

/** Indexes the `sources` that may contain a CRD by each API group that they mention. */
function indexSourcesByGroup(sources: readonly Source[]): SourcesByGroup {
  const mentions = sources
    .filter(({ text }) => text.includes(CRD.kind))
    .flatMap((source) => {
      const groups = new Set(Array.from(source.text.matchAll(GROUP_KEY), ([, group = '']) => group));
      return [...groups].map((group) => ({ group, source }));
    });
  return Map.groupBy(mentions, ({ group }) => group);
}
