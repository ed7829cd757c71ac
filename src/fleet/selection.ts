import type { Cluster } from './resources.ts';

/** A set of cluster names, each either certain or possible. */
export interface Selection {
  readonly certain: ReadonlySet<string>;
  /** Those that depend on the order of scheduling, or on something that cannot be evaluated here. */
  readonly maybe: ReadonlySet<string>;
  /** The lower and upper bounds on the total number of clusters. */
  readonly minCount: number;
  readonly maxCount: number;
  /** The reason that the selection is empty or frozen, regardless of the clusters. */
  readonly note?: string | undefined;
}

/** The reason that a cluster is not, or may not be, selected. */
export interface Rejection {
  readonly isCertain: boolean;
  /** Lazy, since most reasons are never displayed. */
  readonly getReason: () => string;
}

const NO_NAMES: ReadonlySet<string> = new Set();

export function createSelection(certain: ReadonlySet<string>, maybe = NO_NAMES): Selection {
  return { certain, maybe, minCount: certain.size, maxCount: certain.size + maybe.size };
}

export const EMPTY_SELECTION = createSelection(NO_NAMES);

export function maySelect({ certain, maybe }: Selection, name: string): boolean {
  return certain.has(name) || maybe.has(name);
}

export function listSelectedNames({ certain, maybe }: Selection): string[] {
  return [...certain, ...maybe];
}

export function isSameSelection(first: Selection, second: Selection): boolean {
  const isSameSet = (one: ReadonlySet<string>, other: ReadonlySet<string>): boolean =>
    one.size === other.size && [...one].every((name) => other.has(name));
  return (
    first === second ||
    (first.maxCount === second.maxCount &&
      isSameSet(first.certain, second.certain) &&
      isSameSet(first.maybe, second.maybe))
  );
}

/** Returns the `clusters` with no rejection as `certain`, and those with an uncertain rejection as `maybe`. */
export function selectClusters<C extends { readonly name: string }>(
  clusters: readonly C[],
  findRejection: (cluster: C) => Rejection | undefined,
): Selection {
  const [certain, maybe] = [new Set<string>(), new Set<string>()];
  for (const cluster of clusters) {
    const rejection = findRejection(cluster);
    if (!rejection?.isCertain) (rejection ? maybe : certain).add(cluster.name);
  }
  return createSelection(certain, maybe);
}

export function uniteSelections(selections: readonly Selection[]): Selection {
  if (selections.length < 2) return selections[0] ?? EMPTY_SELECTION;
  const [certain, maybe] = [new Set<string>(), new Set<string>()];
  for (const selection of selections) for (const name of selection.certain) certain.add(name);
  for (const selection of selections) for (const name of selection.maybe) if (!certain.has(name)) maybe.add(name);
  const minCount = selections.reduce((highest, selection) => Math.max(highest, selection.minCount), certain.size);
  const sum = selections.reduce((total, { maxCount }) => total + maxCount, 0);
  return { certain, maybe, minCount, maxCount: Math.min(sum, certain.size + maybe.size) };
}

/** Returns the clusters that are in `first` and not in `second`. */
export function subtractSelections(first: Selection, second: Selection): Selection {
  if (first === second) return EMPTY_SELECTION;
  if (second.maxCount === 0 || first.maxCount === 0) return first;
  const [certain, maybe] = [new Set<string>(), new Set<string>()];
  let sharedCount = 0;
  for (const names of [first.certain, first.maybe]) {
    for (const name of names) {
      if (!maySelect(second, name)) (names === first.certain ? certain : maybe).add(name);
      else sharedCount++;
      if (second.maybe.has(name)) maybe.add(name);
    }
  }
  // If a limit drops from 5 to 2, three clusters are certain to be removed, even if their names are unknown.
  const minCount = Math.max(certain.size, first.minCount - Math.min(sharedCount, second.maxCount));
  return { certain, maybe, minCount, maxCount: Math.min(first.maxCount, certain.size + maybe.size) };
}

