import { dirname, resolve } from 'node:path';
import { Budget, COMMAND_LIMITS } from '../core/budget.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { getApiVersion, findKind, isOfKind, matchesKind, type Kind } from '../core/kind.ts';
import { getGroupVersionKind } from '../core/object.ts';
import { Path } from '../core/path.ts';
import { resolveTokens, UnknownFields } from '../core/unknown-fields.ts';
import { splitDocuments, Source } from '../lang/yaml/source.ts';
import type { ObjectLoader, ApplyMode } from './container.ts';
import type { ObjectNode } from './embedded/node.ts';
import { MAX_EMBEDDING_DEPTH, walkEmbeddedObjects } from './embedded/walk.ts';
import { findContainer, CONTAINERS } from './containers.ts';
import { KINDS } from '../kinds/index.ts';
import { PLACEMENT } from '../kinds/ocm.ts';
import { CONFIGURATION_POLICY, PLACEMENT_RULE } from '../kinds/policy.ts';
import { isBareSpec } from './source-objects.ts';
import type { SourceReader } from './source-reader.ts';
import type { ObjectIdentity } from './kustomize/targets.ts';
import { parseDocumentValues } from '../workspace/file-set.ts';

/** An object that the files contain, or that a generator among them outputs. */
export interface InventoryEntry {
  readonly object: JsonObject;
  readonly source: Source;
  /** The fields that a template prints. */
  readonly unknownFields: UnknownFields;
  /** Set when a policy or a generator delivers the object to clusters, which may include the hub. */
  readonly applyMode: ApplyMode | undefined;
  /** False for an object that a template or a generator produces. */
  readonly isLiteral: boolean;
  /** Whether the object shows that the repository manages its kind on the hub. */
  readonly isManaged: boolean;
  /** Whether fields outside `metadata` may differ from their source values when the object is applied. */
  readonly isPatched?: boolean | undefined;
  /** The object's identity in each kustomize build. */
  readonly builtIdentities: readonly ObjectIdentity[];
}

const EMBEDDING_KINDS = KINDS.filter(({ embeds }) => embeds);
const UNPARSED_CAUSES = ['template', 'type'];
const MAX_VARIANT_COUNT = 16;
const UNKNOWN_NAME = new UnknownFields({ findFields: () => [{ path: ['metadata', 'name'], cause: 'placeholder' }] });

type TextFilter = (text: string) => boolean;

/**
 * The objects in the files that rules may query. A file is parsed once, on the first query for a kind that it mentions.
 */
export class Inventory {
  readonly #entries = new Map<Source, InventoryEntry[]>();
  readonly #matchesAnyKind: TextFilter;
  readonly #reader: SourceReader;
  readonly #kinds: readonly Kind[];

  /** @param kinds Every kind that may be queried. */
  constructor(reader: SourceReader, kinds: readonly Kind[]) {
    this.#reader = reader;
    this.#kinds = kinds;
    const filters = kinds.map(createKindFilter);
    this.#matchesAnyKind = (text) => filters.some((matchesText) => matchesText(text));
  }

  listEntries(kind: Kind, sources: readonly Source[]): InventoryEntry[] {
    const matchesText = createKindFilter(kind);
    return sources.flatMap((source) =>
      matchesText(source.text) ? this.#getSourceEntries(source).filter(({ object }) => isOfKind(kind, object)) : [],
    );
  }

