// The scores by which OCM chooses `numberOfClusters` among a Placement's candidates.
import { valueAt } from '../core/json.ts';
import { parseQuantity } from '../core/quantity.ts';
import { quote } from '../core/text.ts';
import type { SchedulingContext } from './predicates.ts';
import { clusters, scores, type Cluster, type Placement } from './resources.ts';
import type { ScoreRange, Selection } from './selection.ts';

type Prioritizer = Placement['prioritizers'][number];
type Scorer = (name: string) => ScoreRange;

interface ScoringContext extends SchedulingContext {
  readonly candidates: Selection;
  /** The clusters that the Placement currently selects, or undefined if they are unknown. */
  readonly decided: ReadonlySet<string> | undefined;
}

const ANY_SCORE: ScoreRange = [-100, 100];
const DEFAULTS = ['Balance', 'Steady'].map((builtIn) => ({ given: true, builtIn, addOn: undefined, weight: 1 }));
const toExactRange = (score: number): ScoreRange => [score, score];
const amounts = new WeakMap<Cluster, Map<string, number | undefined>>();

const BUILT_IN = new Map<string, (context: ScoringContext) => Scorer>([
  // It counts the other Placements' decisions, which depend on the order of scheduling.
  ['Balance', () => () => ANY_SCORE],
  ['Steady', createSteadyScorer],
  ['ResourceAllocatableCPU', (context) => createAllocatableScorer('cpu', context)],
  ['ResourceAllocatableMemory', (context) => createAllocatableScorer('memory', context)],
]);

function createSteadyScorer({ decided }: ScoringContext): Scorer {
  return (name) => (decided ? toExactRange(decided.has(name) ? 100 : 0) : [0, 100]);
}

export function getAllocatableAmount(cluster: Cluster, resource: string): number | undefined {
  const known = amounts.getOrInsertComputed(cluster, () => new Map<string, number | undefined>());
  return known.getOrInsertComputed(resource, () => {
    const amount = valueAt(cluster.status?.allocatable, resource);
    return typeof amount === 'string' || typeof amount === 'number' ? parseQuantity(amount) : undefined;
  });
}

/** Returns a scorer that is linear in allocatable `resource`, from -100 for the minimum to 100 for the maximum. */
function createAllocatableScorer(resource: string, { hub, candidates, filesOnly }: ScoringContext): Scorer {
  if (candidates.maybe.size > 0) return () => ANY_SCORE;
  const amountsByName = new Map<string, number>();
  let [min, max] = [Infinity, -Infinity];
  for (const name of candidates.certain) {
    const cluster = hub.get(clusters, name);
    if (filesOnly && !cluster?.status) return () => ANY_SCORE;
    const amount = cluster && getAllocatableAmount(cluster, resource);
    if (amount === undefined || valueAt(cluster?.status?.capacity, resource) === undefined) continue;
    amountsByName.set(name, amount);
    [min, max] = [Math.min(min, amount), Math.max(max, amount)];
  }
  return (name) => {
    const amount = amountsByName.get(name);
    if (amount === undefined) return toExactRange(0);
    return toExactRange(max === min ? 100 : Math.trunc(((amount - min) / (max - min) - 0.5) * 2 * 100));
  };
}

function createAddOnScorer(
  { resource, score }: NonNullable<Prioritizer['addOn']>,
  { hub, filesOnly, budget }: ScoringContext,
): Scorer {
  return (cluster) => {
    const item = hub.get(scores, resource, cluster);
    if (item ? !budget.tryCharge(item.scores.length) : filesOnly) return ANY_SCORE;
    if (!item || Date.parse(item.validUntil) < Date.now()) return toExactRange(0);
    return toExactRange(item.scores.findLast(({ name }) => name === score)?.value ?? 0);
  };
}

/**
 * Returns the prioritizers with a nonzero weight. A repeated built-in prioritizer counts once, with its last weight.
 */
function listActivePrioritizers({ mode, prioritizers }: Placement): Prioritizer[] {
  const all = mode === 'Exact' ? prioritizers : [...DEFAULTS, ...prioritizers];
  const last = new Map(all.map((prioritizer) => [prioritizer.addOn ?? prioritizer.builtIn, prioritizer]));
  return [...last.values()].filter(({ weight }) => weight !== 0);
}

/**
 * Returns the configuration error for which OCM selects no cluster for `placement`, even with no `numberOfClusters`.
 */
export function getPrioritizerError(placement: Placement): string | undefined {
  const { mode, prioritizers } = placement;
  if (mode !== 'Exact' && mode !== 'Additive') return `there is no prioritizer mode ${quote(mode)}`;
  if (prioritizers.length === 0) return undefined;
  const isUnknown = ({ addOn, builtIn }: Prioritizer): boolean => !addOn && !BUILT_IN.has(builtIn);
  return prioritizers.some(({ given }) => !given) || listActivePrioritizers(placement).some(isUnknown)
    ? 'a prioritizer is not valid'
    : undefined;
}

export function createWeightedScorer(placement: Placement, context: ScoringContext): Scorer {
  const prioritizers = listActivePrioritizers(placement);
  if (!context.budget.tryCharge(prioritizers.length * context.candidates.maxCount)) return () => ANY_SCORE;
  const weighted = prioritizers.map(({ builtIn, addOn, weight }) => {
    // With a negative weight, Steady keeps changing its choice, so the current decision tells nothing.
    const scorerContext = weight < 0 ? { ...context, decided: undefined } : context;
    return { weight, scorer: addOn ? createAddOnScorer(addOn, context) : BUILT_IN.get(builtIn)?.(scorerContext) };
  });
  return (name) => {
    let [low, high] = [0, 0];
    for (const { weight, scorer } of weighted) {
      const [minScore, maxScore] = scorer?.(name) ?? ANY_SCORE;
      low += Math.min(minScore * weight, maxScore * weight);
      high += Math.max(minScore * weight, maxScore * weight);
    }
    return [low, high];
  };
}
