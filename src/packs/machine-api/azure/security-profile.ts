import { asWarning, required, type Finding } from '../../../core/finding.ts';
import type { Path } from '../../../core/path.ts';
import type { AzureSpec } from '../../../schema/generated/machine-api/azure.ts';
import { createProviderExamples } from '../examples.ts';
import { createExpectedValueFinding } from '../findings.ts';
import { createProviderRule } from '../provider-rule.ts';
import { azure } from './platform.ts';

type SecurityProfile = NonNullable<AzureSpec['securityProfile']>;

const ENCRYPTION_TYPE_PATH = ['osDisk', 'managedDisk', 'securityProfile', 'securityEncryptionType'];
const CONFIDENTIAL_VM_REASON = 'securityType is "ConfidentialVM"';
const DISK_ENCRYPTION_REASON = 'securityEncryptionType is "DiskWithVMGuestState"';

function validateConfidentialVm(
  { settings, encryptionAtHost }: SecurityProfile,
  encryption: string | undefined,
  at: Path,
): Finding[] {
  const findings: Finding[] = [];
  const { secureBoot, virtualizedTrustedPlatformModule: tpm } = settings?.confidentialVM?.uefiSettings ?? {};
  const uefiAt = at.child('securityProfile', 'settings', 'confidentialVM', 'uefiSettings');
  if (!encryption)
    findings.push(
      required(
        at.child(...ENCRYPTION_TYPE_PATH),
        `set it to "VMGuestStateOnly" or "DiskWithVMGuestState", as ${CONFIDENTIAL_VM_REASON}`,
      ),
    );
  if (tpm !== 'Enabled')
    findings.push(
      createExpectedValueFinding(
        uefiAt.child('virtualizedTrustedPlatformModule'),
        tpm,
        'Enabled',
        CONFIDENTIAL_VM_REASON,
      ),
    );
  if (encryption !== 'DiskWithVMGuestState') return findings;
  if (secureBoot !== 'Enabled')
    findings.push(
      createExpectedValueFinding(uefiAt.child('secureBoot'), secureBoot, 'Enabled', DISK_ENCRYPTION_REASON),
    );
  if (encryptionAtHost)
    findings.push(
      createExpectedValueFinding(at.child('securityProfile', 'encryptionAtHost'), true, false, DISK_ENCRYPTION_REASON),
    );
  return findings;
}

const trustedLaunch = { uefiSettings: { secureBoot: 'Enabled' } };

export const azureSecurityProfile = createProviderRule(azure, {
  id: 'machine-api/azure-security-profile',
  summary: "An Azure VM's security type, UEFI settings and disk encryption must agree.",
  why: 'Azure rejects the VM otherwise.',
  dependsOn: ['securityProfile.settings.securityType', 'osDisk.managedDisk.securityProfile.securityEncryptionType'],
  check: ({ securityProfile: profile, osDisk }, at) => {
    const encryption = osDisk?.managedDisk?.securityProfile?.securityEncryptionType;
    if (!profile && !encryption) return [];
    const { securityType: type, trustedLaunch: trusted } = profile?.settings ?? {};
    if (profile && type === 'ConfidentialVM') return validateConfidentialVm(profile, encryption, at);

    const settingsAt = at.child('securityProfile', 'settings');
    const createSecurityTypeFinding = (expected: string, reason: string): Finding =>
      createExpectedValueFinding(settingsAt.child('securityType'), type, expected, reason);
    const encryptionFindings = encryption
      ? [createSecurityTypeFinding('ConfidentialVM', 'the OS disk has a securityEncryptionType')]
      : [];
    if (type === 'TrustedLaunch') {
      // With "TrustedLaunch", OpenShift's webhook does not validate the encryption type; only the provider rejects it.
      if (trusted) return encryptionFindings.map(asWarning);
      return [required(settingsAt.child('trustedLaunch'), 'give its uefiSettings, as securityType is "TrustedLaunch"')];
    }
    const { secureBoot, virtualizedTrustedPlatformModule: tpm } = trusted?.uefiSettings ?? {};
    if (encryption || (secureBoot !== 'Enabled' && tpm !== 'Enabled')) return encryptionFindings;
    return [createSecurityTypeFinding('TrustedLaunch', 'trustedLaunch enables a UEFI setting')];
  },
  examples: createProviderExamples(
    azure,
    { securityProfile: { settings: { trustedLaunch } } },
    { securityProfile: { settings: { securityType: 'TrustedLaunch', trustedLaunch } } },
  ),
});
