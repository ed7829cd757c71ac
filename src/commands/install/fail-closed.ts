import { listRuleTargets, type RuleTarget } from '../../core/targets.ts';
import { getRuleMode } from '../../engine/enforcement.ts';
import { coversRule, getExpiryTime } from '../../engine/exemptions.ts';
import {
  CHANGES_CONTENT,
  matchDeniableWrites,
  excludeAccounts,
  excludeNamespaces,
  type MatchCondition,
  type DeniableWrite,
} from './conditions.ts';
import type { RuleSet } from './webhook-options.ts';
import { overlapsWrite, type Write } from './writes.ts';

/** The subset of a list of writes that is blocked during an outage. */
export interface FailClosedScope {
  /** False if no rule for these writes is in `deny` mode. */
  readonly hasDeniableWrites: boolean;
  readonly conditions: readonly MatchCondition[];
}

/**
 * Returns the conditions under which an outage blocks one of `writes`.
 * @param namespace The namespace of fleetgate, if it runs in the cluster.
 */
export function getFailClosedScope(
  writes: readonly Write[],
  ruleSet: RuleSet,
  namespace: string | undefined,
): FailClosedScope {
  // Includes all packs: a custom pack that fails closed on a platform's kind must not block that platform's
  // controllers.
  const targets = listRuleTargets(ruleSet.packs, 'admission', 'validate').filter((target) =>
    writes.some((write) => overlapsWrite(write, target)),
  );
  // Rules with `reportsLoss` span several platforms, so they do not indicate whose controllers write a kind.
  const ownerTargets = targets.filter(({ pack, rule }) => !rule.reportsLoss || pack.failurePolicy === 'Fail');
  const packs = [...new Set(ownerTargets.map(({ pack }) => pack))];
  const accounts = [
    ...packs.flatMap(({ controllers = [], platformAccounts = [] }) => [...controllers, ...platformAccounts]),
    ...(ruleSet.enforcement.restoreAccounts ?? []),
  ];
  const deniableWrites = targets.flatMap((target) => getDeniableWrites(target, ruleSet));
  return {
    hasDeniableWrites: deniableWrites.length > 0,
    conditions: [
      ...excludeAccounts(accounts),
      excludeNamespaces(['kube-system', ...(namespace ? [namespace] : [])]),
      matchDeniableWrites(deniableWrites),
      CHANGES_CONTENT,
    ],
  };
}

function getDeniableWrites({ pack, rule, kind, operation }: RuleTarget, { enforcement }: RuleSet): DeniableWrite[] {
  if (pack.failurePolicy !== 'Fail' || getRuleMode(rule, pack, enforcement) !== 'deny') return [];
  const exemptions = (enforcement.exemptions ?? []).filter(
    (exemption) => coversRule(exemption, rule.id) && Date.now() < getExpiryTime(exemption),
  );
  return [{ kind, operation, exemptions }];
}