export function filterSelection({ certain, maybe }: Selection, predicate: (name: string) => boolean): Selection {
  return createSelection(new Set([...certain].filter(predicate)), new Set([...maybe].filter(predicate)));
}

/** Returns the clusters that both selections have. It is `first` itself if `second` certainly has all of those. */
export function intersectSelections(first: Selection, second: Selection): Selection {
  if (first === second || first.maxCount === 0) return first;
  if (second.maxCount === 0) return EMPTY_SELECTION;
  if (first.certain.isSubsetOf(second.certain) && first.maybe.isSubsetOf(second.certain)) return first;
  const certain = first.certain.intersection(second.certain);
  return createSelection(
    certain,
    new Set(listSelectedNames(first).filter((name) => !certain.has(name) && maySelect(second, name))),
  );
}

/** Returns the same clusters, none of them certain. */
export function toUncertain(selection: Selection): Selection {
  if (selection.minCount === 0) return selection;
  return {
    certain: NO_NAMES,
    maybe: selection.certain.union(selection.maybe),
    minCount: 0,
    maxCount: selection.maxCount,
  };
}

/** Returns the clusters of `part` that `whole` may contain. */
export function restrictSelection(part: Selection, whole: Selection): Selection {
  const isIncluded = (name: string): boolean => maySelect(whole, name);
  return listSelectedNames(part).every(isIncluded) ? part : filterSelection(part, isIncluded);
}

/** The lowest and the highest score that a cluster can get. */
export type ScoreRange = readonly [number, number];

/** Returns the `limit` candidates with the highest scores. Ties are broken by name, in ascending order. */
export function selectTopScoring(
  candidates: Selection,
  limit: number,
  getScore: (name: string) => ScoreRange,
): Selection {
  if (candidates.maxCount <= limit) return candidates;
  if (limit <= 0) return EMPTY_SELECTION;
  const scored = listSelectedNames(candidates).map((name) => ({
    name,
    range: getScore(name),
    certain: candidates.certain.has(name),
  }));
  type Scored = (typeof scored)[number];
  const [LOW, HIGH] = [0, 1] as const;
  const compareScores = (one: Scored, end: 0 | 1, other: Scored, otherEnd: 0 | 1): number =>
    other.range[otherEnd] - one.range[end] || Number(one.name > other.name) - Number(one.name < other.name);
  // A cluster is certainly selected if its minimum score exceeds the maximum score of the first cluster past `limit`.
  // It is certainly not selected if its maximum score is below the minimum score of the last cluster within `limit`.
  const firstExcluded = scored.toSorted((one, other) => compareScores(one, HIGH, other, HIGH))[limit];
  const lastIncluded = scored
    .filter(({ certain }) => certain)
    .sort((one, other) => compareScores(one, LOW, other, LOW))[limit - 1];
  const [certain, maybe] = [new Set<string>(), new Set<string>()];
  for (const candidate of scored) {
    if (candidate.certain && firstExcluded && compareScores(candidate, LOW, firstExcluded, HIGH) < 0)
      certain.add(candidate.name);
    else if (!lastIncluded || compareScores(candidate, HIGH, lastIncluded, LOW) <= 0) maybe.add(candidate.name);
  }
  return { certain, maybe, minCount: Math.min(limit, candidates.minCount), maxCount: limit };
}

/** The scheduling steps of one Placement or PlacementRule. */
export interface Scheduler {
  /** The reason that its controller does not update its decisions. */
  readonly frozenReason: string | undefined;
  /** The configuration error for which it selects no cluster. */
  readonly error?: string | undefined;
  readonly limit: number | undefined;
  readonly findRejection: (cluster: Cluster) => Rejection | undefined;
  readonly createScorer: (candidates: Selection) => (name: string) => ScoreRange;
  readonly applyDecisionGroups?: ((chosen: Selection) => Selection) | undefined;
}
