import { CLUSTER_AUTOSCALER, MACHINE_AUTOSCALER } from '../../kinds/autoscaler.ts';
import { createKindSubject } from '../shared/kind-subject.ts';

export const machineAutoscaler = createKindSubject('machine-autoscaler', [MACHINE_AUTOSCALER]);
export const clusterAutoscaler = createKindSubject('cluster-autoscaler', [CLUSTER_AUTOSCALER]);
