import { unsupported } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleClusterAutoscaler } from './examples.ts';
import { CLUSTER_AUTOSCALER_NAME } from './resources.ts';
import { clusterAutoscaler } from './subjects.ts';

export const clusterAutoscalerName = defineRule({
  id: 'autoscaler/cluster-autoscaler-name',
  summary: 'A ClusterAutoscaler must be named "default".',
  why: 'The operator rejects any other name, and starts no autoscaler for it.',
  subject: clusterAutoscaler,
  check: (_autoscaler, at, { meta: { name } }) =>
    name === CLUSTER_AUTOSCALER_NAME
      ? []
      : [unsupported(at.child('metadata', 'name'), name, [CLUSTER_AUTOSCALER_NAME])],
  examples: {
    failing: { object: createExampleClusterAutoscaler({}, 'cluster') },
    passing: { object: createExampleClusterAutoscaler() },
  },
});
