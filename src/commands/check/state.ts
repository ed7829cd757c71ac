import { overlayState } from '../../cluster/overlay.ts';
import { toCacheItem, Unknown, type Item, type Resource } from '../../core/cluster.ts';
import { deepFreeze, jsonEqual } from '../../core/json.ts';
import { matchesKind } from '../../core/kind.ts';
import { mergeClusterItem } from '../../core/merge.ts';
import { metaOf } from '../../core/object.ts';
import { Store, type ClusterState } from '../../core/state.ts';
import type { FileStates } from '../../engine/manifest-review.ts';
import type { Source } from '../../lang/yaml/source.ts';
import { CLUSTER } from '../../kinds/ocm.ts';
import type { Renderer } from '../../render/renderer.ts';
import { Inventory, type InventoryEntry } from '../../render/inventory.ts';
import type { Placeholders } from '../../render/unknown/placeholders.ts';

type FileObject = Pick<InventoryEntry, 'object' | 'unknownFields'>;

/** The objects of one resource in the files. */
interface ResourceObjects {
  /** The objects of the named files, in their source form. */
  readonly source: readonly FileObject[];
  /** Also those of templates and context files, with kustomize's names. Undefined if that changes nothing. */
  readonly inContext: readonly FileObject[] | undefined;
}

/**
 * The cluster states that rules query: the objects of the files, overlaid on the base state. The files are searched for
 * a resource only when a rule queries it, so that no other object is retained.
 */
export class OverlayStates implements FileStates {
  readonly sourceState = this.#createState(({ source }) => source);
  readonly contextState = this.#createState(({ source, inContext }) => inContext ?? source);
  hasContextDifferences = false;
  readonly #objectsByResource = new Map<Resource, ResourceObjects>();
  readonly #base: ClusterState;
  readonly #renderer: Renderer;
  readonly #inventory: Inventory;
  readonly #placeholders: Placeholders;
  readonly #oldRenderer: Renderer | undefined;

  constructor(
    base: ClusterState,
    renderer: Renderer,
    inventory: Inventory,
    placeholders: Placeholders,
    oldRenderer?: Renderer,
  ) {
    this.#oldRenderer = oldRenderer;
    this.#base = base;
    this.#renderer = renderer;
    this.#inventory = inventory;
    this.#placeholders = placeholders;
  }

  #createState(selectObjects: (objects: ResourceObjects) => readonly FileObject[]): ClusterState {
    const states = new Map<Resource, ClusterState>();
    return {
      getStore: (resource, namespace) =>
        states
          .getOrInsertComputed(resource, () =>
            this.#overlayObjects(resource, selectObjects(this.#getObjects(resource))),
          )
          .getStore(resource, namespace),
    };
  }

  #getObjects(resource: Resource): ResourceObjects {
    return this.#objectsByResource.getOrInsertComputed(resource, () => {
      const { sources, context } = this.#renderer.files;
      const { source, built } = this.#listAppliedObjects(sources, resource);
      // Another directory may be for another cluster, so a named object replaces a context object with the same key.
      const namedKeys = new Set(built.map(getObjectKey));
      const contextObjects = this.#listAppliedObjects(context, resource).built.filter(
        (contextObject) => !namedKeys.has(getObjectKey(contextObject)),
      );
      const [sourceObjects, builtObjects] = [source, built].map((list) => list.map(({ object }) => object));
      const hasDifferences = contextObjects.length > 0 || !jsonEqual(sourceObjects, builtObjects);
      this.hasContextDifferences ||= hasDifferences;
      return { source, inContext: hasDifferences ? [...built, ...contextObjects] : undefined };
    });
  }

  /** Returns the objects in `sources` that are applied to the cluster itself, and not delivered to another. */
  #listAppliedObjects(sources: readonly Source[], resource: Resource): Record<'source' | 'built', FileObject[]> {
    const renderer = this.#renderer;
    const [source, built]: [FileObject[], FileObject[]] = [[], []];
    for (const entry of this.#inventory.listEntries(resource, sources)) {
      const { applyMode, isLiteral, builtIdentities, unknownFields } = entry;
      if (applyMode) continue;
      if (isLiteral) source.push({ object: renderer.resolveMetadata(entry, resource).object, unknownFields });
      for (const identity of builtIdentities.length > 0 ? builtIdentities : [undefined])
        built.push({ object: renderer.resolveMetadata(entry, resource, identity).object, unknownFields });
    }
    return { source, built };
  }

  #overlayObjects(resource: Resource, fileObjects: readonly FileObject[]): ClusterState {
    const entries = fileObjects.map((fileObject) => {
      const item = toCacheItem(resource, fileObject.object);
      return { ...fileObject, item, key: `${item.namespace}/${item.name}` };
    });
    const lastItemByKey = new Map(entries.map(({ key, item }) => [key, item]));
    const conflictingKeys = new Set(
      entries.filter(({ key, item }) => !jsonEqual(item, lastItemByKey.get(key))).map(({ key }) => key),
    );
    // An omitted object may be the one that a rule queries, so the store is then incomplete.
    let omissionCause: Unknown | undefined;
    const subject = `one ${resource.kind} in the files`;
    const knownEntries = entries.filter(({ item, key, unknownFields }) => {
      if (resource.namespaced === true && item.namespace === '') {
        omissionCause ??= new Unknown('no-namespace', `${subject} names no namespace`);
      } else if (this.#placeholders.findFields(item).length > 0 || unknownFields.isCopiedInto(item)) {
        omissionCause ??= new Unknown('no-state', `${subject} has placeholders; check the rendered files`);
      } else if (conflictingKeys.has(key)) {
        omissionCause ??= new Unknown(
          'no-state',
          `${subject} is there twice, and differs; check one cluster's files at a time`,
        );
      } else return true;
      return false;
    });
    const base = omissionCause ? markIncomplete(this.#base, omissionCause) : this.#base;
    return matchesKind(CLUSTER, resource.group, resource.kind)
      ? mergeClusters(
          base,
          resource,
          knownEntries.map(({ item }) => item),
          this.#oldRenderer,
        )
      : overlayState(
          base,
          knownEntries.map(({ object }) => object),
        );
  }
}

/**
 * A ManagedCluster keeps the labels and the status that controllers wrote, and loses those that only its old file has,
 * as it does in `plan`.
 */
function mergeClusters(
  base: ClusterState,
  resource: Resource,
  items: readonly Item<object>[],
  oldRenderer: Renderer | undefined,
): ClusterState {
  const stored = base.getStore(resource);
  const oldEntries =
    oldRenderer && items.length > 0
      ? new Inventory(oldRenderer.reader, [resource]).listEntries(resource, oldRenderer.files.sources)
      : [];
  const oldItems = new Store(
    oldEntries.flatMap(({ object, applyMode }) => (applyMode ? [] : toCacheItem(resource, object))),
  );
  const merged = items.map((item) =>
    deepFreeze(mergeClusterItem(stored.get(item.name), oldItems.get(item.name), item)),
  );
  const store = new Store([...stored.list(), ...merged], stored.incomplete);
  return { getStore: <T extends object>() => store as Store<T> };
}

function getObjectKey({ object }: FileObject): string {
  const { namespace, name } = metaOf(object);
  return `${namespace}/${name}`;
}

function markIncomplete(base: ClusterState, cause: Unknown): ClusterState {
  let incompleteStore: Store<object> | undefined;
  return {
    getStore<T extends object>(resource: Resource<T>, namespace?: string): Store<T> {
      const store = base.getStore(resource, namespace);
      return store.incomplete ? store : ((incompleteStore ??= new Store(store.list(), cause)) as Store<T>);
    },
  };
}
