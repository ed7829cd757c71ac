import type { Logger } from 'pino';
import { asWarning, forbidden } from '../core/finding.ts';
import { hasSameContent } from '../core/object.ts';
import { Path } from '../core/path.ts';
import type { ClusterState } from '../core/state.ts';
import type { Phase } from '../core/targets.ts';
import type { Engine } from '../engine/engine.ts';
import type { Review, ReviewResult } from '../engine/review.ts';
import { isTooDeep, LIMITS } from './limits.ts';
import type { Metrics, ReviewOutcome } from './metrics.ts';
import type { AdmissionRequest } from './request.ts';
import { addPatch, createAdmissionResponse, type AdmissionResponse } from './response.ts';
import { logValidationResult } from './review-log.ts';

const EMPTY_RESULT: ReviewResult = { findings: [], skipped: [] };
const DEPTH_LIMIT_FINDING = forbidden(
  Path.of('spec'),
  `the object's nesting depth exceeds the limit of ${LIMITS.depth} levels; flatten it`,
);

/** Runs admission requests through the engine, and records metrics and log lines. */
export class Reviewer {
  #engine: Engine;
  readonly #state: ClusterState;
  readonly #metrics: Metrics;
  readonly #log: Logger;

  constructor(engine: Engine, state: ClusterState, metrics: Metrics, log: Logger) {
    this.#state = state;
    this.#metrics = metrics;
    this.#log = log;
    this.#engine = engine;
    metrics.initializeCounters(engine);
  }

  get engine(): Engine {
    return this.#engine;
  }

  /** Replaced when the config changes. */
  set engine(engine: Engine) {
    this.#engine = engine;
    this.#metrics.initializeCounters(engine);
  }

  reviewRequest(phase: Phase, request: AdmissionRequest): AdmissionResponse | Promise<AdmissionResponse> {
    const { review, uid } = request;
    const startTime = performance.now();
    const kind = review && this.engine.findCoveredKind(review.group, review.kind);
    if (!review || !kind) {
      this.#metrics.countReview(phase, 'other', review?.operation ?? 'other', 'allowed', startTime);
      return { uid, allowed: true };
    }
    const completeReview = (result: ReviewResult, mutatedObject = review.object): AdmissionResponse => {
      const response = createAdmissionResponse(uid, review, result);
      addPatch(response, review.object, mutatedObject);
      this.#metrics.countReview(phase, kind.kind, review.operation, getReviewOutcome(response), startTime);
      if (result.findings.length > 0 || result.skipped.length > 0 || result.exempted?.length) {
        this.#metrics.countValidationResult(result, review);
        logValidationResult(this.#log, request, review, result);
      }
      return response;
    };

    if (review.operation !== 'DELETE' && isTooDeep(review.object))
      return completeReview(phase === 'validate' ? this.#createDepthLimitResult(review) : EMPTY_RESULT);
    if (phase === 'mutate') {
      const mutation = this.engine.mutate(review, this.#state);
      return completeReview(mutation, mutation.object);
    }
    const result = this.engine.validate(review, this.#state);
    return result instanceof Promise ? result.then(completeReview) : completeReview(result);
  }

  #createDepthLimitResult(review: Review): ReviewResult {
    const { object, oldObject } = review;
    return this.engine.reportLimitExceeded(
      oldObject && hasSameContent(object, oldObject) ? asWarning(DEPTH_LIMIT_FINDING) : DEPTH_LIMIT_FINDING,
      review,
    );
  }
}

function getReviewOutcome({ allowed, patch, warnings }: AdmissionResponse): ReviewOutcome {
  if (!allowed) return 'refused';
  if (patch) return 'patched';
  return warnings ? 'warned' : 'allowed';
}
