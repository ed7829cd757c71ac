// A template exists on a cluster only while its dependencies are met. It prunes when one is no longer met, and starts to
// enforce mustnothave when the last one is. Compliance is not known here, so each such deletion is uncertain.
import { groupByEach } from '../../core/group-by.ts';
import { jsonEqual, valueAt } from '../../core/json.ts';
import type { ClusterGroup, Comparison, DeliveryChange } from '../../fleet/comparison.ts';
import { listForbiddenObjects, listPrunedObjects } from '../../fleet/contents/difference.ts';
import { UNKNOWN_SOURCE, type Deletion, type ObjectSet } from '../../fleet/contents/model.ts';
import type { Delivery } from '../../fleet/deliveries.ts';
import { policySets } from '../../fleet/delivery-resources.ts';
import { formatRefKey } from '../../fleet/fleet.ts';
import { EMPTY_SELECTION, type Selection } from '../../fleet/selection.ts';
import type { DeliveryContents } from './delivery-contents.ts';

/** A possible effect on a Policy, on `clusters` that keep it. If `deletions` is empty, it is an update. */
export interface IndirectEffect {
  readonly delivery: Delivery;
  readonly clusters: Selection;
  readonly deletions: readonly Deletion[];
}

/** A template, on a group of clusters that keep its Policy. */
export interface PlacedTemplate {
  readonly delivery: Delivery;
  readonly set: ObjectSet;
  readonly clusters: Selection;
  readonly isSummary: boolean;
}

export interface DependencyInputs {
  readonly comparison: Comparison;
  readonly changes: readonly DeliveryChange[];
  readonly contents: DeliveryContents;
  readonly templates: readonly PlacedTemplate[];
  /** The Policies whose hub templates may have other results. */
  readonly updates: readonly IndirectEffect[];
}

type Transition = 'started' | 'stopped' | 'enforced' | 'changed';

/** A possible change in the compliance of what the dependency `key` names. */
interface ComplianceChange {
  readonly key: string;
  readonly clusters: Selection;
  readonly transition: Transition;
}

export function markDeletions(deletions: readonly Deletion[], dependsOn: Deletion['dependsOn']): Deletion[] {
  return deletions.map((deletion) => ({ ...deletion, isCertain: false, dependsOn }));
}

export function findDependencyEffects(inputs: DependencyInputs): IndirectEffect[] {
  const {
    comparison: { selections, budget, after },
    templates,
  } = inputs;
  const dependents = groupByEach(templates, ({ set }) => new Set(set.dependencies.map(({ key }) => key)));
  if (dependents.size === 0) return [];
  const setsByMember = groupByEach(after.hub.list(policySets), ({ namespace, policies }) =>
    policies.map((name) => formatRefKey({ kind: 'Policy', namespace, name })),
  );
  const affected = { started: new Map<PlacedTemplate, Selection>(), stopped: new Map<PlacedTemplate, Selection>() };
  const pending = [...listPolicyChanges(inputs), ...listSetChanges(inputs)];
  // The array grows during the loop. A template is added again only with more clusters, so a cycle ends.
  for (const { key, clusters: changed, transition } of pending) {
    const setKeys = (setsByMember.get(key) ?? []).map(({ namespace, name }) =>
      formatRefKey({ kind: policySets.kind, namespace, name }),
    );
    const keys = [key, ...setKeys, UNKNOWN_SOURCE];
    for (const template of keys.flatMap((candidate) => dependents.get(candidate) ?? [])) {
      const dependencies = template.set.dependencies.filter((dependency) => keys.includes(dependency.key));
      for (const result of listResults(
        transition,
        dependencies.every(({ compliance }) => compliance === 'Compliant'),
      )) {
        const known = affected[result].get(template) ?? EMPTY_SELECTION;
        const clusters = selections.unite([
          known,
          selections.toUncertain(selections.intersect(changed, template.clusters)),
        ]);
        if (clusters.maybe.size === known.maybe.size) continue;
        affected[result].set(template, clusters);
        pending.push(...createChanges(template.delivery, template.set, clusters, result));
      }
    }
  }
  return (['stopped', 'started'] as const).flatMap((result) =>
    [...affected[result]].flatMap(([{ delivery, set, isSummary }, clusters]) => {
      const deletions = result === 'stopped' ? listPrunedObjects(set, budget) : listForbiddenObjects(set, budget);
      const isKnown = !isSummary || (result === 'stopped' && set.dependencies[0]?.key !== UNKNOWN_SOURCE);
      return deletions.length > 0
        ? { delivery, clusters, deletions: markDeletions(deletions, isKnown ? 'dependency' : 'snapshot') }
        : [];
    }),
  );
}

