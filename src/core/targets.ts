// Determines where each rule runs. The engine, the webhook configurations, RBAC, the audit and the docs all use it.
import type { Kind } from './kind.ts';
import { getRuleKinds, type Pack } from './pack.ts';
import { getRuleOperations, type Operation, type Rule } from './rule.ts';

/** The origin of a reviewed object. An `embedded` object is inside another, for delivery to another cluster. */
export type ReviewSource = 'admission' | 'file' | 'audit' | 'embedded';

export type Phase = 'mutate' | 'validate';

/** One operation on one kind that a rule runs on. */
export interface RuleTarget {
  readonly pack: Pack;
  readonly rule: Rule;
  readonly kind: Kind;
  readonly operation: Operation;
}

export function shouldRunRule(rule: Rule, source: ReviewSource, phase: Phase, operation: Operation): boolean {
  if (!getRuleOperations(rule).includes(operation) || !appliesToSource(rule, source, operation)) return false;
  if (phase === 'validate') return rule.check !== undefined;
  if (operation === 'DELETE' || source === 'audit' || source === 'embedded') return false;
  return rule.mutate !== undefined || shouldWarnInMutatingPhase(rule, source, operation);
}

function appliesToSource(
  { filesOnly, auditOnly, asksPermission, subject }: Rule,
  source: ReviewSource,
  operation: Operation,
): boolean {
  if (subject.inSourceText) return source === 'file';
  switch (source) {
    case 'admission':
      return !filesOnly && !auditOnly;
    case 'file':
      return !auditOnly;
    case 'audit':
      return !filesOnly && operation === 'UPDATE';
    case 'embedded':
      // An embedded object is applied by an agent with its own permissions, so the user's do not matter.
      return !auditOnly && !asksPermission && operation === 'CREATE';
  }
}

/** Returns whether the warnings of `rule` are reported in the mutating phase instead of the validating phase. */
export function shouldWarnInMutatingPhase(rule: Rule, source: ReviewSource, operation: Operation): boolean {
  return rule.warnsInMutatingPhase === true && source === 'admission' && operation === 'CREATE';
}

/** Modes are ignored, since a rule that is off can be turned on without a restart. */
export function listRuleTargets(packs: readonly Pack[], source: ReviewSource, phase: Phase): RuleTarget[] {
  return packs.flatMap((pack) =>
    pack.rules.flatMap((rule) =>
      getRuleOperations(rule)
        .filter((operation) => shouldRunRule(rule, source, phase, operation))
        .flatMap((operation) => getRuleKinds(pack, rule).map((kind) => ({ pack, rule, kind, operation }))),
    ),
  );
}

/** Returns the commands in which `rule` can produce a result. Only the webhook receives users and deletions. */
export function listRuleCommands(rule: Rule): ('serve' | 'check' | 'audit')[] {
  if (rule.reportsLimits) return ['serve', 'check', 'audit'];
  const runsForSource = (source: ReviewSource, operations: readonly Operation[]): boolean =>
    operations.some(
      (operation) =>
        shouldRunRule(rule, source, 'mutate', operation) || shouldRunRule(rule, source, 'validate', operation),
    );
  const commands = {
    serve: runsForSource('admission', getRuleOperations(rule)),
    check: !rule.asksPermission && runsForSource('file', ['CREATE', 'UPDATE']),
    audit: !rule.asksPermission && runsForSource('audit', ['UPDATE']),
  };
  return (['serve', 'check', 'audit'] as const).filter((command) => commands[command]);
}
