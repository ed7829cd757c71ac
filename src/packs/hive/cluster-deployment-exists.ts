import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleClusterDeployment, createExampleMachinePool } from './examples.ts';
import { clusterDeployments } from './resources.ts';
import { machinePool } from './subjects.ts';

export const clusterDeploymentExists = defineRule({
  id: 'hive/cluster-deployment-exists',
  summary: 'The ClusterDeployment that a MachinePool names should be in its namespace.',
  why: 'Hive ignores the pool until it is, and the reference cannot be changed.',
  subject: machinePool,
  severity: 'warn',
  reads: [clusterDeployments],
  check: (_pool, _at, context) => {
    // For a ClusterPool, Hive creates the MachinePool first.
    if (context.meta.deleting || context.user?.username?.endsWith(':hive-controllers')) return [];
    return findUnresolvedReferences(clusterDeployments, context, {
      remediation: 'no machine is made until this ClusterDeployment is in the same namespace',
    });
  },
  examples: {
    failing: { object: createExampleMachinePool(), state: [] },
    passing: { object: createExampleMachinePool(), state: [createExampleClusterDeployment()] },
  },
});
