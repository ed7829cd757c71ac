// The objects of a ManifestWork, as the work agent identifies and owns them.
import { getListAt, stringAt, valueAt } from '../../core/json.ts';
import { metaOf, getGroupVersionKind } from '../../core/object.ts';
import type { DesiredObject } from './model.ts';
import { coversPattern, createLiteralScope, isNamespacedKind } from './scope.ts';

/** @param spec The spec of a ManifestWork, or the `manifestWorkTemplate` of a ManifestWorkReplicaSet. */
export function readWorkObjects(spec: unknown): DesiredObject[] {
  const propagation = stringAt(spec, 'deleteOption', 'propagationPolicy');
  const rules =
    propagation === 'SelectivelyOrphan' ? getListAt(spec, 'deleteOption', 'selectivelyOrphans', 'orphaningRules') : [];
  const orphans = new Set(
    rules.map((rule) => `${getResourceKey(rule)} ${stringAt(rule, 'namespace')}/${stringAt(rule, 'name')}`),
  );
  const getStrategy = indexStrategies(getListAt(spec, 'manifestConfigs'));
  // With a time to live, the hub deletes the ManifestWork once it is complete.
  const condition = valueAt(spec, 'deleteOption', 'ttlSecondsAfterFinished') === undefined ? undefined : 'not complete';
  return getListAt(spec, 'workload', 'manifests').map((manifest) => {
    const [{ group, kind }, { name, ...metadata }] = [getGroupVersionKind(manifest), metaOf(manifest)];
    const namespace = isNamespacedKind(group, kind) === false ? '' : metadata.namespace;
    const isUnowned = (plural: string): boolean =>
      orphans.has(`${group}/${plural} ${namespace}/${name}`) ||
      getStrategy(`${group}/${plural}`, namespace, name) === 'ReadOnly';
    return {
      // Unlike a ConfigurationPolicy, the agent does not compare versions.
      key: `${group} ${kind} ${name}`,
      kind,
      name,
      namespaces: createLiteralScope(namespace),
      action: propagation === 'Orphan' || listPlurals(kind).some(isUnowned) ? 'orphan' : 'apply',
      condition,
    };
  });
}

function getResourceKey(identifier: unknown): string {
  return `${stringAt(identifier, 'group')}/${stringAt(identifier, 'resource')}`;
}

/** Only the managed cluster knows the resource name of `kind`. An irregular one is missed, so the object counts as owned. */
function listPlurals(kind: string): string[] {
  const singular = kind.toLowerCase();
  if (singular.endsWith('s')) return [singular.endsWith('ss') ? `${singular}es` : singular];
  return [singular.replace(/(?<=[^aeiou])y$/, 'ie').replace(/(?:x|ch|sh)$/, '$&e') + 's'];
}

/** The search stops after this many configs of one resource. The object then counts as owned. */
const MAX_CONFIG_COUNT = 100;

/** The first config that matches an object and has an update strategy applies. */
function indexStrategies(configs: readonly unknown[]): (resource: string, namespace: string, name: string) => string {
  const byResource = Map.groupBy(
    configs.filter((config) => valueAt(config, 'updateStrategy')),
    (config) => getResourceKey(valueAt(config, 'resourceIdentifier')),
  );
  return (resource, namespace, name) => {
    const matchesObject = (config: unknown): boolean =>
      coversPattern(stringAt(config, 'resourceIdentifier', 'name'), name) &&
      coversPattern(stringAt(config, 'resourceIdentifier', 'namespace'), namespace);
    return stringAt(byResource.get(resource)?.slice(0, MAX_CONFIG_COUNT).find(matchesObject), 'updateStrategy', 'type');
  };
}
