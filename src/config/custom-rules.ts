import { getErrorMessage, UserError } from '../core/errors.ts';
import type { Severity } from '../core/finding.ts';
import type { Kind } from '../core/kind.ts';
import { getGroupVersionKind } from '../core/object.ts';
import type { Pack } from '../core/pack.ts';
import type { Rule, Subject } from '../core/rule.ts';
import { didYouMean, formatList, quote } from '../core/text.ts';
import type { Config } from '../schema/generated/config.ts';
import { createRawObjectSubject } from '../schema/subject.ts';
import { createUserSchemaCheck } from '../schema/user-schema.ts';

type CustomRule = NonNullable<Config['customRules']>[number];

/** Returns the config's schema rules, grouped into one pack per rule id prefix. */
export function createCustomPacks(definitions: readonly CustomRule[], otherPacks: readonly Pack[]): Pack[] {
  const subjects = new Map(otherPacks.flatMap((pack) => pack.rules.map(({ subject }) => [subject.name, subject])));
  const packs = new Map<string, Rule[]>();
  definitions.forEach((definition, index) => {
    try {
      const rule = createCustomRule(definition, subjects);
      const [name = ''] = rule.id.split('/');
      packs.set(name, [...(packs.get(name) ?? []), rule]);
    } catch (error) {
      throw new UserError(`customRules[${index}]: ${getErrorMessage(error)}`);
    }
  });
  return [...packs].map(([name, rules]) => ({ name, summary: 'Rules from the config file', rules }));
}

function createCustomRule(definition: CustomRule, subjects: ReadonlyMap<string, Subject<unknown>>): Rule {
  const { id = '', message = '', why, severity, schema = {} } = definition;
  return {
    id,
    summary: message,
    why,
    severity: severity as Severity | undefined,
    subject: resolveSubject(definition, subjects),
    check: createUserSchemaCheck(schema, message),
  };
}

function resolveSubject(
  { subject: name, kinds }: CustomRule,
  subjects: ReadonlyMap<string, Subject<unknown>>,
): Subject<unknown> {
  if (kinds && name === undefined) {
    const covered = kinds.map(({ apiVersion, kind = '', plural = '', namespaced = true }): Kind => {
      const { group, version } = getGroupVersionKind({ apiVersion });
      return { group, versions: [version], kind, plural, namespaced };
    });
    return createRawObjectSubject('object', covered);
  }
  if (kinds || name === undefined) throw new Error('give either a subject or kinds');
  const subject = subjects.get(name);
  if (subject) return subject;
  const names = [...subjects.keys()];
  throw new Error(`unknown subject ${quote(name)}${didYouMean(name, names) || `; use ${formatList(names, 'or')}`}`);
}
