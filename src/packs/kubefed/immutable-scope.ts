import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { isScope } from './control-plane.ts';
import { createExampleConfig } from './examples.ts';
import { anyConfig } from './subjects.ts';

export const immutableScope = defineRule({
  id: 'kubefed/immutable-scope',
  summary: 'The scope of a KubeFedConfig cannot change, unless the stored one is not valid.',
  why: 'The roles of the control plane, and those that each join created in a member cluster, match the scope that it was installed with.',
  subject: anyConfig,
  operations: ['UPDATE'],
  check: ({ spec }, at, context) => {
    const oldScope = context.previous(anyConfig)?.spec?.scope;
    if (!isScope(oldScope) || !isScope(spec?.scope) || spec.scope === oldScope) return [];
    const remediation = `the scope cannot change; keep ${quote(oldScope)}, or install the control plane again with the new one`;
    return [invalid(at.child('spec', 'scope'), spec.scope, remediation)];
  },
  examples: {
    failing: {
      object: createExampleConfig({ scope: 'Namespaced' }),
      oldObject: createExampleConfig({ scope: 'Cluster' }),
    },
    passing: { object: createExampleConfig({ scope: 'Namespaced' }), oldObject: createExampleConfig({ scope: '' }) },
  },
});
