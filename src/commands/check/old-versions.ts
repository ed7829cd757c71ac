import { basename, resolve, sep } from 'node:path';
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import type { SourceFacts } from '../../core/source-facts.ts';
import type { UnknownFields } from '../../core/unknown-fields.ts';
import type { Source } from '../../lang/yaml/source.ts';
import type { SourceObject } from '../../render/source-objects.ts';
import type { UnparsableDocument } from '../../render/documents.ts';
import { findWrapper } from '../../render/policy-generator/wrapper.ts';
import { isCovered, type CoveredManifest, type Manifest } from '../../render/manifest.ts';
import type { DocumentFacts } from '../../render/source-inspector.ts';
import type { Renderer } from '../../render/renderer.ts';

/** The version of an input in `--old`. */
export interface OldVersion {
  readonly object: JsonObject;
  readonly sourceFacts: SourceFacts | undefined;
  readonly unknownFields?: UnknownFields | undefined;
  /** Whether the input equals this version, and therefore cannot introduce a violation. */
  readonly isUnchanged: boolean;
}

/** The data that pairs an input with its old version. */
interface VersionEntry {
  readonly identity: string;
  readonly object: JsonObject;
  readonly source: Source;
  readonly sourceFacts?: SourceFacts | undefined;
  readonly unknownFields?: UnknownFields | undefined;
  /** Whether `identity` has a name in it. Without one, it identifies the input only within its file. */
  readonly isNamed: boolean;
  /**
   * False for an object that cannot be updated because it is invalid or unnamed. It is paired only with an equal input.
   */
  readonly wasApplicable: boolean;
}

/** The old versions whose paths end with the same segments. `children` adds one segment, from the file name upward. */
class PathSuffixNode {
  readonly entries: VersionEntry[] = [];
  readonly children = new Map<string, PathSuffixNode>();
}

/** Pairs each input with its version in `--old`. Every input must be looked up once, in the order of its file. */
export class OldVersions {
  readonly #root = new PathSuffixNode();
  readonly #entriesByRelativePath = new Map<string, VersionEntry[]>();
  readonly #lookupCounts = new Map<string, number>();

  constructor(renderer: Renderer) {
    for (const source of renderer.files.sources) {
      for (const input of renderer.renderSource(source)) {
        if (input.is === 'broken') this.#addEntry(createUnparsableEntry(input, source));
        else if (input.is !== 'skip' && input.sourceFacts) this.#addEntry(createFactsEntry(input, source));
        if (input.is !== 'object') continue;
        if (isCovered(input)) this.#addEntry(createObjectEntry(input));
        if (findWrapper(input)) this.#addEntry(createWrappedEntry(input));
      }
    }
  }

  find(manifest: CoveredManifest): OldVersion | undefined {
    return this.#findOldVersion(createObjectEntry(manifest));
  }

  /** Returns the old version of a manifest that a generator wraps in a policy. */
  findWrapped(sourceObject: SourceObject): OldVersion | undefined {
    return this.#findOldVersion(createWrappedEntry(sourceObject));
  }

  /** Returns the old version of an input with source facts, if that version has source facts too. */
  findWithFacts(input: Manifest | DocumentFacts, source: Source): OldVersion | undefined {
    return this.#findOldVersion(createFactsEntry(input, source));
  }

  /** Whether `--old` has the same unparsable document. */
  hasUnparsable(unparsable: UnparsableDocument, source: Source): boolean {
    return source.origin !== 'piped' && this.#findOldVersion(createUnparsableEntry(unparsable, source)) !== undefined;
  }

