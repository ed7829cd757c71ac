import type { Logger } from 'pino';
import { truncateText } from '../core/text.ts';
import type { Review, RuleFinding, ReviewResult } from '../engine/review.ts';
import type { AdmissionRequest } from './request.ts';
import { toStatusCause, formatObjectName, listRuleIds } from './response.ts';

const MAX_LOGGED_FIELDS = 10;

/**
 * Logs the findings in `result` that were denied, would be denied, were audited or were exempted. Log lines contain
 * rule ids and field paths, never values.
 */
export function logValidationResult(
  log: Logger,
  { uid, dryRun }: AdmissionRequest,
  review: Review,
  result: ReviewResult,
): void {
  const createLogFields = (findings: readonly RuleFinding[]): object => ({
    uid: truncateText(uid),
    operation: review.operation,
    kind: truncateText(review.kind),
    namespace: truncateText(review.namespace ?? ''),
    name: formatObjectName(review),
    user: truncateText(review.user?.username ?? ''),
    dryRun,
    rules: listRuleIds(findings),
    fields: findings.slice(0, MAX_LOGGED_FIELDS).map((finding) => toStatusCause(finding).field),
  });
  const logFindings = (message: string, findings: readonly RuleFinding[], extraFields?: object): void => {
    if (findings.length > 0) log.info({ ...createLogFields(findings), ...extraFields }, message);
  };

  const { findings, skipped, exempted = [] } = result;
  for (const { rule, cause, error } of skipped) {
    if (cause === 'crash') log.error({ ...createLogFields([]), rules: [rule], err: error }, 'a rule failed');
  }
  const overBudget = skipped.filter(({ cause }) => cause === 'budget');
  if (overBudget.length > 0) log.warn({ ...createLogFields([]), rules: listRuleIds(overBudget) }, 'budget exceeded');
  logFindings(
    'refused',
    findings.filter(({ severity }) => severity === 'deny'),
  );
  logFindings(
    'would have refused',
    findings.filter(({ wouldRefuse }) => wouldRefuse),
  );
  logFindings(
    'audited',
    findings.filter(({ severity }) => severity === 'audit'),
  );
  for (const { index, exemption, suppressedDenials } of exempted) {
    logFindings('exempted', suppressedDenials, {
      exemption: index,
      reason: exemption.reason,
      expires: exemption.expires,
    });
  }
}
