import type { Operation } from '../../core/rule.ts';
import type { RuleTarget } from '../../core/targets.ts';
import { toSortedUnique } from './objects.ts';

/** One operation on one kind, independent of the rules that apply to it. */
export type Write = Pick<RuleTarget, 'kind' | 'operation'>;

export interface WebhookRule {
  readonly apiGroups: string[];
  readonly apiVersions: string[];
  readonly resources: string[];
  readonly operations: Operation[];
}

/** Returns whether a webhook rule for `wide` also matches `narrow`. */
export function coversWrite(wide: Write, narrow: Write): boolean {
  return (
    wide.operation === narrow.operation &&
    wide.kind.group === narrow.kind.group &&
    (wide.kind.plural === '*' || wide.kind.plural === narrow.kind.plural)
  );
}

export function overlapsWrite(first: Write, second: Write): boolean {
  return coversWrite(first, second) || coversWrite(second, first);
}

/** Returns the webhook rules that match `writes`. They name no subresource, so `status` and `scale` are never sent. */
export function createWebhookRules(writes: readonly Write[]): WebhookRule[] {
  const rules = new Map<string, WebhookRule>();
  // The API server rejects a `resources` list that has both a name and `*`.
  const widest = writes.filter(
    (write) => !writes.some((other) => coversWrite(other, write) && !coversWrite(write, other)),
  );
  for (const group of toSortedUnique(widest.map(({ kind }) => kind.group))) {
    const groupWrites = widest.filter(({ kind }) => kind.group === group);
    for (const plural of toSortedUnique(groupWrites.map(({ kind }) => kind.plural))) {
      const operations = toSortedUnique(
        groupWrites.filter(({ kind }) => kind.plural === plural).map((write) => write.operation),
      );
      const key = `${group} ${operations.join()}`;
      const resources = [...(rules.get(key)?.resources ?? []), plural];
      rules.set(key, { apiGroups: [group], apiVersions: ['*'], resources, operations });
    }
  }
  return [...rules.values()];
}
