import { restingOn, warning } from '../../../core/finding.ts';
import { Path } from '../../../core/path.ts';
import type { Scenario } from '../../../core/rule.ts';
import { MACHINE_SET } from '../../../kinds/machine-api.ts';
import { createExampleMachineSet, createExampleMachineSpec } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { findStringsInFields } from '../string-search.ts';
import { machineSet } from '../subjects.ts';
import { openstack } from './platform.ts';

const REPLICAS_PATH = Path.of('spec', 'replicas');
const UNIQUE_ADDRESS_FIELDS = [
  ['floatingIP'],
  ['ports', '*', 'macAddress'],
  ['ports', '*', 'fixedIPs', '*', 'ipAddress'],
];

const createScenario = (floatingIP?: string): Scenario => ({
  object: createExampleMachineSet(createExampleMachineSpec(openstack, { floatingIP }), { replicas: 2 }),
});

export const openstackAddresses = createProviderRule(openstack, {
  id: 'machine-api/openstack-addresses',
  summary:
    'An OpenStack MachineSet with several replicas should not set a static address, and networks[].fixedIp has no effect.',
  why: 'Each Machine gets a copy of the template, and only one can have the address.',
  severity: 'warn',
  check: (spec, at, context) => {
    const ignoredFieldWarnings = findStringsInFields(spec, [['networks', '*', 'fixedIp']]).map(({ segments }) =>
      warning(at.child(...segments), 'is ignored; a port takes an address in fixedIPs'),
    );
    const replicas = context.kind === MACHINE_SET.kind ? context.locate(machineSet)?.value.spec?.replicas : 1;
    if ((replicas ?? 1) < 2) return ignoredFieldWarnings;
    const remediation = 'only one Machine of the set can have this address; leave it to OpenStack';
    return ignoredFieldWarnings.concat(
      findStringsInFields(spec, UNIQUE_ADDRESS_FIELDS).map(({ segments }) =>
        restingOn(warning(at.child(...segments), remediation), REPLICAS_PATH),
      ),
    );
  },
  examples: { failing: createScenario('192.0.2.20'), passing: createScenario() },
});
