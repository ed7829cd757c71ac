import { Budget, BUDGET_EXCEEDED, COMMAND_LIMITS, WEBHOOK_LIMITS } from '../core/budget.ts';
import { CompilationCache } from '../core/compilation-cache.ts';
import type { Finding } from '../core/finding.ts';
import { estimateHeapBytes } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { getRuleResources, listCoveredKinds, type Pack } from '../core/pack.ts';
import type { ClusterState } from '../core/state.ts';
import { getRuleMode, type Enforcement } from './enforcement.ts';
import { LiveQueryResults } from './live-query-results.ts';
import { ReviewClusterView } from './cluster-view.ts';
import { ManifestConfirmation, type StatefulRules } from './manifest-confirmation.ts';
import { createManifestResult } from './manifest-result.ts';
import type { ManifestReview, ManifestState } from './manifest-review.ts';
import { admitWrappedManifest } from './wrapped-manifest.ts';
import { runMutators } from './mutate.ts';
import { ResultCollector } from './result-collector.ts';
import { ValidationRun } from './validation-run.ts';
import { QuerySet } from './query-set.ts';
import { createSkip, type Mutation, type Review, type ReviewResult } from './review.ts';
import { RuleIndex, type Coverage } from './rule-index.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
/** Each query result may cause a further query. This limit stops a rule that issues queries indefinitely. */
const MAX_ROUNDS = 16;
/** For the rules' loops over an object, for each byte of its estimated size in the heap. */
const STEPS_PER_OBJECT_BYTE = 0.75;
const EMPTY_RESULT: ReviewResult = { findings: [], skipped: [] };

/** Runs the rules with the configured enforcement. The webhook, `check` and `audit` all validate through it. */
export class Engine {
  readonly #index: RuleIndex;
  readonly #cache = new CompilationCache();
  #confirmation: ManifestConfirmation | undefined;
  readonly packs: readonly Pack[];
  readonly enforcement: Enforcement;

  constructor(packs: readonly Pack[], enforcement: Enforcement = {}) {
    this.packs = packs;
    this.enforcement = enforcement;
    this.#index = new RuleIndex(packs, enforcement);
  }

  /** Returns the covered kind that matches `group` and `kind`, unless only audit rules cover it. */
  findCoveredKind(group: string, kind: string): Kind | undefined {
    const coverage = this.#index.find(group, kind);
    return coverage?.auditOnly ? undefined : coverage?.kind;
  }

  /** Returns the kinds that the rules validate in files. */
  listFileKinds(): Kind[] {
    return listCoveredKinds(this.packs).filter(({ group, kind }) => this.findCoveredKind(group, kind));
  }

  isRuleEnabled(ruleId: string): boolean {
    return this.packs.some((pack) =>
      pack.rules.some((rule) => rule.id === ruleId && getRuleMode(rule, pack, this.enforcement) !== 'off'),
    );
  }

