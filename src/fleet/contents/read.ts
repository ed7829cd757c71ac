// The contents of each kind of hub object that the model evaluates.
import { getListAt, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import { findKind, isOfKind, type Kind } from '../../core/kind.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import { CLUSTER_MANAGEMENT_ADD_ON, MANAGED_CLUSTER_ADD_ON } from '../../kinds/addon.ts';
import { GITOPS_CLUSTER } from '../../kinds/app.ts';
import { CLUSTER_DEPLOYMENT } from '../../kinds/hive.ts';
import { CLUSTER, REPLICA_SET, WORK } from '../../kinds/ocm.ts';
import { POLICY } from '../../kinds/policy.ts';
import {
  createOwnedSet,
  createUnlistedObject,
  type Contents,
  type DesiredObject,
  type ObjectSet,
  type ReadOptions,
} from './model.ts';
import { readPolicyContents } from './policy.ts';
import { NO_NAMESPACE } from './scope.ts';
import { readWorkObjects } from './work.ts';

/** The kinds that apply to one cluster, with no Placement. */
export const DIRECT_KINDS: readonly Kind[] = [WORK, MANAGED_CLUSTER_ADD_ON, CLUSTER_DEPLOYMENT, CLUSTER];

const READERS: readonly (Kind & { readonly readObjects: (spec: unknown, name: string) => DesiredObject[] })[] = [
  { ...WORK, readObjects: readWorkObjects },
  { ...REPLICA_SET, readObjects: (spec) => readWorkObjects(valueAt(spec, 'manifestWorkTemplate')) },
  { ...CLUSTER_MANAGEMENT_ADD_ON, readObjects: readAddOnObjects },
  { ...MANAGED_CLUSTER_ADD_ON, readObjects: readAddOnObjects },
  {
    ...GITOPS_CLUSTER,
    readObjects: (spec) => [createUnlistedObject('apply', `in ${stringAt(spec, 'argoServer', 'argoNamespace')}`)],
  },
  {
    ...CLUSTER,
    readObjects: (spec, name) =>
      valueAt(spec, 'hubAcceptsClient') === true ? [createNamedObject(CLUSTER.kind, name)] : [],
  },
];

/** Returns the name of the cluster that an object of one of `DIRECT_KINDS` applies to. */
export function getTargetCluster(object: JsonObject): string {
  const { name, namespace } = metaOf(object);
  return isOfKind(CLUSTER, object) || isOfKind(CLUSTER_DEPLOYMENT, object) ? name : namespace;
}

/** Returns the desired contents of a cluster that receives `object`. */
export function readContents(object: JsonObject, options: ReadOptions): Contents {
  if (isOfKind(POLICY, object)) return readPolicyContents(object, options);
  if (isOfKind(CLUSTER_DEPLOYMENT, object)) return { sets: [readDeployedCluster(object, options.isFromFile ?? false)] };
  const [{ group, kind }, { name }] = [getGroupVersionKind(object), metaOf(object)];
  return { sets: [createOwnedSet(kind, name, findKind(READERS, group, kind)?.readObjects(object.spec, name) ?? [])] };
}

function createNamedObject(kind: string, name: string): DesiredObject {
  return { key: `${kind} ${name}`, kind, name, namespaces: NO_NAMESPACE, action: 'apply' };
}

/** An add-on's manifests are not on the hub object. An AddOnTemplate and the install namespace decide which they are. */
function readAddOnObjects(spec: unknown, name: string): DesiredObject[] {
  const configs = [
    ...['configs', 'supportedConfigs', 'defaultConfigs'].flatMap((key) => getListAt(spec, key)),
    ...getListAt(spec, 'installStrategy', 'placements').flatMap((placement) => getListAt(placement, 'configs')),
  ];
  const templateNames = configs
    .filter((config) => stringAt(config, 'resource') === 'addontemplates')
    .map((config) => stringAt(config, 'name') || stringAt(config, 'defaultConfig', 'name'));
  const installNamespace = stringAt(spec, 'installNamespace') || 'open-cluster-management-agent-addon';
  const condition = JSON.stringify([installNamespace, [...new Set(templateNames)].sort()]);
  return [createNamedObject(MANAGED_CLUSTER_ADD_ON.kind, name), createUnlistedObject('apply', condition)];
}

function isPreserved({ spec }: JsonObject): boolean {
  return valueAt(spec, 'preserveOnDelete') === true || Boolean(valueAt(spec, 'platform', 'baremetal'));
}

/** Whether Hive is certain to deprovision. With a `clusterInstallRef`, it leaves that to the installer's controller. */
export function isDestroyedOnDelete(deployment: JsonObject): boolean {
  const { spec } = deployment;
  return valueAt(spec, 'installed') === true && !isPreserved(deployment) && !valueAt(spec, 'clusterInstallRef');
}

function readDeployedCluster(deployment: JsonObject, isFromFile: boolean): ObjectSet {
  const { spec } = deployment;
  const { name } = metaOf(deployment);
  // Hive sets both fields after the object is applied, and deprovisions whatever has cluster metadata.
  const mayExist = isFromFile || valueAt(spec, 'installed') === true || Boolean(valueAt(spec, 'clusterMetadata'));
  const action = mayExist && !isPreserved(deployment) ? 'apply' : 'orphan';
  return {
    ...createOwnedSet(CLUSTER_DEPLOYMENT.kind, name, [{ ...createNamedObject('cluster', name), action }]),
    removalCause: 'destroyed',
    isCertain: isDestroyedOnDelete(deployment),
  };
}
