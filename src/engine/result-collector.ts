import { BUDGET_EXCEEDED } from '../core/budget.ts';
import type { Finding } from '../core/finding.ts';
import { stringAt, type JsonObject } from '../core/json.ts';
import { metaOf, isFinalizerOnlyUpdate, hasSameContent } from '../core/object.ts';
import type { Pack } from '../core/pack.ts';
import { Path } from '../core/path.ts';
import { matchesName } from '../core/patterns.ts';
import type { Rule } from '../core/rule.ts';
import { shouldWarnInMutatingPhase } from '../core/targets.ts';
import type { Enforcement } from './enforcement.ts';
import { coversReview, type Exemption } from './exemptions.ts';
import {
  createSkip,
  toRuleFinding,
  type ExemptionUse,
  type Review,
  type RuleFinding,
  type Skip,
  type UnvalidatedField,
  type ReviewResult,
} from './review.ts';
import type { ActiveRule } from './rule-index.ts';

const STORED_NOTE = ' (allowed, as the stored object has this violation too)';
export const UNCHANGED_NOTE = ' (allowed, as --old has this violation too)';
const STORED_UNKNOWN_NOTE =
  ' (allowed, as the budget did not cover checking whether the stored object has this violation too)';
const NOT_ENFORCED_NOTE = ' (allowed, as a deletion is denied only by a rule that the config sets to deny by its id)';
/** The annotation that lists the comma-separated ids of the rules whose reported loss the object's owner accepts. */
const ACKNOWLEDGE_ANNOTATION = 'fleetgate.dev/acknowledge';
/** The garbage collector and the namespace controller, with and without per-controller service accounts. */
const GARBAGE_COLLECTOR_ACCOUNTS = [
  'system:serviceaccount:kube-system:generic-garbage-collector',
  'system:serviceaccount:kube-system:namespace-controller',
  'system:kube-controller-manager',
];

/** The findings that also exist in the stored object. */
export interface StoredFindings {
  readonly findings: ReadonlySet<Finding>;
  /** False if validating the stored object exceeded the budget, so any other finding may also exist in it. */
  readonly isComplete: boolean;
}

/** Collects the findings for one write, and applies the modes, the exemptions and the user's account to them. */
export class ResultCollector implements ReviewResult {
  readonly findings: RuleFinding[] = [];
  readonly skipped: Skip[] = [];
  readonly exempted: ExemptionUse[] = [];
  readonly unvalidated: UnvalidatedField[] = [];
  #isFinalizerOnlyUpdate: boolean | undefined;
  #hasSameContent: boolean | undefined;
  #failedPacks: Set<Pack> | undefined;
  #hasExceededLimit = false;
  readonly #review: Review;
  readonly #enforcement: Enforcement;
  readonly #controllers: readonly string[];

  /** @param controllers The controller accounts of the reviewed object's platform. */
  constructor(review: Review, enforcement: Enforcement, controllers: readonly string[]) {
    this.#review = review;
    this.#enforcement = enforcement;
    this.#controllers = controllers;
  }

