// Compares a hub before and after one write, for the webhook. Its cache has only summaries of stored Policies.
import type { Budget } from '../core/budget.ts';
import type { ClusterView, Item, Resource } from '../core/cluster.ts';
import { jsonEqual } from '../core/json.ts';
import { Comparison, type DeliveryChange, type HubVersion } from './comparison.ts';
import { NO_CONTENTS, type Contents } from './contents/model.ts';
import { readSummaryContents, templateDeletions } from './contents/policy-summary.ts';
import type { Delivery, DeliveryRef } from './deliveries.ts';
import { policies } from './delivery-resources.ts';
import { Fleet, formatRefKey } from './fleet.ts';
import { omitNamespace, replaceObject, type Hub, type Named } from './hub.ts';
import { clusters, type Cluster } from './resources.ts';
import { EMPTY_SELECTION, type Selection } from './selection.ts';
import { findDependents, listNamespaceDeliveries } from './write-scope.ts';

/** `oldItem` is undefined for a creation, and `newItem` for a deletion. */
export interface Write<T extends object = object> extends Named {
  readonly resource: Resource<T>;
  readonly oldItem: Item<T> | undefined;
  readonly newItem: Item<T> | undefined;
}

/** Returns the contents of the written object, for a write that may delete objects from the clusters that have it. */
export type ReadWrittenContents = (version: 'before' | 'after', isOverridden: boolean) => Contents;

export interface WriteResult {
  readonly comparison: Comparison;
  readonly changes: readonly DeliveryChange[];
  /** False if the budget was exceeded, so that `changes` may lack some. */
  readonly isComplete: boolean;
}

/** A store returns the same list until one of its objects changes. */
const itemsByName = new WeakMap<object, Map<string, Item<object>>>();

/** The summaries of the stored Policies, read only for the namespaces that a write affects. */
export class PolicySummaries {
  /** By resource and namespace. */
  readonly #lists = new Map<Resource, Map<string, readonly Item<object>[]>>();
  readonly #contents = new Map<string, Contents>();
  readonly #view: ClusterView;
  readonly #budget: Budget;

  constructor(view: ClusterView, budget: Budget) {
    this.#view = view;
    this.#budget = budget;
  }

  /** Whether any Policy has `mustnothave`, or has no summary. */
  mayAnyDelete(): boolean {
    const summaries = this.#view.known(templateDeletions);
    this.#budget.charge(summaries.length);
    return (
      summaries.length < this.#view.known(policies).length ||
      summaries.some(({ templates }) => templates.some(({ mayDelete }) => mayDelete))
    );
  }

  isKnown(policy: Named): boolean {
    return this.#getItem(templateDeletions, policy) !== undefined;
  }

  mayDelete(ref: DeliveryRef): boolean {
    if (ref.kind !== 'Policy') return false;
    return this.#getItem(templateDeletions, ref)?.templates.some(({ mayDelete }) => mayDelete) ?? true;
  }

  /** A withdrawal is reported whatever it prunes, so only a Policy with `mustnothave` needs contents. */
  getContents(delivery: Delivery, isOverridden: boolean): Contents {
    if (!this.mayDelete(delivery)) return NO_CONTENTS;
    const { key, templates = [] } = delivery;
    return this.#contents.getOrInsertComputed(`${key} ${String(isOverridden)}`, () => {
      this.#budget.charge(100 * templates.length, 1000 * templates.length);
      return readSummaryContents(templates, (resource) => this.#getItem(resource, delivery), isOverridden);
    });
  }

  #getItem<T extends object>(resource: Resource<T>, { namespace, name }: Named): Item<T> | undefined {
    const items = this.#lists
      .getOrInsertComputed(resource, () => new Map<string, readonly Item<object>[]>())
      .getOrInsertComputed(namespace, () => this.#view.known(resource, namespace));
    return itemsByName.getOrInsertComputed(items, () => new Map(items.map((item) => [item.name, item]))).get(name) as
      Item<T> | undefined;
  }
}

