import { forbidden, required, restingOn } from '../../core/finding.ts';
import { isObject, valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleConfigurationPolicy } from './examples.ts';
import { configurationPolicy } from './subjects.ts';

const [LIST, RAW] = ['object-templates', 'object-templates-raw'];

export const oneTemplateSource = defineRule({
  id: 'policy/one-template-source',
  summary: 'A ConfigurationPolicy must have either object-templates or object-templates-raw.',
  why: 'The CRD on each managed cluster rejects one that has both, or neither.',
  subject: configurationPolicy,
  check: (_, root, { object: { spec } }) => {
    const at = root.child('spec');
    const [hasList, hasRaw] = [LIST, RAW].map((key) => (valueAt(spec, key) ?? undefined) !== undefined);
    if (!isObject(spec) || hasList !== hasRaw) return [];
    return hasList
      ? [restingOn(forbidden(at.child(RAW), `${LIST} is set too; move all objects into one of them`), at.child(LIST))]
      : [restingOn(required(at.child(LIST), `list the objects here, or set ${RAW}`), at.child(RAW))];
  },
  examples: {
    failing: { object: createExampleConfigurationPolicy({ [LIST]: [], [RAW]: '[]' }) },
    passing: { object: createExampleConfigurationPolicy() },
  },
});
