import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleTypeConfig } from './examples.ts';
import { typeConfig } from './subjects.ts';

export const typeConfigName = defineRule({
  id: 'kubefed/type-config-name',
  summary: "A FederatedTypeConfig must be named after its target's plural name and group.",
  why: 'KubeFed finds a type config by that name, which also keeps two of them from propagating one type.',
  subject: typeConfig,
  dependsOn: ['spec.targetType.pluralName', 'spec.targetType.group'],
  check: ({ spec }, at, { meta }) => {
    const { pluralName, group } = spec?.targetType ?? {};
    if (!pluralName) return [];
    const expected = group ? `${pluralName}.${group}` : pluralName;
    if (meta.name === expected) return [];
    const remediation = `name it ${quote(expected)}, after the pluralName and group of spec.targetType, or correct those`;
    return [{ ...invalid(at.child('metadata', 'name'), meta.name, remediation), value: [meta.name, expected] }];
  },
  examples: {
    failing: { object: createExampleTypeConfig('Secret', {}, 'secret') },
    passing: { object: createExampleTypeConfig('Secret') },
  },
});
