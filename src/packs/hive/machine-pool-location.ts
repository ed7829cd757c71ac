import { invalid, warning } from '../../core/finding.ts';
import { getListAt } from '../../core/json.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleClusterDeployment, createExampleMachinePool } from './examples.ts';
import { clusterDeployments, listConfiguredPlatforms } from './resources.ts';
import { machinePool } from './subjects.ts';

/** The platforms on which a zone name starts with its region name. */
const REGION_PREFIX_PLATFORMS = ['aws', 'gcp', 'ibmcloud'];

const createScenario = (zone: string): Scenario => ({
  object: createExampleMachinePool({}, { zones: [zone] }),
  state: [createExampleClusterDeployment()],
});

export const machinePoolLocation = defineRule({
  id: 'hive/machine-pool-location',
  summary: "A MachinePool should be for its cluster's platform, and its zones should be in the cluster's region.",
  why: 'A pool that was copied from another cluster creates no machine, and its platform cannot be changed.',
  subject: machinePool,
  severity: 'warn',
  reads: [clusterDeployments],
  dependsOn: ['spec.clusterDeploymentRef.name', 'metadata.namespace'],
  check: ({ spec }, at, context) => {
    const name = spec?.clusterDeploymentRef?.name;
    const [platform] = listConfiguredPlatforms(spec?.platform);
    const deployment = name && platform && context.cluster.get(clusterDeployments, name, context.namespace);
    if (!deployment || deployment.platform === '') return [];
    const platformAt = at.child('spec', 'platform', platform);
    if (deployment.platform !== platform)
      return [warning(platformAt, `the cluster's platform is ${deployment.platform}, so no machine is made`)];
    if (!REGION_PREFIX_PLATFORMS.includes(platform)) return [];
    return getListAt(spec.platform, platform, 'zones').flatMap((zone, index) =>
      typeof zone === 'string' && zone !== '' && !zone.startsWith(deployment.region)
        ? invalid(
            platformAt.child('zones', index),
            zone,
            `use a zone of the cluster's region, ${quote(deployment.region)}`,
          )
        : [],
    );
  },
  examples: { failing: createScenario('us-east-1a'), passing: createScenario('eu-west-1a') },
});
