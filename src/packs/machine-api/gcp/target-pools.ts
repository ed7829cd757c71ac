import { required } from '../../../core/finding.ts';
import { createExampleControlPlaneSet, createExampleMachineSpec } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { isControlPlane } from '../template.ts';
import { gcp } from './platform.ts';

export const gcpTargetPools = createProviderRule(gcp, {
  id: 'machine-api/gcp-target-pools',
  summary: 'A GCP control plane machine should be in a target pool, unless the cluster is private.',
  why: 'The public API load balancer sends traffic only to the machines in its pool.',
  severity: 'warn',
  check: ({ targetPools }, at, context) =>
    !targetPools?.length && isControlPlane(context)
      ? [
          required(
            at.child('targetPools'),
            'unless the cluster is private, name the pool of its API load balancer, usually the cluster id followed by "-api"',
          ),
        ]
      : [],
  examples: {
    failing: { object: createExampleControlPlaneSet(createExampleMachineSpec(gcp)) },
    passing: {
      object: createExampleControlPlaneSet(createExampleMachineSpec(gcp, { targetPools: ['demo-x7k2p-api'] })),
    },
  },
});
