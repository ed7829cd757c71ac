import { BUDGET_EXCEEDED, type Budget } from '../core/budget.ts';
import { NOT_WATCHED } from '../core/cluster.ts';
import { FREE_TEXT_FIELDS, hasPathPrefix } from '../core/field-set.ts';
import { selectMostSevere } from '../core/finding-limit.ts';
import { tooMany, type Finding } from '../core/finding.ts';
import { jsonEqual } from '../core/json.ts';
import { getGroupVersionKind } from '../core/object.ts';
import { Path } from '../core/path.ts';
import type { Subject } from '../core/rule.ts';
import { UnknownFields } from '../core/unknown-fields.ts';
import { toRootPath, type ObjectNode, type ObjectVersion } from '../render/embedded/node.ts';
import { MAX_EMBEDDING_DEPTH, walkEmbeddedObjects } from '../render/embedded/walk.ts';
import { ReviewClusterView } from './cluster-view.ts';
import { ReviewContext } from './context.ts';
import { createEmbeddedReview, OTHER_CLUSTER, OTHER_CLUSTER_STATE, RootFindingMapper } from './embedded.ts';
import { mergeOverlappingFindings } from './overlap.ts';
import { QuerySet } from './query-set.ts';
import { findStoredViolations } from './ratchet.ts';
import { requiresDenial, isDenial, type ResultCollector, type StoredFindings } from './result-collector.ts';
import { createSkip, type Review, type RuleFinding, type Skip } from './review.ts';
import type { ActiveRule, Coverage, RuleIndex } from './rule-index.ts';

/** The cost of assigning a severity to one finding, and of locating, comparing and reporting it. */
const FINDING_COST = { steps: 150, bytes: 1000 };
/** The findings of one rule that are reported when the budget does not cover all of them. */
const MAX_UNCHARGED_FINDINGS = 10;
/** For running the rules on one embedded object. The cost of its values is bounded by their parsing. */
const EMBEDDED_OBJECT_STEPS = { base: 300, perRule: 10 };

/** One object that the rules run on. */
interface ValidationTarget {
  readonly context: ReviewContext;
  /** Returns the context of the object's stored version, for ratcheting. */
  readonly getStoredContext: () => ReviewContext | undefined;
  /** The index of the object's first finding in the findings of the whole review. */
  readonly firstFindingIndex: number;
  /** Set if the object is validated as an embedded one. */
  readonly node?: ObjectNode;
}

/** One run of the rules over an object and its embedded objects, with the cluster state that is known so far. */
export class ValidationRun {
  /** The queries that must be sent to the API server before the result is final. */
  pendingQueries: QuerySet | undefined;
  /** Set once the search for an embedded object's stored version has exceeded the budget. */
  #isStoredContentIncomplete = false;
  /** The lists of rules that the budget kept from running on an embedded object. */
  #skippedRuleLists: Set<readonly ActiveRule[]> | undefined;
  #findingMapper: RootFindingMapper | undefined;
  readonly #index: RuleIndex;
  readonly #coverage: Coverage;
  readonly #review: Review;
  readonly collector: ResultCollector;
  readonly #budget: Budget;

  constructor(index: RuleIndex, coverage: Coverage, review: Review, collector: ResultCollector, budget: Budget) {
    this.#budget = budget;
    this.#index = index;
    this.#coverage = coverage;
    this.#review = review;
    this.collector = collector;
  }

  run(clusterView: ReviewClusterView): this {
    const coverage = this.#coverage;
    const { source, operation, object, partial, embedded, unknownFields = UnknownFields.none } = this.#review;
    const oldObject = source === 'audit' ? undefined : this.#review.oldObject;
    const context = new ReviewContext(this.#review, coverage.kind, clusterView, this.#budget);
    if (!embedded) {
      this.#runRules(coverage.getRules(source, 'validate', operation), {
        context,
        getStoredContext: () => oldObject && context.storedContext,
        firstFindingIndex: 0,
      });
      // An exemption that only stopped a mutation is counted here, so that no write counts twice.
      for (const activeRule of coverage.getRules(source, 'mutate', operation))
        this.collector.applyExemption(activeRule);
      if (operation === 'DELETE' || !coverage.kind.embeds) return this;
    }
    const root: ObjectNode = {
      object,
      partial,
      at: Path.root,
      kind: embedded ? this.#findCoverage(this.#review).kind : coverage.kind,
      depth: 0,
      unknownFields,
      templating: context.templating,
      getOldVersion: () => oldObject && { object: oldObject, partial },
    };
    if (!embedded || this.#runEmbeddedObject(root)) this.#runContents(root);
    return this;
  }

