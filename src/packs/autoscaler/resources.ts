import { defineResource } from '../../core/cluster.ts';
import { stringAt, valueAt } from '../../core/json.ts';
import { CLUSTER_AUTOSCALER, MACHINE_AUTOSCALER } from '../../kinds/autoscaler.ts';
import { CONTROL_PLANE_SET, MACHINE_SET } from '../../kinds/machine-api.ts';

/** The only name that the operator accepts for a ClusterAutoscaler. */
export const CLUSTER_AUTOSCALER_NAME = 'default';

/** The resources of one machine of a MachineSet, or a cluster's resource limits. 0 means unknown or unlimited. */
export interface Capacity {
  readonly nodes: number;
  readonly cores: number;
  /** In GiB. */
  readonly memory: number;
}

function toNonNegativeNumber(value: unknown): number {
  const number = typeof value === 'string' || typeof value === 'number' ? Number(value) : 0;
  return Number.isFinite(number) ? Math.max(number, 0) : 0;
}

export function getResourceLimits(object: unknown): Capacity {
  const getLimit = (...path: string[]): number =>
    toNonNegativeNumber(valueAt(object, 'spec', 'resourceLimits', ...path));
  return { nodes: getLimit('maxNodesTotal'), cores: getLimit('cores', 'max'), memory: getLimit('memory', 'max') };
}

export const clusterAutoscalers = defineResource({
  ...CLUSTER_AUTOSCALER,
  keep: (object) => ({ limits: getResourceLimits(object) }),
});

export const machineAutoscalers = defineResource({
  ...MACHINE_AUTOSCALER,
  keep: ({ spec }) => ({
    target: stringAt(spec, 'scaleTargetRef', 'name'),
    maxReplicas: toNonNegativeNumber(valueAt(spec, 'maxReplicas')),
  }),
});

export const machineSets = defineResource({
  ...MACHINE_SET,
  keep: ({ metadata, spec }) => {
    // The platform's controller derives these annotations from the instance type.
    const getAnnotatedQuantity = (name: string): number =>
      toNonNegativeNumber(valueAt(metadata, 'annotations', `machine.openshift.io/${name}`));
    return {
      replicas: toNonNegativeNumber(valueAt(spec, 'replicas') ?? 1),
      machineCapacity: {
        nodes: 1,
        cores: getAnnotatedQuantity('vCPU'),
        memory: getAnnotatedQuantity('memoryMb') / 1024,
      },
    };
  },
});

export const controlPlaneSets = defineResource({
  ...CONTROL_PLANE_SET,
  keep: ({ spec }) => ({ replicas: toNonNegativeNumber(valueAt(spec, 'replicas') ?? 3) }),
});
