import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import { getRuleResources } from '../core/pack.ts';
import { listRuleTargets, type Phase } from '../core/targets.ts';
import { findLimitsRule } from '../core/pack.ts';
import { getRuleMode } from '../engine/enforcement.ts';
import type { Engine } from '../engine/engine.ts';
import type { Review, ReviewResult } from '../engine/review.ts';

export type ReviewOutcome = 'allowed' | 'warned' | 'patched' | 'refused';

const OUTCOMES_BY_PHASE: Record<Phase, readonly ReviewOutcome[]> = {
  mutate: ['allowed', 'warned', 'patched'],
  validate: ['allowed', 'warned', 'refused'],
};
const HTTP_ERROR_CODES = [400, 404, 408, 413, 415, 429, 500];
const WRITER_TYPES = ['user', 'service-account'] as const;

/** The webhook's Prometheus metrics. Label values are bounded: a covered kind, a loaded rule's id or a constant. */
export class Metrics {
  readonly registry = new Registry();
  readonly #reviews = this.#createCounter('fleetgate_reviews_total', 'Admission reviews completed.', [
    'phase',
    'kind',
    'operation',
    'result',
  ]);
  readonly #findings = this.#createCounter('fleetgate_findings_total', 'Findings, by rule.', ['rule', 'severity']);
  readonly #skips = this.#createCounter('fleetgate_rules_skipped_total', 'Rules skipped without a result.', [
    'rule',
    'cause',
  ]);
  readonly #wouldDeny = this.#createCounter(
    'fleetgate_would_refuse_total',
    'Writes that would be denied if the rule were in deny mode.',
    ['rule', 'writer'],
  );
  readonly #exemptions = this.#createCounter(
    'fleetgate_exemptions_used_total',
    'Writes that an exemption applied to.',
    ['exemption', 'result'],
  );
  readonly #rejected = this.#createCounter(
    'fleetgate_requests_rejected_total',
    'Requests rejected with an HTTP error.',
    ['code'],
  );
  readonly #latency = new Histogram({
    name: 'fleetgate_review_duration_seconds',
    help: 'Time from a parsed request to its response.',
    labelNames: ['phase'],
    buckets: [0.0001, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    for (const phase of Object.keys(OUTCOMES_BY_PHASE)) this.#latency.zero({ phase });
  }

  /**
   * Initializes every counter series to 0, since Prometheus detects no increase in a series that first appears as 1.
   */
  initializeCounters({ packs, enforcement }: Engine): void {
    const limitsRule = findLimitsRule(packs);
    if (limitsRule) this.#skips.inc({ rule: limitsRule.id, cause: 'budget' }, 0);
    for (const code of HTTP_ERROR_CODES) this.#rejected.inc({ code }, 0);
    for (const phase of ['mutate', 'validate'] as const) {
      for (const { kind, operation } of listRuleTargets(packs, 'admission', phase)) {
        for (const result of OUTCOMES_BY_PHASE[phase])
          this.#reviews.inc({ phase, kind: kind.kind, operation, result }, 0);
      }
    }
    for (const pack of packs) {
      for (const packRule of pack.rules) {
        const [rule, mode] = [packRule.id, getRuleMode(packRule, pack, enforcement)];
        if (mode === 'off' || packRule.subject.inSourceText) continue;
        for (const severity of new Set([mode, mode === 'deny' ? 'warn' : mode]))
          this.#findings.inc({ rule, severity }, 0);
        for (const cause of [
          'budget',
          'crash',
          ...(getRuleResources(packRule).length > 0 || packRule.asksPermission ? ['unreadable'] : []),
        ])
          this.#skips.inc({ rule, cause }, 0);
        if (mode !== 'deny' && packRule.severity !== 'warn')
          for (const writer of WRITER_TYPES) this.#wouldDeny.inc({ rule, writer }, 0);
      }
    }
    enforcement.exemptions?.forEach((_, exemption) => {
      for (const result of ['clean', 'let-through']) this.#exemptions.inc({ exemption, result }, 0);
    });
  }

  /** @param startTime The value of `performance.now()` when the review started. */
  countReview(phase: Phase, kind: string, operation: string, result: ReviewOutcome, startTime: number): void {
    this.#reviews.inc({ phase, kind, operation, result });
    this.#latency.observe({ phase }, (performance.now() - startTime) / 1000);
  }

  countValidationResult({ findings, skipped, exempted = [] }: ReviewResult, { user }: Review): void {
    // User names are only logged. As a label value, they would let any client create an unbounded number of series.
    const writer = user?.username?.startsWith('system:serviceaccount:') ? 'service-account' : 'user';
    for (const [rule, ruleFindings] of Map.groupBy(findings, (finding) => finding.rule)) {
      for (const [severity, { length }] of Map.groupBy(ruleFindings, (finding) => finding.severity))
        this.#findings.inc({ rule, severity }, length);
      if (ruleFindings.some(({ wouldRefuse }) => wouldRefuse)) this.#wouldDeny.inc({ rule, writer });
    }
    for (const { rule, cause } of skipped) this.#skips.inc({ rule, cause });
    for (const { index, suppressedDenials } of exempted) {
      this.#exemptions.inc({ exemption: index, result: suppressedDenials.length > 0 ? 'let-through' : 'clean' });
    }
  }

  countRejectedRequest(code: number): void {
    this.#rejected.inc({ code });
  }

  #createCounter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }
}
