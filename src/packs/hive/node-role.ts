import { warning } from '../../core/finding.ts';
import { ROLE_PREFIX, findMachineOnlyRoleLabels } from '../../core/node.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachinePool } from './examples.ts';
import { machinePool } from './subjects.ts';

const infraLabels = { [`${ROLE_PREFIX}infra`]: '' };

export const nodeRole = defineRule({
  id: 'hive/node-role',
  summary: "A node role should be in a MachinePool's labels, and not only in its machineLabels.",
  why: 'machineLabels stay on the Machine, so the Node does not get the role and pods that select it stay pending.',
  subject: machinePool,
  severity: 'warn',
  dependsOn: ['spec.labels'],
  check: ({ spec }, at) =>
    findMachineOnlyRoleLabels(spec?.machineLabels, spec?.labels).map((key) =>
      warning(at.child('spec', 'machineLabels', key), 'this does not reach the Node; put it in spec.labels'),
    ),
  examples: {
    failing: { object: createExampleMachinePool({ machineLabels: infraLabels }) },
    passing: { object: createExampleMachinePool({ labels: infraLabels }) },
  },
});
