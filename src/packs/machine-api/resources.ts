import { defineResource, type ClusterView, type Item, type Resource } from '../../core/cluster.ts';
import { isObject, stringAt, valueAt } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { CLUSTER_VERSION, DNS, INFRASTRUCTURE, MACHINE, MACHINE_SET } from '../../kinds/machine-api.ts';

export const infrastructure = defineResource({
  ...INFRASTRUCTURE,
  keep: ({ spec, status }) => ({
    clusterId: stringAt(status, 'infrastructureName'),
    platform: stringAt(status, 'platformStatus', 'type') || stringAt(status, 'platform'),
    region:
      stringAt(status, 'platformStatus', 'aws', 'region') ||
      stringAt(status, 'platformStatus', 'gcp', 'region') ||
      stringAt(status, 'platformStatus', 'ibmcloud', 'location'),
    azureCloud: stringAt(status, 'platformStatus', 'azure', 'cloudName'),
    failureDomains: {
      vsphere: listNames(valueAt(spec, 'platformSpec', 'vsphere', 'failureDomains')),
      nutanix: listNames(valueAt(spec, 'platformSpec', 'nutanix', 'failureDomains')),
    },
  }),
});

export const dns = defineResource({
  ...DNS,
  keep: ({ spec }) => ({ isPrivate: !isObject(valueAt(spec, 'publicZone')) }),
});

export const clusterVersion = defineResource({
  ...CLUSTER_VERSION,
  keep: ({ status }) => ({ version: stringAt(status, 'desired', 'version') }),
});

export const machines = defineResource({ ...MACHINE, keep: (machine) => ({ labels: metaOf(machine).labels }) });

/** `labels` are the template labels, which the MachineSet applies to its Machines. */
export const machineSets = defineResource({
  ...MACHINE_SET,
  keep: ({ spec }) => ({ labels: metaOf(valueAt(spec, 'template')).labels }),
});

function listNames(list: unknown): string[] {
  return Array.isArray(list) ? list.map((item) => stringAt(item, 'name')) : [];
}

const isClusterSingleton = ({ name }: Item<object>): boolean => name === 'cluster';

/**
 * Returns the singleton of a config `resource`, which is named "cluster". Skips the calling rule if the state is
 * unknown.
 */
export function getClusterConfig<T extends object>(cluster: ClusterView, resource: Resource<T>): Item<T> | undefined {
  return cluster.find(resource, isClusterSingleton);
}

/**
 * Returns the Infrastructure singleton if it is known. Never skips the calling rule, so it suits checks that apply only
 * with cluster state.
 */
export function getKnownInfrastructure(cluster: ClusterView): ReturnType<typeof infrastructure.keep> | undefined {
  return cluster.known(infrastructure).find(isClusterSingleton);
}

/** Returns the cluster's platform type, or `undefined` if it is unknown. */
export function getKnownPlatform(cluster: ClusterView): string | undefined {
  return getKnownInfrastructure(cluster)?.platform;
}
