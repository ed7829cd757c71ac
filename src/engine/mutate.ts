import type { Budget } from '../core/budget.ts';
import { warning } from '../core/finding.ts';
import { Draft, jsonEqual, valueAt, type JsonObject } from '../core/json.ts';
import { isFinalizerOnlyUpdate } from '../core/object.ts';
import type { Edit } from '../core/rule.ts';
import type { ClusterState } from '../core/state.ts';
import { shouldWarnInMutatingPhase } from '../core/targets.ts';
import { ReviewContext } from './context.ts';
import { coversReview } from './exemptions.ts';
import { ReviewClusterView } from './cluster-view.ts';
import { requiresDenial, getNonDenyingSeverity } from './result-collector.ts';
import { toRuleFinding, createSkip, type Mutation, type Review, type RuleFinding, type Skip } from './review.ts';
import type { ActiveRule, Coverage } from './rule-index.ts';

/** Runs the mutators in order, each on the previous one's result. It never denies, and makes no live reads. */
export function runMutators(coverage: Coverage, review: Review, state: ClusterState, budget: Budget): Mutation {
  const { source, operation, object, oldObject } = review;
  const findings: RuleFinding[] = [];
  const skipped: Skip[] = [];
  // An edit would turn a finalizer removal into a content change, which could be denied.
  if (oldObject && isFinalizerOnlyUpdate(object, oldObject)) return { object, findings, skipped };

  const clusterView = new ReviewClusterView(state, review.user, budget);
  let context = new ReviewContext(review, coverage.kind, clusterView, budget);
  for (const activeRule of coverage.getRules(source, 'mutate', operation)) {
    const { rule } = activeRule;
    if (activeRule.exemptions.some((exemption) => coversReview(exemption, review))) continue;
    clusterView.startRule(activeRule);
    try {
      const located = context.locate(rule.subject);
      if (!located) continue;
      if (shouldWarnInMutatingPhase(rule, source, operation)) {
        for (const finding of context.check(rule, located)) {
          if (!requiresDenial(activeRule, finding))
            findings.push(toRuleFinding(rule, getNonDenyingSeverity(activeRule), finding));
        }
      }
      const edited = applyEdits(
        activeRule,
        rule.mutate?.(located.value, located.at, context) ?? [],
        context.object,
        findings,
      );
      if (edited !== context.object)
        context = new ReviewContext({ ...review, object: edited }, coverage.kind, clusterView, budget);
    } catch (error) {
      skipped.push(createSkip(activeRule, error));
    }
  }
  return { object: context.object, findings, skipped };
}

function applyEdits(
  { rule, makesEdits }: ActiveRule,
  edits: readonly Edit[],
  object: JsonObject,
  findings: RuleFinding[],
): JsonObject {
  const draft = new Draft(object);
  const appliedEdits: Edit[] = [];
  for (const edit of edits) {
    const { segments } = edit.at;
    const current = valueAt(draft.root, ...segments);
    if (jsonEqual(current, edit.value)) continue;
    // A rule's edits are atomic, since one edit may save the value that another overwrites.
    if (wouldHideTypeError(current, edit.value) || !draft.set(segments, edit.value)) return object;
    appliedEdits.push(edit);
  }
  for (const { at, warning: text } of appliedEdits) {
    if (!makesEdits) findings.push(toRuleFinding(rule, 'audit', warning(at, 'would be set')));
    else if (text !== undefined) findings.push(toRuleFinding(rule, 'warn', warning(at, text)));
  }
  return makesEdits ? (draft.root as JsonObject) : object;
}

/**
 * Returns whether `current` has another type than `value`. A mutator sees it as absent, but validation must report it.
 */
function wouldHideTypeError(current: unknown, value: unknown): boolean {
  if (current === undefined || current === null) return false;
  return typeof current !== typeof value || Array.isArray(current) !== Array.isArray(value);
}