  #findCoverage({ object }: ObjectVersion): Coverage {
    const { group, kind } = getGroupVersionKind(object);
    return this.#index.find(group, kind) ?? this.#index.otherKinds;
  }

  #runContents(root: ObjectNode): void {
    walkEmbeddedObjects(root, {
      findKind: (group, kind) => this.#index.find(group, kind)?.kind,
      visitNode: (node) => this.#checkDepthLimit(node) && this.#runEmbeddedObject(node),
      rawText: {
        budget: this.#budget,
        onIncomplete: (host, at, text) => {
          if (this.#review.source === 'file')
            this.collector.unvalidated.push({ path: toRootPath(host, at).segments, cause: 'template', text });
        },
        onBudgetExceeded: (host, at, version) => {
          if (version === 'old') this.#isStoredContentIncomplete = true;
          else this.#skipContent(host, this.#index.embeddedRules, at);
        },
      },
    });
  }

  /** Returns whether `node` is within the limit. One that is not is allowed only if it has not changed. */
  #checkDepthLimit(node: ObjectNode): boolean {
    if (node.depth <= MAX_EMBEDDING_DEPTH) return true;
    if (jsonEqual(node.object, node.getOldVersion?.()?.object)) return false;
    const remediation = `objects are embedded past the limit of ${MAX_EMBEDDING_DEPTH} levels`;
    if (this.#isStoredContentIncomplete) this.#skipContent(node, this.#index.embeddedRules);
    else
      this.collector.recordLimitExceeded(tooMany(toRootPath(node, Path.root), remediation), this.#coverage.limitsRule);
    return false;
  }

  /** Returns false if the budget does not cover the object. */
  #runEmbeddedObject(node: ObjectNode): boolean {
    const coverage = this.#findCoverage(node);
    const { kind } = coverage;
    const rules = coverage.getRules('embedded', 'validate', 'CREATE');
    if (!this.#budget.tryCharge(EMBEDDED_OBJECT_STEPS.base + EMBEDDED_OBJECT_STEPS.perRule * rules.length)) {
      this.#skipContent(node, kind.embeds ? this.#index.embeddedRules : rules);
      return false;
    }
    const clusterView = new ReviewClusterView(OTHER_CLUSTER_STATE, undefined, this.#budget);
    const createContext = (version: ObjectVersion): ReviewContext =>
      new ReviewContext(createEmbeddedReview(this.#review, node, version, kind), kind, clusterView, this.#budget);
    let storedContext: ReviewContext | undefined;
    this.#runRules(rules, {
      context: createContext(node),
      getStoredContext: () => {
        if (storedContext) return storedContext;
        const oldVersion = node.getOldVersion?.();
        return (storedContext = oldVersion && createContext(oldVersion));
      },
      firstFindingIndex: this.collector.findings.length,
      node,
    });
    // No rule reads most fields of an uncovered kind, or of one that embeds other objects.
    const hasValidatedFields = coverage !== this.#index.otherKinds && !coverage.auditOnly && !kind.embeds;
    if (this.#review.source === 'file' && node.parent && hasValidatedFields) this.#recordUnknownFields(node);
    return true;
  }

  /** Records that the budget kept `rules` from running on embedded objects, starting at `path` in `node`. */
  #skipContent(node: ObjectNode, rules: readonly ActiveRule[], path = Path.root): void {
    const { limitsRule } = this.#coverage;
    const skippedRuleLists = (this.#skippedRuleLists ??= new Set());
    if (
      skippedRuleLists.size === 0 &&
      limitsRule &&
      limitsRule.mode !== 'off' &&
      !this.collector.applyExemption(limitsRule)
    )
      this.collector.skipped.push({ ...createSkip(limitsRule, BUDGET_EXCEEDED), at: toRootPath(node, path) });
    if (skippedRuleLists.size < skippedRuleLists.add(rules).size) this.collector.recordRulesNotRun(rules);
  }

  #recordUnknownFields(node: ObjectNode): void {
    for (const { path, cause } of node.unknownFields.fields) {
      if (!FREE_TEXT_FIELDS.some((freeTextField) => hasPathPrefix(path, freeTextField)))
        this.collector.unvalidated.push({ path: toRootPath(node, Path.of(...path)).segments, cause });
    }
  }

  #runRules(rules: readonly ActiveRule[], target: ValidationTarget): void {
    // Rules about one subject are next to each other, so a missing subject, such as another platform's providerSpec,
    // skips them all quickly.
    let absentSubject: Subject<unknown> | undefined;
    for (const activeRule of rules) {
      if (activeRule.subject !== absentSubject && !this.#runRule(activeRule, target))
        absentSubject = activeRule.subject;
    }
  }

  /** Returns false when the object does not have the rule's subject. */
  #runRule(activeRule: ActiveRule, target: ValidationTarget): boolean {
    const { collector } = this;
    const { context, node } = target;
    const exempted = collector.applyExemption(activeRule);
    // In the webhook an exempted rule still runs, on cached state only, so that its suppressed denials can be logged.
    if (exempted && this.#review.source !== 'admission') return true;
    context.cluster.startRule(activeRule);
    const { exceededCount } = this.#budget;
    try {
      // A rule's own loops are not charged. They are linear, but a large object has many rules.
      if (this.#review.isLarge) this.#budget.requireCpuTime();
      const located = context.locate(activeRule.subject);
      if (!located) return false;
      if (located.skipped) this.#recordSkip(activeRule, located.skipped, node);
      let findings = context.check(activeRule.rule, located);
      if (findings.length === 0) return true;
      if (!node && collector.hasWarnedInMutatingPhase(activeRule))
        findings = findings.filter((finding) => requiresDenial(activeRule, finding));
      if (!this.#tryChargeFindings(findings)) findings = selectMostSevere(findings, MAX_UNCHARGED_FINDINGS);
      const assignedFindings = collector.assignSeverities(activeRule, findings, () =>
        this.#findStoredFindings(findings, activeRule, target),
      );
      const rootFindings = node
        ? assignedFindings.flatMap(
            (finding) => (this.#findingMapper ??= new RootFindingMapper()).toRootFinding(finding, node) ?? [],
          )
        : assignedFindings;
      if (exempted) for (const finding of rootFindings.filter(isDenial)) exempted.suppressedDenials.push(finding);
      else this.#reportFindings(activeRule, rootFindings, target);
    } catch (error) {
      if (exempted) return true;
      const skip = createSkip(activeRule, error);
      if (
        collector.recordSkip(activeRule, node ? toEmbeddedSkip(skip, toRootPath(node, Path.root)) : skip) &&
        skip.cause === 'unreadable'
      )
        this.#queueLiveReads(context);
      else if (error === NOT_WATCHED) this.#queueLiveReads(context);
    } finally {
      if (!exempted && this.#budget.exceededCount > exceededCount) this.#recordSkip(activeRule, BUDGET_EXCEEDED, node);
    }
    return true;
  }

  /** Records that `cause` skipped `activeRule` on the embedded object `node`, or on the reviewed object. */
  #recordSkip(activeRule: ActiveRule, cause: unknown, node: ObjectNode | undefined): void {
    this.collector.recordSkip(activeRule, {
      ...createSkip(activeRule, cause),
      at: node && toRootPath(node, Path.root),
    });
  }

  #reportFindings(activeRule: ActiveRule, findings: readonly RuleFinding[], target: ValidationTarget): void {
    const { context, node, firstFindingIndex } = target;
    const allFindings = this.collector.findings;
    // An `inEveryObject` rule runs after the kind-specific rules.
    const added = activeRule.subject.inEveryObject
      ? mergeOverlappingFindings(allFindings.splice(firstFindingIndex), findings, activeRule.rule)
      : findings;
    for (const finding of added) allFindings.push(finding);
    if (!node && findings.some(isDenial)) this.#queueLiveReads(context);
  }

  #tryChargeFindings({ length }: readonly Finding[]): boolean {
    return this.#budget.tryCharge(length * FINDING_COST.steps, length * FINDING_COST.bytes);
  }

  #findStoredFindings(
    findings: readonly Finding[],
    { rule }: ActiveRule,
    { context, getStoredContext }: ValidationTarget,
  ): StoredFindings {
    const { exceededCount } = this.#budget;
    const storedFindings = this.#budget.tryRun(() => {
      const old = getStoredContext();
      const located = old?.locate(rule.subject);
      if (!old || !located) return undefined;
      const oldVersion = { object: old.object, findings: old.check(rule, located) };
      if (!this.#tryChargeFindings(oldVersion.findings)) return undefined;
      return findStoredViolations({ object: context.object, findings }, oldVersion, context.definition);
    });
    return {
      findings: storedFindings ?? new Set(),
      isComplete: this.#budget.exceededCount === exceededCount && !this.#isStoredContentIncomplete,
    };
  }

  #queueLiveReads({ cluster: { unconfirmedQueries } }: ReviewContext): void {
    if (unconfirmedQueries) (this.pendingQueries ??= new QuerySet()).addAll(unconfirmedQueries);
  }
}

/** Returns `skip` for the embedded object at `at`. Every cause that is due to missing state becomes `other-cluster`. */
function toEmbeddedSkip(skip: Skip, at: Path): Skip {
  return skip.cause === 'crash' || skip.cause === 'budget'
    ? { ...skip, at }
    : { ...skip, cause: 'other-cluster', detail: OTHER_CLUSTER.message, at };
}
