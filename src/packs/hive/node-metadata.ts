import { labelFindings } from '../../core/names.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleMachinePool } from './examples.ts';
import { machinePool } from './subjects.ts';

export const nodeMetadata = defineRule({
  id: 'hive/node-metadata',
  summary: "A MachinePool's labels must be ones that a Node and a Machine accept.",
  why: 'They are copied to each in one update, so one invalid label prevents all of them from being applied.',
  subject: machinePool,
  check: ({ spec }, at) => [
    ...labelFindings(spec?.labels, at.child('spec', 'labels')),
    ...labelFindings(spec?.machineLabels, at.child('spec', 'machineLabels')),
  ],
  examples: {
    failing: { object: createExampleMachinePool({ labels: { fastdisk: 'yes, nvme' } }) },
    passing: { object: createExampleMachinePool({ labels: { fastdisk: 'nvme' } }) },
  },
});
