import { asWarning, forbidden, invalid, warning, type Finding } from '../../../core/finding.ts';
import { quote } from '../../../core/text.ts';
import { createProviderExamples } from '../examples.ts';
import { createExpectedValueFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { gcp } from './platform.ts';

const gpus = [{ type: 'nvidia-tesla-t4', count: 1 }];

export const gcpGpus = createProviderRule(gcp, {
  id: 'machine-api/gcp-gpus',
  summary: 'GPUs must suit the machine type, and an instance with GPUs cannot migrate.',
  why: 'GPUs can be added only to the N1 series; the A2 series comes with its own. Google cannot move either kind of instance during host maintenance.',
  dependsOn: ['machineType'],
  check: ({ gpus: gpuList, machineType = '', onHostMaintenance, preemptible, provisioningModel }, at) => {
    const gpu = gpuList?.[0];
    const hasBuiltInGpus = machineType.startsWith('a2-');
    if (!gpu && !hasBuiltInGpus) return [];
    const findings: Finding[] = [];
    if (gpu && hasBuiltInGpus) {
      findings.push(forbidden(at.child('gpus'), `${quote(machineType)} comes with its GPUs; remove this list`));
    } else if (gpu?.type === 'nvidia-tesla-a100') {
      findings.push(
        invalid(
          at.child('gpus', 0, 'type'),
          gpu.type,
          'it cannot be added; remove gpus and use an "a2-" machine type, which has it',
        ),
      );
    } else if (gpu && machineType !== '' && !machineType.startsWith('n1-')) {
      findings.push(
        warning(
          at.child('gpus'),
          `the provider adds no GPUs to ${quote(machineType)}; use an "n1-" machine type, or remove this list`,
        ),
      );
    }
    const isMigrationEnabled = onHostMaintenance
      ? onHostMaintenance === 'Migrate'
      : !hasBuiltInGpus && !preemptible && !provisioningModel;
    if (isMigrationEnabled) {
      const finding = createExpectedValueFinding(
        at.child('onHostMaintenance'),
        onHostMaintenance,
        'Terminate',
        'the instance has GPUs',
      );
      findings.push(onHostMaintenance ? finding : asWarning(finding));
    }
    return findings;
  },
  examples: createProviderExamples(
    gcp,
    { gpus, onHostMaintenance: 'Migrate' },
    { gpus, onHostMaintenance: 'Terminate' },
  ),
});