  #addEntry(entry: VersionEntry): void {
    let node = this.#root;
    for (const key of getTrieKeys(entry)) {
      node = node.children.getOrInsertComputed(key, () => new PathSuffixNode());
      node.entries.push(entry);
    }
    this.#entriesByRelativePath.getOrInsert(getRelativePathKey(entry), []).push(entry);
  }

  /**
   * A repository may define one name once for each cluster, so only the versions with the most similar path count. Among
   * those, an equal one is preferred, and then the one at the same index in its file.
   */
  #findOldVersion(entry: VersionEntry): OldVersion | undefined {
    const lookupKey = JSON.stringify([entry.identity, entry.source.file]);
    const index = this.#lookupCounts.get(lookupKey) ?? 0;
    this.#lookupCounts.set(lookupKey, index + 1);

    const atSamePath = this.#entriesByRelativePath.get(getRelativePathKey(entry)) ?? [];
    const nearest = this.#findNearestEntries(entry);
    const isEqual = (old: VersionEntry | undefined): boolean =>
      old !== undefined && jsonEqual(old.object, entry.object);
    const equal = isEqual(atSamePath[index]) ? atSamePath[index] : (nearest.find(isEqual) ?? atSamePath.find(isEqual));
    if (equal) return toOldVersion(equal, true);

    const applicable = nearest.filter(({ wasApplicable }) => wasApplicable);
    const last = applicable.at(-1);
    const old = applicable.filter(({ source }) => source === last?.source)[index] ?? last;
    return old && toOldVersion(old, false);
  }

  #findNearestEntries(entry: VersionEntry): readonly VersionEntry[] {
    let node: PathSuffixNode | undefined;
    for (const key of getTrieKeys(entry)) {
      const child = (node ?? this.#root).children.get(key);
      if (!child) break;
      node = child;
    }
    const { isNamed, source } = entry;
    const entries = node?.entries ?? [];
    // A file found in a directory has the same name in both trees. Two explicit path arguments may have different
    // names.
    const isOtherFile = source.origin === 'found' && basename(entries[0]?.source.file ?? '') !== basename(source.file);
    if (!isNamed && isOtherFile) return [];
    const atSamePath = entries.filter((old) => old.source.relativePath === source.relativePath);
    return atSamePath.length > 0 ? atSamePath : entries;
  }
}

function toOldVersion({ object, sourceFacts, unknownFields }: VersionEntry, isUnchanged: boolean): OldVersion {
  return { object, sourceFacts, unknownFields, isUnchanged };
}

function getTrieKeys({ identity, source }: VersionEntry): string[] {
  return [identity, ...resolve(source.file).split(sep).reverse()];
}

function getRelativePathKey({ identity, source }: VersionEntry): string {
  return JSON.stringify([identity, source.relativePath]);
}

function createObjectEntry({
  locator,
  path,
  object,
  type,
  namespace,
  unknownFields,
  inTemplate,
}: CoveredManifest): VersionEntry {
  const { source } = locator.document;
  const getSourceValue = (key: string): string => {
    const value = stringAt(object, 'metadata', key);
    // Tokens are numbered in order, so an unrelated edit renames them. The action's own text is compared instead.
    return inTemplate && unknownFields.covers(['metadata', key])
      ? source.getLineText(locator.locateKey([...path, 'metadata', key]).line).trim()
      : value;
  };
  const name = getSourceValue('name');
  return {
    identity: JSON.stringify([type.covered.group, type.kind, namespace ?? getSourceValue('namespace'), name]),
    object,
    source,
    // Only the fields are retained, since `unknownFields` refers to the parsed document.
    unknownFields: unknownFields.copyFields(),
    isNamed: name !== '',
    wasApplicable: name !== '' && type.findings.every(({ severity }) => severity !== 'deny'),
  };
}

function createFactsEntry(input: Manifest | DocumentFacts, source: Source): VersionEntry {
  const { object, sourceFacts } = input;
  const identity = JSON.stringify(['facts', stringAt(object, 'kind'), stringAt(object, 'metadata', 'name')]);
  if (input.is === 'facts' || !isCovered(input))
    return { identity, object, source, sourceFacts, isNamed: false, wasApplicable: true };
  const entry = createObjectEntry(input);
  return { ...entry, identity: `facts ${entry.identity}`, sourceFacts };
}

/** The generator names the policy, so the manifest's own name identifies it only within its file. */
function createWrappedEntry({ object, locator }: SourceObject): VersionEntry {
  const identity = JSON.stringify([stringAt(object, 'kind'), stringAt(object, 'metadata', 'name')]);
  return { identity, object, source: locator.document.source, isNamed: false, wasApplicable: true };
}

function createUnparsableEntry({ text }: UnparsableDocument, source: Source): VersionEntry {
  return { identity: 'broken', object: { text: text.trim() }, source, isNamed: false, wasApplicable: false };
}
