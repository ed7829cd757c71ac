import type { Item, Resource } from '../../core/cluster.ts';
import type { Context } from '../../core/rule.ts';
import {
  FAMILY_RESOURCES,
  getApiFamily,
  type ConfigSummary,
  type ApiFamily,
  type TypeConfigSummary,
} from './families.ts';

export interface ControlPlane {
  readonly family: ApiFamily;
  /** Undefined when no config specifies a valid scope. */
  readonly scope?: 'Cluster' | 'Namespaced';
  /** The namespace of its type configs and clusters. Undefined when unknown; those of every namespace then apply. */
  readonly namespace?: string;
}

export const CONFIGS_AND_TYPES: readonly Resource[] = [...FAMILY_RESOURCES.configs, ...FAMILY_RESOURCES.typeConfigs];

export function isScope(scope: string | undefined): scope is 'Cluster' | 'Namespaced' {
  return scope === 'Cluster' || scope === 'Namespaced';
}

/** Returns the effective config in `namespace`, if it is among the known objects. */
export function findConfig({ cluster, group }: Context, namespace: string): Item<ConfigSummary> | undefined {
  const { configs, configName } = getApiFamily(group);
  return cluster.known(configs, namespace).find(({ name }) => name === configName);
}

/**
 * Returns the control plane that serves the object in `context`, or undefined if every control plane is `Namespaced`
 * and in another namespace.
 */
export function findControlPlane(context: Context): ControlPlane | undefined {
  const { cluster, namespace } = context;
  const family = getApiFamily(context.group);
  if (namespace !== '' && findConfig(context, namespace)?.scope === 'Namespaced') {
    return { family, scope: 'Namespaced', namespace };
  }
  const isEffectiveConfig = ({ name }: Item<ConfigSummary>): boolean => name === family.configName;
  const [clusterConfig, otherClusterConfig] = cluster
    .known(family.configs)
    .filter((config) => isEffectiveConfig(config) && config.scope === 'Cluster');
  if (clusterConfig)
    return { family, scope: 'Cluster', namespace: otherClusterConfig ? undefined : clusterConfig.namespace };

  // From here the result depends on the absence of configs, so it requires the complete list.
  const configs = cluster.list(family.configs).filter(isEffectiveConfig);
  return configs.length > 0 && configs.every(({ scope }) => isScope(scope)) ? undefined : { family };
}

export function isActive({ enabled, deleting }: Item<TypeConfigSummary>): boolean {
  return enabled && !deleting;
}

export function matchesFederatedKind(
  { federatedGroup, federatedKind }: TypeConfigSummary,
  { group, kind }: Context,
): boolean {
  return federatedKind === kind && federatedGroup === group;
}

/** Returns a type config of the control plane that satisfies `predicate`, preferring an active one. */
export function findTypeConfig(
  { cluster }: Context,
  { family, namespace }: ControlPlane,
  predicate: (type: Item<TypeConfigSummary>) => boolean,
): Item<TypeConfigSummary> | undefined {
  const active = cluster.known(family.typeConfigs, namespace).find((type) => predicate(type) && isActive(type));
  return active ?? cluster.find(family.typeConfigs, predicate, namespace);
}

export function findNamespacesTypeConfig(context: Context, plane: ControlPlane): Item<TypeConfigSummary> | undefined {
  return plane.namespace === undefined
    ? findTypeConfig(context, plane, ({ name }) => name === 'namespaces')
    : context.cluster.get(plane.family.typeConfigs, 'namespaces', plane.namespace);
}
