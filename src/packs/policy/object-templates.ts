// Rules about one item of a ConfigurationPolicy's `object-templates`.
import type { Finding } from '../../core/finding.ts';
import { isObject, getListAt, valueAt, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, defineSubject, type Rule } from '../../core/rule.ts';
import { CONFIGURATION_POLICY } from '../../kinds/policy.ts';
import { omitTemplateDependentFindings } from './subjects.ts';

/** An item of `object-templates`. Its content has not been validated. */
export interface ObjectTemplate {
  readonly template: JsonObject;
  /** The item's `objectDefinition`; `at` is its path. */
  readonly object: JsonObject;
  readonly at: Path;
  /** The path of the item. */
  readonly templateAt: Path;
  /** The ConfigurationPolicy's spec. */
  readonly spec: unknown;
}

export const objectTemplates = defineSubject<readonly ObjectTemplate[]>({
  name: 'object-templates',
  kinds: [CONFIGURATION_POLICY],
  locate: ({ object: { spec } }) => {
    const at = Path.of('spec', 'object-templates');
    const value = getListAt(spec, 'object-templates').flatMap((template, index) => {
      const [object, templateAt] = [valueAt(template, 'objectDefinition'), at.child(index)];
      if (!isObject(template) || !isObject(object)) return [];
      return { template, object, at: templateAt.child('objectDefinition'), templateAt, spec };
    });
    return { value, at };
  },
});

type ObjectTemplateRuleDefinition = Omit<Rule, 'subject' | 'check' | 'mutate'> & {
  readonly check: (template: ObjectTemplate) => readonly Finding[];
};

/** Returns a rule that runs `check` on each object template, and drops findings that depend on a Go template. */
export function createObjectTemplateRule({
  check,
  ...rule
}: ObjectTemplateRuleDefinition): Rule<readonly ObjectTemplate[]> {
  return defineRule({
    ...rule,
    subject: objectTemplates,
    check: (templates, _at, { object }) => omitTemplateDependentFindings(templates.flatMap(check), object),
  });
}
