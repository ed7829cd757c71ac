import { forbidden, required } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { formatList } from '../../core/text.ts';
import { createExampleClusterDeployment } from './examples.ts';
import { listConfiguredPlatforms } from './resources.ts';
import { clusterDeployment } from './subjects.ts';

const MANAGED_DNS_PLATFORMS = ['aws', 'azure', 'gcp'];

export const managedDns = defineRule({
  id: 'hive/managed-dns',
  summary: "manageDNS needs AWS, GCP, or Azure with the base domain's resource group.",
  why: "Hive's webhook rejects it anywhere else.",
  subject: clusterDeployment,
  dependsOn: ['spec.manageDNS', 'spec.platform'],
  check: ({ spec }, at) => {
    if (!spec?.manageDNS) return [];
    const [platform] = listConfiguredPlatforms(spec.platform);
    if (platform && !MANAGED_DNS_PLATFORMS.includes(platform))
      return [
        forbidden(
          at.child('spec', 'manageDNS'),
          `Hive manages DNS only on ${formatList(MANAGED_DNS_PLATFORMS, 'and')}; remove it`,
        ),
      ];
    if (platform !== 'azure' || spec.platform?.azure?.baseDomainResourceGroupName) return [];
    const groupAt = at.child('spec', 'platform', 'azure', 'baseDomainResourceGroupName');
    return [required(groupAt, 'with manageDNS, name the resource group of the base domain')];
  },
  examples: {
    failing: { object: createExampleClusterDeployment({ manageDNS: true, platform: { none: {} } }) },
    passing: { object: createExampleClusterDeployment({ manageDNS: true }) },
  },
});
