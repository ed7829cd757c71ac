// Classifies the kinds that the model does not evaluate. A kind may affect managed clusters unless it is listed as
// local.
import { jsonEqual, stringAt, type JsonObject } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';

/** API groups whose objects affect only the cluster that stores them. A leading dot matches the subdomains. */
const LOCAL_GROUPS = [
  ...['apps', 'autoscaling', 'batch', 'extensions', 'policy', '.k8s.io', '.openshift.io', '.coreos.com'],
  ...['cert-manager.io', '.cert-manager.io', 'external-secrets.io', 'bitnami.com', 'nmstate.io', 'metallb.io'],
  ...['.gatekeeper.sh', 'kyverno.io', 'tekton.dev', '.tekton.dev', 'k8s.cni.cncf.io', 'grafana.integreatly.org'],
];

/** API groups whose objects make or change clusters. A new object only adds something. */
const PROVISIONING_GROUPS = [
  ...['hive.openshift.io', 'extensions.hive.openshift.io', 'hypershift.openshift.io', 'agent-install.openshift.io'],
  ...['siteconfig.open-cluster-management.io', 'metal3.io', 'cluster.x-k8s.io', 'work.open-cluster-management.io'],
];

/** API groups whose objects apply other objects or run actions, so that a new one can delete something too. */
const DEPLOYING_GROUPS = [
  ...['argoproj.io', 'kustomize.toolkit.fluxcd.io', 'helm.toolkit.fluxcd.io', 'ran.openshift.io'],
  ...['apps.open-cluster-management.io', 'action.open-cluster-management.io', 'scheduling.kubefed.io'],
];
const DEPLOYING_KINDS = new Set(['SyncSet', 'SelectorSyncSet', 'ClusterCurator']);
/** Kinds of those groups that only configure others. */
const LOCAL_KINDS = new Set(['AppProject', 'ArgoCD', 'ClusterImageSet', 'Rollout']);

/** The groups to list when a namespace is deleted. */
export const DELIVERING_GROUPS = [...PROVISIONING_GROUPS, ...DEPLOYING_GROUPS];

function isLocalGroup(group: string): boolean {
  return (
    !DELIVERING_GROUPS.includes(group) &&
    LOCAL_GROUPS.some((pattern) => (pattern.startsWith('.') ? group.endsWith(pattern) : group === pattern))
  );
}

/** Whether a change to `object` cannot affect a managed cluster, except through a hub template that reads it. */
export function isHubLocal(object: JsonObject): boolean {
  const { group, version, kind } = getGroupVersionKind(object);
  // Deleting a CRD deletes every object of its kind.
  if (kind === 'CustomResourceDefinition')
    return (
      !/(?:open-cluster-management|kubefed)\.io$/.test(stringAt(object, 'spec', 'group')) &&
      !DELIVERING_GROUPS.includes(stringAt(object, 'spec', 'group'))
    );
  // An ApplicationSet selects clusters by the labels of these Secrets.
  if (group === '') return version === 'v1' && metaOf(object).labels['argocd.argoproj.io/secret-type'] !== 'cluster';
  return LOCAL_KINDS.has(kind) || isLocalGroup(group);
}

/** Whether creating `object` may delete something. */
export function isDeployer(object: JsonObject): boolean {
  const { group, kind } = getGroupVersionKind(object);
  // A Channel is only a source, and a Subscription deploys it.
  return !isHubLocal(object) && kind !== 'Channel' && (DEPLOYING_GROUPS.includes(group) || DEPLOYING_KINDS.has(kind));
}

/** These keys, and keys with no prefix, are not read by the object's controller. */
const INERT_ANNOTATION =
  /^(?:[^/]*$|(?:kubectl\.kubernetes\.io|fleetgate\.dev|notifications\.argoproj\.io)\/|argocd\.argoproj\.io\/sync-wave$)/;

/** Whether two versions of an object differ in a field that its controller may act on. */
export function hasEffectiveChange(oldObject: JsonObject, newObject: JsonObject): boolean {
  const pickEffective = (object: JsonObject): JsonObject => {
    const { labels, annotations } = metaOf(object);
    const effective = Object.entries(annotations).filter(([key]) => !INERT_ANNOTATION.test(key));
    const metadata = { annotations: Object.fromEntries(effective), labels: object.kind === 'Secret' && labels };
    return { ...object, apiVersion: undefined, status: undefined, metadata };
  };
  return !jsonEqual(pickEffective(oldObject), pickEffective(newObject));
}
