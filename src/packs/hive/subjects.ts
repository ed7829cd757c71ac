import { CLUSTER_CLAIM, CLUSTER_DEPLOYMENT, CLUSTER_POOL, MACHINE_POOL } from '../../kinds/hive.ts';
import { createKindSubject } from '../shared/kind-subject.ts';

export const clusterDeployment = createKindSubject('cluster-deployment', [CLUSTER_DEPLOYMENT]);
export const machinePool = createKindSubject('machine-pool', [MACHINE_POOL]);
export const clusterPool = createKindSubject('cluster-pool', [CLUSTER_POOL]);
export const clusterClaim = createKindSubject('cluster-claim', [CLUSTER_CLAIM]);
