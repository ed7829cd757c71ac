import { forbidden, invalid, type Finding } from '../../../core/finding.ts';
import { createExampleInfrastructure, createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { getClusterConfig, infrastructure } from '../resources.ts';
import { azure } from './platform.ts';

const state = [createExampleInfrastructure({ type: 'Azure', azure: { cloudName: 'AzureStackCloud' } })];
const customerManaged = { storageAccountURI: 'https://boot.blob.example.com/' };

export const azureStackHub = createProviderRule(azure, {
  id: 'machine-api/azure-stack-hub',
  summary: 'Azure Stack Hub has no managed boot diagnostics, and no encryption sets for data disks.',
  why: 'OpenShift admits both, and the provider then fails every Machine.',
  check: ({ diagnostics, dataDisks }, at, { cluster }) => {
    const findings: Finding[] = [];
    if (diagnostics?.boot?.storageAccountType === 'AzureManaged') {
      const remediation = 'Azure Stack Hub does not have it; use "CustomerManaged" with a storage account of your own';
      findings.push(invalid(at.child('diagnostics', 'boot', 'storageAccountType'), 'AzureManaged', remediation));
    }
    dataDisks?.forEach(({ managedDisk }, index) => {
      if (!managedDisk?.diskEncryptionSet) return;
      findings.push(
        forbidden(
          at.child('dataDisks', index, 'managedDisk', 'diskEncryptionSet'),
          'Azure Stack Hub has no disk encryption sets; remove it',
        ),
      );
    });
    return findings.length > 0 && getClusterConfig(cluster, infrastructure)?.azureCloud === 'AzureStackCloud'
      ? findings
      : [];
  },
  examples: createProviderExamples(
    azure,
    { diagnostics: { boot: { storageAccountType: 'AzureManaged' } } },
    { diagnostics: { boot: { storageAccountType: 'CustomerManaged', customerManaged } } },
    state,
  ),
});
