// Builders for the objects of a small hub. Every namespaced object is in `shop`.
import * as kinds from '../../../src/kinds/ocm.ts';
import { CLUSTER_MANAGEMENT_ADD_ON, MANAGED_CLUSTER_ADD_ON } from '../../../src/kinds/addon.ts';
import { GITOPS_CLUSTER } from '../../../src/kinds/app.ts';
import { PLACEMENT_BINDING, PLACEMENT_RULE, POLICY_GROUP, POLICY_SET } from '../../../src/kinds/policy.ts';
import { PLACEMENT_DECISION, PLACEMENT_LABEL } from '../../../src/kinds/scheduling.ts';
import { createExampleObject } from '../../../src/packs/shared/examples.ts';
import { createExamplePolicy } from '../../../src/packs/fleet/examples.ts';

const createShopMetadata = (name: string) => ({ name, namespace: 'shop' });
const tolerations = ['unreachable', 'unavailable'].map((key) => ({
  key: `${kinds.CLUSTER_GROUP}/${key}`,
  operator: 'Exists',
}));

export const createCluster = (name: string, labels = {}, spec = {}, status?: object): any => ({
  ...createExampleObject(
    kinds.CLUSTER,
    { name, labels: { name, [kinds.SET_LABEL]: 'stores', ...labels } },
    { hubAcceptsClient: false, ...spec },
  ),
  ...(status && { status }),
});
export const set = createExampleObject(kinds.SET, { name: 'stores' }, {});
export const setBinding = createExampleObject(kinds.BINDING, createShopMetadata('stores'), { clusterSet: 'stores' });
export const createSelectorPlacement = (selector: object, spec = {}, name = 'prod'): any =>
  createExampleObject(kinds.PLACEMENT, createShopMetadata(name), {
    predicates: [{ requiredClusterSelector: selector }],
    tolerations,
    ...spec,
  });
export const createPlacement = (matchLabels: object, spec = {}, name = 'prod') =>
  createSelectorPlacement({ labelSelector: { matchLabels } }, spec, name);
export const createPlacementRule = (spec: any): any =>
  createExampleObject(PLACEMENT_RULE, createShopMetadata('legacy'), spec);
export const createDecision = (...names: string[]) => ({
  ...createExampleObject(
    PLACEMENT_DECISION,
    { ...createShopMetadata('prod-decision-1'), labels: { [PLACEMENT_LABEL]: 'prod' } },
    {},
  ),
  status: { decisions: names.map((clusterName) => ({ clusterName })) },
});
export const createPruningPolicy = (spec = {}): any => {
  const base: any = createExamplePolicy('till');
  return { ...base, spec: { ...base.spec, ...spec } };
};
export const createPolicySet = (spec: any) => createExampleObject(POLICY_SET, createShopMetadata('baseline'), spec);
export function createPlacementBinding(placementName = 'prod', fields = {}, name = 'namespaces'): any {
  const { apiVersion, kind, metadata } = createExampleObject(PLACEMENT_BINDING, createShopMetadata(name), {});
  const placementKind = placementName === 'legacy' ? PLACEMENT_RULE : kinds.PLACEMENT;
  const subjects = [{ apiGroup: POLICY_GROUP, kind: 'Policy', name: 'namespaces' }];
  return {
    apiVersion,
    kind,
    metadata,
    placementRef: { apiGroup: placementKind.group, kind: placementKind.kind, name: placementName },
    subjects,
    ...fields,
  };
}
export const setSubject = { subjects: [{ apiGroup: POLICY_GROUP, kind: 'PolicySet', name: 'baseline' }] };
export const createAddOn = (placementName?: string) =>
  createExampleObject(
    CLUSTER_MANAGEMENT_ADD_ON,
    { name: 'observability' },
    {
      installStrategy: placementName
        ? { type: 'Placements', placements: [createShopMetadata(placementName)] }
        : { type: 'Manual' },
    },
  );
export const createInstalledAddOn = (namespace: string) =>
  createExampleObject(MANAGED_CLUSTER_ADD_ON, { name: 'observability', namespace }, {});
export const createEmptyReplicaSet = (name: string) =>
  createExampleObject(kinds.REPLICA_SET, createShopMetadata('web'), { placementRefs: [{ name }] });
export const createGitOpsCluster = (name: string) =>
  createExampleObject(GITOPS_CLUSTER, createShopMetadata('argo'), { placementRef: { kind: 'Placement', name } });

export const east = createCluster('east', { env: 'prod', region: 'eu' });
export const FLEET = [
  set,
  setBinding,
  east,
  createCluster('north', { env: 'prod', region: 'eu' }),
  createCluster('west', { env: 'prod', region: 'us' }),
];
export const PROD = createPlacement({ env: 'prod' });
export const EU = createPlacement({ region: 'eu' });
