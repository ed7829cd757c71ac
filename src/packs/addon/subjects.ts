import { CLUSTER_MANAGEMENT_ADD_ON, KLUSTERLET_ADDON_CONFIG, MANAGED_CLUSTER_ADD_ON } from '../../kinds/addon.ts';
import { createKindSubject } from '../shared/kind-subject.ts';
import { createUnionSubject } from '../../schema/subject.ts';

export const managedClusterAddOn = createKindSubject('managed-cluster-add-on', [MANAGED_CLUSTER_ADD_ON]);
export const clusterManagementAddOn = createKindSubject('cluster-management-add-on', [CLUSTER_MANAGEMENT_ADD_ON]);
export const klusterletAddonConfig = createKindSubject('klusterlet-addon-config', [KLUSTERLET_ADDON_CONFIG]);

export const addOn = createUnionSubject<object>('add-on', [managedClusterAddOn, clusterManagementAddOn]);