  #getSourceEntries(source: Source): InventoryEntry[] {
    return this.#entries.getOrInsertComputed(source, () => [...this.#readEntries(source)]);
  }

  *#readEntries(source: Source): Generator<InventoryEntry> {
    const { layout } = this.#reader;
    const loadObjects: ObjectLoader = (path, keyword) => {
      const objects = layout
        .listSources(resolve(layout.getRunnerDirectory(source) ?? dirname(source.path), path))
        .flatMap(splitDocuments)
        .flatMap(({ text }) =>
          text.includes(keyword) ? parseDocumentValues(new Source('', text)).filter(isObject) : {},
        );
      return objects.length > 0 ? objects : undefined;
    };
    let hasUnparsed = false;
    for (const input of this.#reader.readObjects(source, this.#matchesAnyKind)) {
      if (input.is === 'broken' || (input.is === 'skip' && UNPARSED_CAUSES.includes(input.cause))) hasUnparsed = true;
      if (input.is !== 'object' || input.applyMode === 'absent') continue;
      const { object, applyMode, outer, locator } = input;
      const unknownFields = resolveTokens(object, 'placeholder', locator.document.tokens);
      if (this.#kinds.some((kind) => isOfKind(kind, object))) {
        const builds = outer ? undefined : layout.getBuilds(source, object);
        const builtIdentities = builds?.finalIdentities ?? [];
        const isPatched = builds?.stages.some(({ patched }) => patched.some(([key]) => key !== 'metadata'));
        yield {
          object,
          source,
          unknownFields,
          applyMode,
          isLiteral: !locator.document.isCertain,
          isManaged: !applyMode,
          isPatched,
          builtIdentities,
        };
      }
      for (const inner of this.#listEmbeddedObjects(object, unknownFields)) {
        if (this.#kinds.some((kind) => isOfKind(kind, inner.object)))
          yield {
            object: inner.object,
            unknownFields: resolveTokens(inner.object, 'template', inner.templating.tokens),
            source,
            applyMode: 'partial',
            isLiteral: false,
            isManaged: false,
            builtIdentities: [],
          };
      }
      const { group, kind } = getGroupVersionKind(object);
      for (const generated of findContainer(group, kind)?.generates?.listObjects(object, loadObjects) ?? []) {
        const { finalIdentities } = layout.getGeneratedBuilds(source, generated);
        // A generated Placement belongs to one policy. It does not show that the repository also manages the Placements
        // that other objects reference.
        const isManaged =
          !applyMode && ![PLACEMENT, PLACEMENT_RULE].some((placementKind) => isOfKind(placementKind, generated));
        yield {
          object: generated,
          source,
          unknownFields: resolveTokens(generated, 'placeholder', locator.document.tokens),
          applyMode,
          isLiteral: false,
          isManaged,
          builtIdentities: finalIdentities,
        };
      }
    }
    // An unparsable file may contain any object of the kinds that it mentions.
    for (const kind of hasUnparsed
      ? this.#kinds.filter((candidateKind) => createKindFilter(candidateKind)(source.text))
      : []) {
      const object = { apiVersion: getApiVersion(kind), kind: kind.kind, metadata: {} };
      yield {
        object,
        source,
        unknownFields: UNKNOWN_NAME,
        applyMode: 'partial',
        isLiteral: false,
        isManaged: false,
        isPatched: true,
        builtIdentities: [],
      };
    }
  }

  /** Returns the objects, at any depth, that the policy or ManifestWork `rawObject` would create. */
  #listEmbeddedObjects(rawObject: JsonObject, unknownFields: UnknownFields): ObjectNode[] {
    const findEmbeddingKind = (group: string, kind: string): Kind | undefined => findKind(EMBEDDING_KINDS, group, kind);
    const type = getGroupVersionKind(rawObject);
    const [object, kind] = isBareSpec(rawObject)
      ? [{ spec: rawObject }, CONFIGURATION_POLICY]
      : [rawObject, findEmbeddingKind(type.group, type.kind)];
    if (!kind) return [];
    const templating = { limit: MAX_VARIANT_COUNT, tokens: unknownFields.syntax.tokens };
    const nodes: ObjectNode[] = [];
    walkEmbeddedObjects(
      { object, kind, at: Path.root, depth: 0, unknownFields, templating },
      {
        findKind: findEmbeddingKind,
        visitNode: (node) => {
          if (!node.variant && node.depth <= MAX_EMBEDDING_DEPTH) nodes.push(node);
          return true;
        },
        rawText: { budget: new Budget(COMMAND_LIMITS), shouldParse: this.#matchesAnyKind },
      },
    );
    return nodes;
  }
}

/** Returns a fast prefilter that is false only for a text that neither contains nor generates the given kind. */
function createKindFilter({ group, kind }: Kind): TextFilter {
  const kindPattern = new RegExp(`\\b${kind.replace('*', '\\w*')}(?:List)?\\b(?!:)`);
  const generators = CONTAINERS.filter(({ generates }) =>
    generates?.kinds.some((generatedKind) => matchesKind(generatedKind, group, kind)),
  );
  return (text) =>
    (text.includes(group) && kindPattern.test(text)) || generators.some((generator) => text.includes(generator.kind));
}
