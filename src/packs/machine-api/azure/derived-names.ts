import { Path } from '../../../core/path.ts';
import { restingOn, tooLong, warning, type Finding } from '../../../core/finding.ts';
import type { Scenario } from '../../../core/rule.ts';
import { quote, truncateText } from '../../../core/text.ts';
import { createExampleMachineSet, createExampleMachineSpec } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { CLUSTER_ID_LABEL, getMachineLabels, getMachineName } from '../template.ts';
import { azure } from './platform.ts';

const MAX_DISK_NAME_LENGTH = 80;
const MAX_MACHINE_NAME_LENGTH = 253;
const MAX_IP_NAME_LENGTH = 63;

const createScenario = (nameSuffix: string): Scenario => ({
  object: createExampleMachineSet(
    createExampleMachineSpec(azure, { dataDisks: [{ nameSuffix, diskSizeGB: 64, deletionPolicy: 'Delete' }] }),
    {
      name: 'production-x7k2p-storage-worker-germanywestcentral1',
    },
  ),
});

function formatNameTooLong(resourceType: string, name: string, limit: number): string {
  return `the ${resourceType} would be named ${quote(name)}, which is ${name.length - limit} over the limit of ${limit} characters`;
}

export const azureDerivedNames = createProviderRule(azure, {
  id: 'machine-api/azure-derived-names',
  summary: "The names of an Azure Machine's data disks and public IP must fit once the Machine's name is added.",
  why: "OpenShift checks a MachineSet with an empty Machine name, and a public IP's name not at all, so it admits a set whose every Machine fails.",
  check: ({ dataDisks, publicIP }, at, context) => {
    if (!dataDisks && !publicIP) return [];
    const prefix = truncateText(getMachineName(context), MAX_MACHINE_NAME_LENGTH);
    const findings: Finding[] = [];
    dataDisks?.forEach(({ nameSuffix = '' }, index) => {
      const name = `${prefix}_${nameSuffix}`;
      if (name.length <= MAX_DISK_NAME_LENGTH) return;
      findings.push(
        tooLong(
          at.child('dataDisks', index, 'nameSuffix'),
          `${formatNameTooLong('disk', name, MAX_DISK_NAME_LENGTH)}; shorten nameSuffix`,
        ),
      );
    });
    const publicIpName = publicIP ? `${getMachineLabels(context)[CLUSTER_ID_LABEL] ?? ''}-${prefix}` : '';
    // Only a warning: the provider probably uses the cluster id from this label, but that is not certain.
    if (publicIpName.length > MAX_IP_NAME_LENGTH) {
      findings.push(
        warning(
          at.child('publicIP'),
          `${formatNameTooLong('public IP', publicIpName, MAX_IP_NAME_LENGTH)}; use a shorter metadata.name`,
        ),
      );
    }
    const nameAt = Path.of('metadata', 'name');
    return findings.map((finding) => restingOn(finding, nameAt));
  },
  examples: { failing: createScenario('container-images-and-logs'), passing: createScenario('images') },
});
