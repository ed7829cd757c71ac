import { stringAt } from '../core/json.ts';
import type { Kind } from '../core/kind.ts';
import { dnsSubdomainFault } from '../core/names.ts';
import { schema as clusterAutoscaler } from '../schema/generated/autoscaler/cluster-autoscaler.ts';
import { schema as machineAutoscaler } from '../schema/generated/autoscaler/machine-autoscaler.ts';
import { defineKind } from './definition.ts';
import { MACHINE_SET } from './machine-api.ts';

const AUTOSCALING = { group: 'autoscaling.openshift.io', getNameError: dnsSubdomainFault };

export const CLUSTER_AUTOSCALER = defineKind({
  ...AUTOSCALING,
  kind: 'ClusterAutoscaler',
  versions: ['v1'],
  namespaced: false,
  schema: clusterAutoscaler,
  listKeys: { gpus: 'type' },
});

export const MACHINE_AUTOSCALER = defineKind({
  ...AUTOSCALING,
  kind: 'MachineAutoscaler',
  versions: ['v1beta1'],
  namespaced: true,
  schema: machineAutoscaler,
  references: [
    {
      path: ['spec', 'scaleTargetRef', 'name'],
      to: MACHINE_SET,
      in: 'own-namespace',
      resolveTarget: (name, reference) => (stringAt(reference, 'kind') === MACHINE_SET.kind ? { name } : undefined),
    },
  ],
});

export const AUTOSCALER_KINDS: readonly Kind[] = [CLUSTER_AUTOSCALER, MACHINE_AUTOSCALER];
