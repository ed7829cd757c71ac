import { validateAnnotations, labelFindings } from '../../core/names.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleMachineSet } from './examples.ts';
import { machineSpec } from './subjects.ts';

const createScenario = (fastdisk: string): Scenario => ({
  object: createExampleMachineSet({ metadata: { labels: { fastdisk } } }),
});

export const nodeMetadata = defineRule({
  id: 'machine-api/node-metadata',
  summary: 'The labels and annotations meant for a Node must be ones that a Node accepts.',
  why: 'They are copied to the Node in one update, so one invalid label prevents every label and taint from being applied.',
  subject: machineSpec,
  check: ({ metadata }, at) =>
    metadata
      ? [
          ...labelFindings(metadata.labels, at.child('metadata', 'labels')),
          ...validateAnnotations(metadata.annotations, at.child('metadata', 'annotations')),
        ]
      : [],
  examples: { failing: createScenario('yes, nvme'), passing: createScenario('nvme') },
});
