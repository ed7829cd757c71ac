// The resources that rules read in each family of KubeFed API groups, and the names that differ between families.
import { defineResource, type Resource } from '../../core/cluster.ts';
import { stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import type { Kind } from '../../core/kind.ts';
import { FEDERATION_V2, KUBEFED, KUBEFED_K8S_IO, type KindFamily } from '../../kinds/kubefed.ts';

export interface ConfigSummary {
  readonly scope: string;
  readonly collectsRawStatus: boolean;
}

export interface TypeConfigSummary {
  readonly enabled: boolean;
  /** Whether the target type is namespaced: a Namespace is not, although a FederatedNamespace is. */
  readonly namespaced: boolean;
  readonly federatedGroup: string;
  readonly federatedKind: string;
}

/** The names that differ between API families. */
interface Dialect {
  /** The name of the only config that the controller reads. */
  readonly configName: string;
  /** The field of a type config's spec that controls propagation, and the value that enables it. */
  readonly propagation: { readonly field: string; readonly on: string | boolean };
  readonly tool: string;
  readonly namespaceFlag: string;
}

export interface ApiFamily extends Dialect {
  readonly configs: Resource<ConfigSummary>;
  readonly typeConfigs: Resource<TypeConfigSummary>;
  readonly clusters: Resource<{ readonly secretName: string }>;
  readonly federatedNamespaces: Resource;
  readonly federatedKinds: Kind;
  readonly schedules: Kind;
}

const KUBEFEDCTL: Dialect = {
  configName: 'kubefed',
  propagation: { field: 'propagation', on: 'Enabled' },
  tool: 'kubefedctl',
  namespaceFlag: '--kubefed-namespace',
};

const KUBEFED2: Dialect = {
  configName: 'federation-v2',
  propagation: { field: 'propagationEnabled', on: true },
  tool: 'kubefed2',
  namespaceFlag: '--federation-namespace',
};

function createFamily(kinds: KindFamily, dialect: Dialect): ApiFamily {
  return {
    ...dialect,
    configs: defineResource({ ...kinds.config, keep: summarizeConfig }),
    typeConfigs: defineResource({ ...kinds.typeConfig, keep: (object) => summarizeTypeConfig(object, dialect) }),
    clusters: defineResource({
      ...kinds.cluster,
      keep: (object) => ({ secretName: stringAt(object, 'spec', 'secretRef', 'name') }),
    }),
    federatedNamespaces: defineResource({ ...kinds.federatedNamespace, keep: () => ({}) }),
    federatedKinds: kinds.federatedObjects,
    schedules: kinds.schedule,
  };
}

function summarizeConfig({ spec }: JsonObject): ConfigSummary {
  const gates = valueAt(spec, 'featureGates');
  const isRawStatusGate = (gate: unknown): boolean =>
    stringAt(gate, 'name') === 'RawResourceStatusCollection' && stringAt(gate, 'configuration') === 'Enabled';
  return { scope: stringAt(spec, 'scope'), collectsRawStatus: Array.isArray(gates) && gates.some(isRawStatusGate) };
}

function summarizeTypeConfig({ spec }: JsonObject, { propagation }: Dialect): TypeConfigSummary {
  return {
    enabled: valueAt(spec, propagation.field) === propagation.on,
    namespaced: stringAt(spec, 'targetType', 'scope') === 'Namespaced' || valueAt(spec, 'namespaced') === true,
    federatedGroup: stringAt(spec, 'federatedType', 'group'),
    federatedKind: stringAt(spec, 'federatedType', 'kind'),
  };
}

const KUBEFED_IO_FAMILY = createFamily(KUBEFED, KUBEFEDCTL);
const KUBEFED_K8S_IO_FAMILY = createFamily(KUBEFED_K8S_IO, KUBEFEDCTL);
const FAMILIES = [KUBEFED_IO_FAMILY, KUBEFED_K8S_IO_FAMILY, createFamily(FEDERATION_V2, KUBEFED2)];

/** The resources that exist in every family, with one element per family. */
export const FAMILY_RESOURCES = {
  configs: FAMILIES.map(({ configs }) => configs),
  typeConfigs: FAMILIES.map(({ typeConfigs }) => typeConfigs),
  federatedNamespaces: FAMILIES.map(({ federatedNamespaces }) => federatedNamespaces),
};

/** Excludes Federation v2, which stored its clusters in a different API. */
export const MEMBER_CLUSTERS = [KUBEFED_IO_FAMILY.clusters, KUBEFED_K8S_IO_FAMILY.clusters];

const FAMILIES_BY_GROUP = new Map(
  FAMILIES.flatMap((family) =>
    [family.configs, family.federatedKinds, family.schedules].map(({ group }) => [group, family]),
  ),
);

/** Returns the family of `group`. A group from the `federatedGroups` setting belongs to the kubefed.io family. */
export function getApiFamily(group: string): ApiFamily {
  return FAMILIES_BY_GROUP.get(group) ?? KUBEFED_IO_FAMILY;
}
