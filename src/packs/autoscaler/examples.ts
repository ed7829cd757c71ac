import type { JsonObject } from '../../core/json.ts';
import { CLUSTER_AUTOSCALER, MACHINE_AUTOSCALER } from '../../kinds/autoscaler.ts';
import { MACHINE_SET } from '../../kinds/machine-api.ts';
import { createExampleObject } from '../shared/examples.ts';

export function createExampleClusterAutoscaler(spec: JsonObject = {}, name = 'default'): JsonObject {
  return createExampleObject(CLUSTER_AUTOSCALER, { name }, spec);
}

export function createExampleMachineAutoscaler(spec: JsonObject = {}, name = 'workers'): JsonObject {
  const scaleTargetRef = { apiVersion: 'machine.openshift.io/v1beta1', kind: 'MachineSet', name: 'workers' };
  return createExampleObject(
    MACHINE_AUTOSCALER,
    { name, namespace: 'openshift-machine-api' },
    { minReplicas: 1, maxReplicas: 6, scaleTargetRef, ...spec },
  );
}

export function createExampleScaleTarget(name: string, replicas?: number): JsonObject {
  return createExampleObject(
    MACHINE_SET,
    { name, namespace: 'openshift-machine-api' },
    replicas === undefined ? {} : { replicas },
  );
}
