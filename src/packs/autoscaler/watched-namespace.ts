import { warning } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { MACHINE_NAMESPACE } from '../../kinds/machine-api.ts';
import { createExampleMachineAutoscaler } from './examples.ts';
import { machineAutoscaler } from './subjects.ts';

export const watchedNamespace = defineRule({
  id: 'autoscaler/watched-namespace',
  summary: `A MachineAutoscaler should be in the namespace ${MACHINE_NAMESPACE}.`,
  why: 'The operator watches no other, so one that is elsewhere does nothing and gets no event.',
  subject: machineAutoscaler,
  severity: 'warn',
  check: (_autoscaler, at, { meta: { namespace } }) => {
    if (namespace === '' || namespace === MACHINE_NAMESPACE) return [];
    const message = `the operator does not watch ${quote(namespace)}, so nothing is scaled; use ${quote(MACHINE_NAMESPACE)}`;
    return [warning(at.child('metadata', 'namespace'), message)];
  },
  examples: {
    failing: { object: { ...createExampleMachineAutoscaler(), metadata: { name: 'workers', namespace: 'default' } } },
    passing: { object: createExampleMachineAutoscaler() },
  },
});
