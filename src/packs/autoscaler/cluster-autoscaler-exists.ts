import { warning } from '../../core/finding.ts';
import { requireMatchingObject } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleClusterAutoscaler, createExampleMachineAutoscaler } from './examples.ts';
import { clusterAutoscalers, CLUSTER_AUTOSCALER_NAME } from './resources.ts';
import { machineAutoscaler } from './subjects.ts';

export const clusterAutoscalerExists = defineRule({
  id: 'autoscaler/cluster-autoscaler-exists',
  summary: 'A cluster with a MachineAutoscaler should have a ClusterAutoscaler.',
  why: 'A MachineAutoscaler only records its limits on the MachineSet. The autoscaler itself runs once the ClusterAutoscaler exists.',
  subject: machineAutoscaler,
  severity: 'warn',
  reads: [clusterAutoscalers],
  check: (_autoscaler, at, context) =>
    context.meta.deleting
      ? []
      : requireMatchingObject(
          clusterAutoscalers,
          context,
          { test: ({ name }) => name === CLUSTER_AUTOSCALER_NAME },
          () =>
            warning(
              at.child('spec'),
              `nothing is scaled until there is a ClusterAutoscaler named ${quote(CLUSTER_AUTOSCALER_NAME)}; create one`,
            ),
        ),
  examples: {
    failing: { object: createExampleMachineAutoscaler(), state: [] },
    passing: { object: createExampleMachineAutoscaler(), state: [createExampleClusterAutoscaler()] },
  },
});
