// Deletions that another delivery makes void: a work agent keeps an object that another ManifestWork owns, and an object
// that another Policy forbids is gone already.
import type { ClusterGroup } from '../../fleet/comparison.ts';
import type { Contents, Deletion, DesiredObject, ObjectSet } from '../../fleet/contents/model.ts';
import type { SelectionCache } from '../../fleet/selection-cache.ts';
import type { Selection } from '../../fleet/selection.ts';
import { REPLICA_SET, WORK } from '../../kinds/ocm.ts';
import type { DeletionGroup } from './plan-item.ts';

type Group = Pick<ClusterGroup, 'clusters' | 'before' | 'after'>;
type ClustersByObject = ReadonlyMap<string, readonly Selection[]>;

const isWork = ({ kind }: ObjectSet): boolean => kind === WORK.kind || kind === REPLICA_SET.kind;

export class SharedObjects {
  #owned: ClustersByObject | undefined;
  #forbidden: ClustersByObject | undefined;
  readonly #groups: readonly Group[];
  readonly #selections: SelectionCache;

  constructor(groups: readonly Group[], selections: SelectionCache) {
    this.#groups = groups;
    this.#selections = selections;
  }

  /** Splits `group` by the clusters on which each of its deletions takes effect. */
  omitVoidDeletions(group: DeletionGroup): DeletionGroup[] {
    const byClusters = Map.groupBy(group.deletions, (deletion) =>
      this.#selections.subtract(group.clusters, this.#selections.unite(this.#findExemptClusters(deletion))),
    );
    return [...byClusters].flatMap(([clusters, deletions]) =>
      clusters.maxCount > 0 ? { ...group, clusters, deletions } : [],
    );
  }

  #findExemptClusters({ object, namespace, cause, set }: Deletion): readonly Selection[] {
    const key = `${object.key} ${namespace}`;
    if (cause === 'mustnothave') {
      this.#forbidden ??= this.#indexClusters(({ before }) =>
        listKeys(
          before,
          ({ isEnforced, isCertain, mayDelete, dependencies }) =>
            isEnforced && isCertain && mayDelete && dependencies.length === 0,
          'delete',
        ),
      );
      return this.#forbidden.get(key) ?? [];
    }
    if (!isWork(set)) return [];
    // An owner that the same change adds may come too late.
    this.#owned ??= this.#indexClusters(({ before, after }) =>
      listKeys(before, isWork, 'apply').intersection(listKeys(after, isWork, 'apply')),
    );
    return this.#owned.get(key) ?? [];
  }

  #indexClusters(getKeys: (group: Group) => ReadonlySet<string>): ClustersByObject {
    const index = new Map<string, Selection[]>();
    for (const group of this.#groups)
      for (const key of getKeys(group)) index.getOrInsertComputed(key, () => []).push(group.clusters);
    return index;
  }
}

/** Returns the keys of the objects that are named with no condition and no selector. */
function listKeys(
  contents: Contents | undefined,
  isIncluded: (set: ObjectSet) => boolean,
  action: DesiredObject['action'],
): Set<string> {
  const objects = contents?.sets.filter(isIncluded).flatMap((set) => set.listObjects()) ?? [];
  return new Set(
    objects.flatMap(({ key, namespaces, ...object }) =>
      object.action === action &&
      object.condition === undefined &&
      !object.labels &&
      namespaces.exclude.length + namespaces.labels.length === 0
        ? namespaces.include.map((namespace) => `${key} ${namespace}`)
        : [],
    ),
  );
}
