import { asWarning, duplicates } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createExpectedValueFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { azure } from './platform.ts';

const disk = { diskSizeGB: 64, deletionPolicy: 'Delete' };
const etcdDisk = { nameSuffix: 'etcd', ...disk };

export const azureDataDisks = createProviderRule(azure, {
  id: 'machine-api/azure-data-disks',
  summary: 'Each Azure data disk needs its own name and lun, and an Ultra disk has no cache.',
  why: 'Azure cannot attach the disks otherwise. A lun that is left out is 0.',
  check: ({ dataDisks: disks, ultraSSDCapability }, specAt) => {
    if (!disks) return [];
    const at = specAt.child('dataDisks');
    const luns = disks.map(({ lun = 0 }) => ({ lun }));
    const findings = duplicates(disks, 'nameSuffix', at, 'give each data disk its own nameSuffix').concat(
      duplicates(luns, 'lun', at, 'give each data disk its own lun, from 0 to 63'),
    );
    const isUltraDisk = disks.map(({ managedDisk }) => managedDisk?.storageAccountType === 'UltraSSD_LRS');
    disks.forEach(({ cachingType }, index) => {
      if (isUltraDisk[index] && cachingType && cachingType !== 'None') {
        findings.push(
          createExpectedValueFinding(at.child(index, 'cachingType'), cachingType, 'None', 'the disk is "UltraSSD_LRS"'),
        );
      }
    });
    if (ultraSSDCapability === 'Disabled' && isUltraDisk.includes(true)) {
      findings.push(
        asWarning(
          createExpectedValueFinding(
            specAt.child('ultraSSDCapability'),
            ultraSSDCapability,
            'Enabled',
            'a data disk is "UltraSSD_LRS"',
          ),
        ),
      );
    }
    return findings;
  },
  examples: createProviderExamples(
    azure,
    { dataDisks: [etcdDisk, { nameSuffix: 'logs', ...disk }] },
    { dataDisks: [etcdDisk, { nameSuffix: 'logs', lun: 1, ...disk }] },
  ),
});
