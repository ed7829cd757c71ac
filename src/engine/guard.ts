// A custom rule may be plain JavaScript that is not type-checked. An error in it must fail that rule, and must never
// admit an object silently, hide another rule's finding or terminate the process.
import { deepFreeze, isObject } from '../core/json.ts';
import type { Path } from '../core/path.ts';
import type { Context, Located, Rule, Subject } from '../core/rule.ts';

type RuleCallback = (value: unknown, at: Path, context: Context) => unknown;

/** Wraps each of `rules` so that its input is frozen and its return values are validated. */
export function guardRules(rules: readonly Rule[]): Rule[] {
  const subjects = new Map<Subject<unknown>, Subject<unknown>>();
  return rules.map((rule) => guardRule(rule, subjects.getOrInsertComputed(rule.subject, guardSubject)));
}

function guardRule(rule: Rule, guardedSubject: Subject<unknown>): Rule {
  const guardCallback =
    (callback: RuleCallback, name: string, expectedItems: string, isValidItem: (item: unknown) => boolean) =>
    (value: unknown, at: Path, context: Context): readonly never[] => {
      const result = requireSynchronous(callback(deepFreeze(value), at, freezeContext(context)), name);
      if (result === undefined || result === null || (Array.isArray(result) && result.every(isValidItem)))
        return (result ?? []) as never[];
      throw new TypeError(`its ${name} must return a list of ${expectedItems}`);
    };
  return {
    ...rule,
    subject: guardedSubject,
    check:
      rule.check &&
      guardCallback(rule.check.bind(rule), 'check', 'findings, such as [required(at, remediation)]', isFinding),
    mutate: rule.mutate && guardCallback(rule.mutate.bind(rule), 'mutate', 'edits, such as [{ at, value }]', hasPath),
  };
}

function guardSubject(subject: Subject<unknown>): Subject<unknown> {
  const locate = (context: Context): Located<unknown> | undefined => {
    const located = requireSynchronous(freezeContext(context).locate(subject), "subject's locate");
    if (located === undefined || hasPath(located)) return located;
    throw new TypeError("its subject's locate must return { value, at } or undefined");
  };
  return { ...subject, locate };
}

/** Returns a read-only proxy of `context` whose values are frozen. Cluster items are already frozen. */
function freezeContext(context: Context): Context {
  deepFreeze([context.object, context.oldObject, context.meta, context.oldMeta, context.user]);
  return new Proxy(context, {
    get(target, key: keyof Context): unknown {
      if (key !== 'locate' && key !== 'previous') return target[key];
      return (subject: Subject<unknown>) => deepFreeze(target[key](subject));
    },
    set: () => false,
  });
}

function requireSynchronous<T>(result: T, name: string): T {
  if (!(result instanceof Promise)) return result;
  // The promise is never awaited, and an unhandled rejection would terminate the process.
  result.catch(() => undefined);
  throw new TypeError(`its ${name} returned a promise, but rules are synchronous`);
}

function hasPath(item: unknown): boolean {
  return isObject(item) && isObject(item.at) && Array.isArray(item.at.segments);
}

function isFinding(item: unknown): boolean {
  return (
    isObject(item) &&
    hasPath(item) &&
    (item.severity === 'deny' || item.severity === 'warn') &&
    typeof item.reason === 'string' &&
    typeof item.message === 'string'
  );
}
