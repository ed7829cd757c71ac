import { forbidden, required, restingOn } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExamplePlacement } from './examples.ts';
import { placement } from './subjects.ts';

const MISSING_KEY_REMEDIATION =
  'name the taint to tolerate, or use the operator "Exists" with no value to tolerate every taint';
const FORBIDDEN_VALUE_REMEDIATION = 'the operator "Exists" takes no value; remove it, or use "Equal"';

export const placementTolerations = defineRule({
  id: 'ocm/placement-tolerations',
  summary: 'A toleration must have a key unless its operator is Exists, which takes no value.',
  why: 'The placement controller marks the whole Placement as misconfigured, and selects no cluster.',
  subject: placement,
  check: ({ spec }, root) =>
    (spec?.tolerations ?? []).flatMap(({ key, operator, value }, index) => {
      if (operator === 'Exists' ? !value : key) return [];
      const at = root.child('spec', 'tolerations', index);
      const finding =
        operator === 'Exists'
          ? forbidden(at.child('value'), FORBIDDEN_VALUE_REMEDIATION)
          : required(at.child('key'), MISSING_KEY_REMEDIATION);
      return [restingOn(finding, at.child('operator'))];
    }),
  examples: {
    failing: { object: createExamplePlacement({ tolerations: [{ key: 'gpu', operator: 'Exists', value: 'true' }] }) },
    passing: { object: createExamplePlacement({ tolerations: [{ key: 'gpu', operator: 'Equal', value: 'true' }] }) },
  },
});
