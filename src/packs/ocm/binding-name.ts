import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleSetBinding } from './examples.ts';
import { setBinding } from './subjects.ts';

export const bindingName = defineRule({
  id: 'ocm/binding-name',
  summary: 'A ManagedClusterSetBinding must be named after its set.',
  why: 'OCM checks the permission to bind only when a binding is created. The fixed name keeps an edit from binding another set.',
  subject: setBinding,
  dependsOn: ['spec.clusterSet'],
  check: ({ spec }, at, { meta: { name } }) => {
    const set = spec?.clusterSet;
    if (!set || set === name) return [];
    const remediation = `a binding must have the name of its set, ${quote(set)}`;
    return [{ ...invalid(at.child('metadata', 'name'), name, remediation), value: [name, set] }];
  },
  examples: {
    failing: { object: createExampleSetBinding('prod-binding', 'prod') },
    passing: { object: createExampleSetBinding('prod') },
  },
});