  /** Returns the exemption that covers the rule for this write, if any, and records its use. */
  applyExemption({ exemptions }: ActiveRule): ExemptionUse | undefined {
    const match = exemptions.length === 0 ? undefined : exemptions.find((match) => coversReview(match, this.#review));
    return match && (this.exempted.find((use) => use.exemption === match) ?? this.#recordExemptionUse(match));
  }

  /** Returns `findings` with their final severities. Calls `findStoredFindings` only if one could deny the write. */
  assignSeverities(
    activeRule: ActiveRule,
    findings: readonly Finding[],
    findStoredFindings: () => StoredFindings,
  ): RuleFinding[] {
    const { rule, mode } = activeRule;
    const nonDenyingSeverity = getNonDenyingSeverity(activeRule);
    const stored =
      findings.some((finding) => requiresDenial(activeRule, finding)) && this.#canDeny(activeRule)
        ? findStoredFindings()
        : undefined;
    return findings.map((finding) => {
      if (!requiresDenial(activeRule, finding)) return toRuleFinding(rule, nonDenyingSeverity, finding);
      if (!stored)
        return toRuleFinding(
          rule,
          nonDenyingSeverity,
          finding,
          this.#isUnenforcedDeletion(rule) ? NOT_ENFORCED_NOTE : '',
        );
      if (stored.findings.has(finding))
        return toRuleFinding(
          rule,
          nonDenyingSeverity,
          finding,
          rule.subject.inSourceText ? UNCHANGED_NOTE : STORED_NOTE,
        );
      if (!stored.isComplete) return toRuleFinding(rule, nonDenyingSeverity, finding, STORED_UNKNOWN_NOTE);
      return mode === 'deny'
        ? toRuleFinding(rule, 'deny', finding, this.#isLossReport(rule) ? formatAcknowledgeHint(rule) : '')
        : { ...toRuleFinding(rule, nonDenyingSeverity, finding), wouldRefuse: true };
    });
  }

  /** Returns whether the mutating phase has already reported the warnings of `rule`. */
  hasWarnedInMutatingPhase({ rule }: ActiveRule): boolean {
    return shouldWarnInMutatingPhase(rule, this.#review.source, this.#review.operation);
  }

  /**
   * Records a skipped rule, and applies its pack's failure policy. Returns whether a live read could affect the result.
   */
  recordSkip(activeRule: ActiveRule, skip: Skip): boolean {
    const isNew = !this.skipped.some((recorded) => recorded.rule === skip.rule && recorded.cause === skip.cause);
    if (isNew) this.skipped.push(skip);
    if (skip.cause !== 'unreadable' && skip.cause !== 'crash' && skip.cause !== 'budget') return false;
    if (isNew) this.#applyFailurePolicy(activeRule, skip);
    return this.#couldDeny(activeRule) || activeRule.rule.asksPermission === true;
  }

  /** Applies the failure policies to `rules`, which the budget kept from starting. It denies once for each pack. */
  recordRulesNotRun(rules: readonly ActiveRule[]): void {
    for (const activeRule of rules) {
      const { pack, exemptions } = activeRule;
      if (pack.failurePolicy !== 'Fail' || this.#failedPacks?.has(pack)) continue;
      if (exemptions.some((exemption) => coversReview(exemption, this.#review))) continue;
      this.#applyFailurePolicy(activeRule, createSkip(activeRule, BUDGET_EXCEEDED));
    }
  }

  /**
   * Records that input past a limit was not validated. Modes and exemptions apply to `limitFinding` as to any other.
   */
  recordLimitExceeded(limitFinding: Finding, limitsRule: ActiveRule | undefined): void {
    if (!limitsRule || limitsRule.mode === 'off' || this.#hasExceededLimit) return;
    this.#hasExceededLimit = true;
    const findings = this.assignSeverities(limitsRule, [limitFinding], () => ({
      findings: new Set(),
      isComplete: true,
    }));
    const exempted = this.applyExemption(limitsRule);
    if (exempted) exempted.suppressedDenials.push(...findings.filter(isDenial));
    else this.findings.push(...findings);
  }

  #applyFailurePolicy(activeRule: ActiveRule, { detail }: Skip): void {
    const { rule, pack } = activeRule;
    const { source, operation } = this.#review;
    if (
      pack.failurePolicy !== 'Fail' ||
      source !== 'admission' ||
      operation === 'DELETE' ||
      !this.#couldDeny(activeRule)
    )
      return;
    (this.#failedPacks ??= new Set()).add(pack);
    const message = `Internal error: could not be checked, and the ${pack.name} pack fails closed: ${detail}`;
    this.findings.push({ rule: rule.id, severity: 'deny', reason: 'InternalError', at: Path.of('spec'), message });
  }

  /** Returns whether a finding of the rule would deny this write. */
  #couldDeny(activeRule: ActiveRule): boolean {
    const { object, oldObject } = this.#review;
    if (activeRule.mode !== 'deny' || !this.#canDeny(activeRule)) return false;
    return !(this.#hasSameContent ??= oldObject !== undefined && hasSameContent(object, oldObject));
  }

  #recordExemptionUse(exemption: Exemption): ExemptionUse {
    const use: ExemptionUse = {
      exemption,
      index: this.#enforcement.exemptions?.indexOf(exemption) ?? 0,
      suppressedDenials: [],
    };
    this.exempted.push(use);
    return use;
  }

  #isUnenforcedDeletion({ id }: Rule): boolean {
    return this.#review.operation === 'DELETE' && this.#enforcement.modes?.[id] !== 'deny';
  }

  #isLossReport({ reportsLoss }: Rule): boolean {
    return reportsLoss === true || this.#review.operation === 'DELETE';
  }

  /**
   * Returns false for a finalizer-only update, a restore account or a platform controller. A deletion can be denied
   * only if the config names `rule`.
   */
  #canDeny({ pack, rule }: ActiveRule): boolean {
    const { operation, user, object, oldObject } = this.#review;
    const matchesUser = (accounts: readonly string[] = []): boolean => matchesName(accounts, user?.username);
    const isDeletion = operation === 'DELETE';
    if (this.#isUnenforcedDeletion(rule) || matchesUser(this.#enforcement.restoreAccounts)) return false;
    if (isDeletion && (matchesUser(GARBAGE_COLLECTOR_ACCOUNTS) || metaOf(object).deleting)) return false;
    if (this.#isLossReport(rule) && getAcknowledgedRuleIds(object).includes(rule.id)) return false;
    if ((isDeletion || !rule.deniesControllers) && (matchesUser(pack.controllers) || matchesUser(this.#controllers)))
      return false;
    return !(this.#isFinalizerOnlyUpdate ??= oldObject !== undefined && isFinalizerOnlyUpdate(object, oldObject));
  }
}

function getAcknowledgedRuleIds(object: JsonObject): string[] {
  return stringAt(object, 'metadata', 'annotations', ACKNOWLEDGE_ANNOTATION)
    .split(',')
    .map((id) => id.trim());
}

function formatAcknowledgeHint({ id }: Rule): string {
  return `; if this is intended, give the object the annotation ${ACKNOWLEDGE_ANNOTATION}=${id}`;
}

/** Returns whether a finding denies the write, or would if its rule were enforced. */
export function isDenial({ severity, wouldRefuse }: RuleFinding): boolean {
  return severity === 'deny' || wouldRefuse === true;
}

/** Returns whether `finding` has denial severity. In the mode `deny`, every finding of a warning rule has. */
export function requiresDenial({ rule, mode }: ActiveRule, finding: Finding): boolean {
  return rule.severity === 'warn' ? mode === 'deny' : finding.severity === 'deny';
}

/** Returns the severity of the rule's findings that do not deny. */
export function getNonDenyingSeverity({ mode }: ActiveRule): 'warn' | 'audit' {
  return mode === 'audit' ? 'audit' : 'warn';
}
