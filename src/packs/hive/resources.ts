import { defineResource } from '../../core/cluster.ts';
import { isObject, stringAt, valueAt } from '../../core/json.ts';
import { CLUSTER_DEPLOYMENT, CLUSTER_IMAGE_SET, CLUSTER_POOL } from '../../kinds/hive.ts';

export const imageSets = defineResource({ ...CLUSTER_IMAGE_SET, keep: () => ({}) });

export const clusterDeployments = defineResource({
  ...CLUSTER_DEPLOYMENT,
  keep: ({ spec }) => {
    const [platform = ''] = listConfiguredPlatforms(valueAt(spec, 'platform'));
    return { platform, region: stringAt(spec, 'platform', platform, 'region') };
  },
});

export const clusterPools = defineResource({
  ...CLUSTER_POOL,
  keep: ({ spec }) => ({ maxLifetime: stringAt(spec, 'claimLifetime', 'maximum') }),
});

const PLATFORMS = 'aws azure gcp ibmcloud openstack vsphere nutanix ovirt baremetal agentBareMetal none'.split(' ');

/** Returns the names of the platforms that have a section in `platform`, a `spec.platform` value. */
export function listConfiguredPlatforms(platform: unknown): string[] {
  return PLATFORMS.filter((name) => isObject(valueAt(platform, name)));
}
