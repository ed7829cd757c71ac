import { asWarning, required } from '../../../core/finding.ts';
import { createExampleControlPlaneSet, createExampleMachineSpec } from '../examples.ts';
import { CONTROL_PLANE_SET } from '../../../kinds/machine-api.ts';
import { createProviderRule } from '../provider-rule.ts';
import { isControlPlane } from '../template.ts';
import { azure } from './platform.ts';

export const azureInternalLoadBalancer = createProviderRule(azure, {
  id: 'machine-api/azure-internal-load-balancer',
  summary: 'An Azure control plane machine needs its internal load balancer.',
  why: 'Nodes reach the API through it, so replacing the control plane with machines outside it disconnects them. Outside a ControlPlaneMachineSet this is a warning.',
  check: ({ internalLoadBalancer }, at, context) => {
    if (internalLoadBalancer || !isControlPlane(context)) return [];
    const finding = required(
      at.child('internalLoadBalancer'),
      'name the load balancer of the internal API, usually the cluster id followed by "-internal"',
    );
    return [context.kind === CONTROL_PLANE_SET.kind ? finding : asWarning(finding)];
  },
  examples: {
    failing: { object: createExampleControlPlaneSet(createExampleMachineSpec(azure)) },
    passing: {
      object: createExampleControlPlaneSet(
        createExampleMachineSpec(azure, { internalLoadBalancer: 'demo-x7k2p-internal' }),
      ),
    },
  },
});