/** Returns what may happen to a template when its dependency makes `transition`. */
function listResults(transition: Transition, expectsCompliant: boolean): ('started' | 'stopped')[] {
  if (transition === 'changed' || !expectsCompliant) return ['started', 'stopped'];
  return [transition === 'stopped' ? 'stopped' : 'started'];
}

/** A dependency may name the Policy or its template. */
function createChanges(
  { key }: Delivery,
  { kind, name }: ObjectSet,
  clusters: Selection,
  transition: Transition,
): ComplianceChange[] {
  return [key, formatRefKey({ kind, namespace: '', name })].map((candidate) => ({
    key: candidate,
    clusters,
    transition,
  }));
}

function listPolicyChanges({ changes, contents, updates }: DependencyInputs): ComplianceChange[] {
  const updatesByPolicy = Map.groupBy(updates, ({ delivery }) => delivery.key);
  return changes.flatMap(({ oldDelivery, newDelivery, groups }) => {
    const delivery = newDelivery ?? oldDelivery;
    if (delivery?.kind !== 'Policy') return [];
    const updated = new Set(updatesByPolicy.get(delivery.key)?.map(({ clusters }) => clusters));
    return groups.flatMap((group) => [
      ...listTransitions(group, contents.isEdited(delivery)).flatMap(([set, transition]) =>
        createChanges(delivery, set, group.clusters, transition),
      ),
      ...[...updated].flatMap((clusters) =>
        (group.after?.sets ?? []).flatMap((set) => createChanges(delivery, set, clusters, 'changed')),
      ),
    ]);
  });
}

function listTransitions({ before, after }: ClusterGroup, isEdited: boolean): [ObjectSet, Transition][] {
  if (before === after) return [];
  if (!before || !after) return (before ?? after)?.sets.map((set) => [set, before ? 'stopped' : 'started']) ?? [];
  const [oldSets, newSets] = [before, after].map(({ sets }) => new Map(sets.map((set) => [set.name, set])));
  const pickDefinition = ({ source, dependencies }: ObjectSet): unknown => [
    valueAt(source, 'template') ?? source,
    dependencies,
  ];
  return [...new Map([...(oldSets ?? []), ...(newSets ?? [])])].flatMap(([name, set]): [ObjectSet, Transition][] => {
    const [oldSet, newSet] = [oldSets?.get(name), newSets?.get(name)];
    const mayDiffer = isEdited || before.isSummary !== after.isSummary;
    if (!oldSet || !newSet || (mayDiffer && !jsonEqual(pickDefinition(oldSet), pickDefinition(newSet))))
      return [[set, 'changed']];
    return oldSet.isEnforced === newSet.isEnforced ? [] : [[set, newSet.isEnforced ? 'enforced' : 'stopped']];
  });
}

/** A dependency on a PolicySet is one on each of its members. */
function listSetChanges({ comparison: { before, after, selections }, changes }: DependencyInputs): ComplianceChange[] {
  return [...before.hub.list(policySets), ...after.hub.list(policySets)].flatMap(({ namespace, name }) => {
    const [oldMembers, newMembers] = [before, after].map(({ hub }) =>
      hub.get(policySets, name, namespace)?.policies.toSorted(),
    );
    if (jsonEqual(oldMembers, newMembers)) return [];
    const isSubset = newMembers && oldMembers && new Set(newMembers).isSubsetOf(new Set(oldMembers));
    const key = formatRefKey({ kind: policySets.kind, namespace, name });
    return {
      key,
      clusters: selections.unite(changes.map(({ kept }) => kept)),
      transition: isSubset || !oldMembers ? 'started' : 'changed',
    };
  });
}