export interface WriteContext {
  readonly hub: Hub;
  readonly summaries: PolicySummaries;
  readonly budget: Budget;
  /** False if the sender of the write is not authenticated, so that both its versions are untrusted. */
  readonly mayDiscloseNames: boolean;
}

export function compareWrite(
  { hub, summaries, budget, mayDiscloseNames }: WriteContext,
  write: Write,
  readWritten?: ReadWrittenContents,
): WriteResult {
  const { resource, oldItem, newItem, namespace, name } = write;
  // The cache may be behind, and in `check` it already has the new object, so "before" is built from the old object.
  const stored = hub.get(resource, name, resource.namespaced === false ? undefined : namespace);
  const oldHub = jsonEqual(stored, oldItem) ? hub : replaceObject(hub, resource, write, oldItem);
  const newHub = replaceObject(hub, resource, write, newItem);
  const writtenKey = formatRefKey({ kind: resource.kind, namespace, name });
  const createVersion = (version: 'before' | 'after', versionHub: Hub, item: Item<object> | undefined): HubVersion => ({
    hub: versionHub,
    getSelection: createSelector(
      // If `oldItem` equals the stored object, `oldHub` contains the stored item, which is trusted.
      new Fleet(versionHub, { budget, untrustedItem: mayDiscloseNames ? undefined : item }),
      resource === clusters ? { cluster: item as Cluster | undefined } : undefined,
    ),
    getContents: (delivery, isOverridden) =>
      delivery.key === writtenKey
        ? (readWritten?.(version, isOverridden) ?? NO_CONTENTS)
        : summaries.getContents(delivery, isOverridden),
  });
  const narrowed = oldItem ? findDependents({ hub: oldHub, budget }, resource, oldItem, newItem) : [];
  // The dependents of a cluster are the same in both directions.
  const widened =
    newItem && resource !== clusters && (readWritten ?? summaries.mayAnyDelete())
      ? findDependents({ hub: newHub, budget }, resource, newItem, oldItem).filter(
          (ref) => readWritten ?? summaries.mayDelete(ref),
        )
      : [];
  const comparison = new Comparison(
    createVersion('before', oldHub, oldItem),
    createVersion('after', newHub, newItem),
    budget,
  );
  return compareDeliveries(comparison, [...narrowed, ...widened]);
}

/** Deleting a namespace deletes every object in it. */
export function compareNamespaceDeletion({ hub, budget }: WriteContext, namespace: string): WriteResult {
  const oldSelector = createSelector(new Fleet(hub, { budget }));
  const before: HubVersion = { hub, getSelection: oldSelector, getContents: () => NO_CONTENTS };
  const after: HubVersion = {
    ...before,
    hub: omitNamespace(hub, namespace),
    getSelection: (ref) => (ref.namespace === namespace ? EMPTY_SELECTION : oldSelector(ref)),
  };
  return compareDeliveries(new Comparison(before, after, budget), listNamespaceDeliveries({ hub, budget }, namespace));
}

/** @param only For a write to a cluster: each Placement is evaluated for that cluster alone. */
function createSelector(fleet: Fleet, only?: { readonly cluster: Cluster | undefined }): HubVersion['getSelection'] {
  if (!only) return (ref) => fleet.getSelection(ref);
  const { cluster } = only;
  const selections = new Map<string, Selection>();
  return (ref) =>
    cluster
      ? selections.getOrInsertComputed(formatRefKey(ref), () => fleet.getClusterSelection(ref, cluster))
      : EMPTY_SELECTION;
}

function compareDeliveries(comparison: Comparison, refs: readonly DeliveryRef[]): WriteResult {
  const { budget } = comparison;
  const { exceededCount } = budget;
  const changes: DeliveryChange[] = [];
  for (const ref of new Map(refs.map((candidate) => [formatRefKey(candidate), candidate])).values()) {
    if (budget.tryCharge(100, 1000)) changes.push(comparison.compareDelivery(ref));
    if (budget.exceededCount > exceededCount) return { comparison, changes, isComplete: false };
  }
  return { comparison, changes, isComplete: true };
}
