import { invalid, required } from '../../core/finding.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { formatCount } from '../../core/text.ts';
import { createExampleMachinePool } from './examples.ts';
import { machinePool } from './subjects.ts';

const createScenario = (...subnets: string[]): Scenario => ({
  object: createExampleMachinePool({}, { zones: ['eu-west-1a', 'eu-west-1b'], subnets }),
});

export const machinePoolSubnets = defineRule({
  id: 'hive/machine-pool-subnets',
  summary: 'A MachinePool on AWS must list no subnets, one for each zone, or a public and a private one for each.',
  why: "Otherwise Hive sets the condition InvalidSubnets and creates no MachineSet. A pool's platform cannot be changed, so the pool must be recreated.",
  subject: machinePool,
  dependsOn: ['spec.platform.aws.zones'],
  check: ({ spec }, at) => {
    const { zones = [], subnets = [] } = spec?.platform?.aws ?? {};
    if ([0, zones.length, 2 * zones.length].includes(subnets.length)) return [];
    const awsAt = at.child('spec', 'platform', 'aws');
    // Hive defaults `zones` to the region's zones, but compares the subnet count with the list before defaulting.
    if (zones.length === 0) return [required(awsAt.child('zones'), 'list the zones of the subnets')];
    const remediation = `it has ${formatCount(subnets.length, 'subnet')} for ${formatCount(zones.length, 'zone')}; give one for each zone, or a public and a private one for each`;
    return [{ ...invalid(awsAt.child('subnets'), subnets, remediation), value: [subnets.length, zones.length] }];
  },
  examples: { failing: createScenario('subnet-0a'), passing: createScenario('subnet-0a', 'subnet-0b') },
});