  mutate(review: Review, state: ClusterState): Mutation {
    const coverage = this.#index.find(review.group, review.kind);
    // A partial object is not mutated: a default could hide a field that the object on the cluster sets.
    if (!coverage || review.embedded || review.partial) return { ...EMPTY_RESULT, object: review.object };
    return runMutators(coverage, review, state, this.#createBudget(review));
  }

  /** Validates `review`. Synchronous unless a denial depends on cached state or a rule checks permissions. */
  validate(review: Review, state: ClusterState): ReviewResult | Promise<ReviewResult> {
    const acceptsAnyKind = review.embedded === true || review.schemas !== undefined;
    const coverage = review.sourceFacts
      ? this.#index.getSourceTextCoverage(review.group, review.kind)
      : (this.#index.find(review.group, review.kind) ?? (acceptsAnyKind && this.#index.otherKinds));
    if (!coverage) return EMPTY_RESULT;
    const budget = this.#createBudget(review);
    if (review.isLarge && !budget.tryCharge(estimateObjectSteps(review))) return this.#skipObject(review, coverage);
    const firstRun = this.#runValidation(coverage, review, state, budget);
    if (!firstRun.pendingQueries || !state.live) return firstRun.collector;
    const liveResults = new LiveQueryResults(
      state.live,
      review.user,
      AbortSignal.timeout(review.timeoutMs ?? DEFAULT_TIMEOUT_MS),
    );
    return confirmWithLiveReads(firstRun.pendingQueries, liveResults, budget, () =>
      this.#runValidation(coverage, review, state, budget, liveResults),
    );
  }

  /** Mutates `review`, and validates the result, as the two phases of admission do. */
  readonly admit = async (review: Review, state: ClusterState): Promise<Mutation> => {
    const { object, findings, skipped } = this.mutate(review, state);
    const result = await this.validate(object === review.object ? review : { ...review, object }, state);
    return {
      object,
      findings: findings.concat(result.findings),
      skipped: skipped.concat(result.skipped),
      unvalidated: result.unvalidated,
    };
  };

  /** Returns the final result for a manifest: the findings that hold however its unknowns are resolved. */
  async validateManifest(review: ManifestReview, state: ManifestState): Promise<ReviewResult> {
    const { sourceState } = state.files;
    if (review.sourceFacts) return this.validate(review, sourceState);
    const sourceTextResult = review.sourceText ? await this.validate(review.sourceText, sourceState) : EMPTY_RESULT;
    this.#confirmation ??= new ManifestConfirmation(this.admit, this.#selectStatefulRules());
    const result = await (review.wrapper
      ? admitWrappedManifest(review, review.wrapper, this.admit)
      : this.#confirmation.run(review, state));
    return createManifestResult(result, sourceTextResult, review, (group, kind) => this.findCoveredKind(group, kind));
  }

  /** Returns the result for an object that exceeds a limit, and so cannot be passed to the rules. */
  reportLimitExceeded(limitFinding: Finding, review: Review): ReviewResult {
    const { controllers, limitsRule } = this.#index.find(review.group, review.kind) ?? this.#index.otherKinds;
    const collector = new ResultCollector(review, this.enforcement, controllers);
    collector.recordLimitExceeded(limitFinding, limitsRule);
    return collector;
  }

  #selectStatefulRules(): StatefulRules {
    const packs = this.packs.map((pack) => ({
      ...pack,
      rules: pack.rules.filter((rule) => rule.check && getRuleResources(rule).length > 0),
    }));
    let engine: Engine | undefined;
    return {
      ids: new Set(packs.flatMap(({ rules }) => rules.map(({ id }) => id))),
      admit: (review, state) => (engine ??= new Engine(packs, this.enforcement)).admit(review, state),
    };
  }

  /** Returns the result for an object on which the budget does not cover running any rule. */
  #skipObject(review: Review, coverage: Coverage): ReviewResult {
    const collector = new ResultCollector(review, this.enforcement, coverage.controllers);
    if (coverage.limitsRule) collector.skipped.push(createSkip(coverage.limitsRule, BUDGET_EXCEEDED));
    collector.recordRulesNotRun(coverage.getRules(review.source, 'validate', review.operation));
    if (coverage.kind.embeds) collector.recordRulesNotRun(this.#index.embeddedRules);
    return collector;
  }

  #createBudget({ source }: Review): Budget {
    return new Budget(source === 'admission' ? WEBHOOK_LIMITS : COMMAND_LIMITS, this.#cache);
  }

  #runValidation(
    coverage: Coverage,
    review: Review,
    state: ClusterState,
    budget: Budget,
    liveResults?: LiveQueryResults,
  ): ValidationRun {
    const collector = new ResultCollector(review, this.enforcement, coverage.controllers);
    return new ValidationRun(this.#index, coverage, review, collector, budget).run(
      new ReviewClusterView(state, review.user, budget, liveResults),
    );
  }
}

function estimateObjectSteps({ object, oldObject }: Review): number {
  return STEPS_PER_OBJECT_BYTE * Math.max(estimateHeapBytes(object), estimateHeapBytes(oldObject));
}

/** Queries the API server and runs the rules again, until every denial is confirmed by a live read. */
async function confirmWithLiveReads(
  initialQueries: QuerySet,
  liveResults: LiveQueryResults,
  budget: Budget,
  runAgain: () => ValidationRun,
): Promise<ReviewResult> {
  // Only the queries are retained during a read, since many reviews can wait concurrently.
  const runRound = (round: number): QuerySet | ReviewResult => {
    const { pendingQueries, collector } = runAgain();
    return pendingQueries && round < MAX_ROUNDS ? pendingQueries : collector;
  };
  let next: QuerySet | ReviewResult = initialQueries;
  for (let round = 1; next instanceof QuerySet; round++) {
    budget.suspend();
    await liveResults.runQueries(next);
    next = runRound(round);
  }
  return next;
}
