import type { RuleSet, WebhookEndpoint } from './webhook-options.ts';
import { ADMISSION_GROUP } from '../../cluster/webhook-configurations.ts';
import type { JsonObject } from '../../core/json.ts';
import type { FailurePolicy, Pack } from '../../core/pack.ts';
import { listRuleTargets } from '../../core/targets.ts';
import {
  excludeCopies,
  excludeWrites,
  negateConditions,
  excludeIrrelevantUpdates,
  type MatchCondition,
} from './conditions.ts';
import { getFailClosedScope } from './fail-closed.ts';
import { createStatusEntry } from './status-entry.ts';
import { coversWrite, createWebhookRules, type Write } from './writes.ts';

/** The timeout by failure policy. An unresponsive server delays a write by this time in each phase. */
const TIMEOUT_SECONDS: Record<FailurePolicy, number> = { Ignore: 5, Fail: 10 };

export interface WebhookConfiguration extends JsonObject {
  readonly kind: string;
  readonly metadata: JsonObject;
}

interface WebhookEntry {
  readonly name: string;
  readonly writes: readonly Write[];
  readonly failurePolicy: FailurePolicy;
  readonly conditions: readonly MatchCondition[];
}

export function createWebhookConfigurations(ruleSet: RuleSet, endpoint: WebhookEndpoint): WebhookConfiguration[] {
  const createConfiguration = (kind: string, path: string, entries: readonly WebhookEntry[]): WebhookConfiguration => ({
    apiVersion: `${ADMISSION_GROUP}/v1`,
    kind,
    metadata: endpoint.metadata,
    webhooks: entries
      .flatMap(splitKindsWithCopies)
      .map(({ name, writes, failurePolicy, conditions }): JsonObject => ({
        name: `${name}.fleetgate.dev`,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        failurePolicy,
        timeoutSeconds: TIMEOUT_SECONDS[failurePolicy],
        clientConfig: endpoint.createClientConfig(path),
        rules: createWebhookRules(writes),
        matchConditions: [...conditions, excludeIrrelevantUpdates(ruleSet.packs)],
      }))
      .concat(createStatusEntry(endpoint, path)),
  });
  return [
    createConfiguration(
      'ValidatingWebhookConfiguration',
      '/validate',
      createValidatingEntries(ruleSet, endpoint.namespace),
    ),
    createConfiguration('MutatingWebhookConfiguration', '/mutate', [
      {
        name: 'mutate',
        writes: listRuleTargets(ruleSet.packs, 'admission', 'mutate'),
        failurePolicy: 'Ignore',
        conditions: [],
      },
    ]),
  ];
}

/** Gives each kind that has copies its own entry, so that the condition that excludes them applies to no other kind. */
function splitKindsWithCopies(entry: WebhookEntry): WebhookEntry[] {
  const groups = Map.groupBy(entry.writes, ({ kind }) =>
    kind.copyLabel ? `${kind.plural}.${entry.name}` : entry.name,
  );
  return [...groups].map(([name, writes]) => ({
    ...entry,
    name,
    writes,
    conditions: [...excludeCopies(writes[0].kind), ...entry.conditions],
  }));
}

/**
 * Returns entries such that each write matches exactly one, since any entry runs all the rules for its kind. A write
 * that an outage must not block matches an entry that fails open, so it is still validated while fleetgate is
 * available.
 */
function createValidatingEntries(ruleSet: RuleSet, namespace: string | undefined): WebhookEntry[] {
  const assignedWrites: Write[] = [];
  const assignWrites = (candidates: readonly Write[]): Pick<WebhookEntry, 'writes' | 'conditions'> => {
    const writes = candidates.filter((write) => !assignedWrites.some((assigned) => coversWrite(assigned, write)));
    const conditions = excludeWrites(
      assignedWrites.filter((assigned) => writes.some((write) => coversWrite(write, assigned))),
    );
    assignedWrites.push(...writes);
    return { writes, conditions };
  };
  const listValidatedWrites = (packs: readonly Pack[]): Write[] => listRuleTargets(packs, 'admission', 'validate');

  const failClosedEntries = ruleSet.packs
    .filter(({ failurePolicy }) => failurePolicy === 'Fail')
    .flatMap((pack): WebhookEntry[] => {
      const { writes, conditions } = assignWrites(
        listValidatedWrites([pack]).filter(({ operation }) => operation !== 'DELETE'),
      );
      const scope = getFailClosedScope(writes, ruleSet, namespace);
      // The entries exist in every mode, since a new entry would fail until its `caBundle` is injected.
      return [
        {
          name: `${pack.name}.validate`,
          writes,
          failurePolicy: scope.hasDeniableWrites ? 'Fail' : 'Ignore',
          conditions: [...conditions, ...scope.conditions],
        },
        {
          name: `${pack.name}.recovery`,
          writes,
          failurePolicy: 'Ignore',
          conditions: [...conditions, negateConditions('never-blocked', scope.conditions)],
        },
      ];
    });
  return [
    ...failClosedEntries,
    { name: 'validate', failurePolicy: 'Ignore', ...assignWrites(listValidatedWrites(ruleSet.packs)) },
  ];
}
