import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { awsBlockDevices } from './aws/block-devices.ts';
import { awsControlPlaneTenancy } from './aws/control-plane-tenancy.ts';
import { awsDedicatedHost } from './aws/dedicated-host.ts';
import { awsFields } from './aws/fields.ts';
import { awsMarket } from './aws/market.ts';
import { awsReferences } from './aws/references.ts';
import { awsSecurityGroups } from './aws/security-groups.ts';
import { awsSubnetZone } from './aws/subnet-zone.ts';
import { awsTags } from './aws/tags.ts';
import { awsZone } from './aws/zone.ts';
import { azureCapacityReservation } from './azure/capacity-reservation.ts';
import { azureDataDisks } from './azure/data-disks.ts';
import { azureDerivedNames } from './azure/derived-names.ts';
import { azureEphemeralDisk } from './azure/ephemeral-disk.ts';
import { azureFields } from './azure/fields.ts';
import { azureImage } from './azure/image.ts';
import { azureInternalLoadBalancer } from './azure/internal-load-balancer.ts';
import { azureNetwork } from './azure/network.ts';
import { azurePublicIp } from './azure/public-ip.ts';
import { azureSecurityProfile } from './azure/security-profile.ts';
import { azureSpot } from './azure/spot.ts';
import { azureStackHub } from './azure/stack-hub.ts';
import { baremetalFields } from './baremetal/fields.ts';
import { baremetalHostSelector } from './baremetal/host-selector.ts';
import { baremetalImage } from './baremetal/image.ts';
import { baremetalUnknownFields } from './baremetal/unknown-fields.ts';
import { clusterId } from './cluster-id.ts';
import { clusterIdLabel } from './cluster-id-label.ts';
import { failureDomainNames } from './failure-domain-names.ts';
import { fields } from './fields.ts';
import { gcpConfidentialCompute } from './gcp/confidential-compute.ts';
import { gcpDisks } from './gcp/disks.ts';
import { gcpFields } from './gcp/fields.ts';
import { gcpGpus } from './gcp/gpus.ts';
import { gcpServiceAccount } from './gcp/service-account.ts';
import { gcpSpot } from './gcp/spot.ts';
import { gcpTargetPools } from './gcp/target-pools.ts';
import { gcpZone } from './gcp/zone.ts';
import { healthCheckConditions } from './health-check-conditions.ts';
import { healthCheckDurations } from './health-check-durations.ts';
import { healthCheckMatches } from './health-check-matches.ts';
import { healthCheckMaxUnhealthy } from './health-check-max-unhealthy.ts';
import { healthCheckScope } from './health-check-scope.ts';
import { healthCheckTimeouts } from './health-check-timeouts.ts';
import { hookFields } from './hook-fields.ts';
import { hooksWhileDeleting } from './hooks-while-deleting.ts';
import { ibmcloudBootVolume } from './ibmcloud/boot-volume.ts';
import { ibmcloudFields } from './ibmcloud/fields.ts';
import { ibmcloudSubnetZone } from './ibmcloud/subnet-zone.ts';
import { ibmcloudTags } from './ibmcloud/tags.ts';
import { ibmcloudZone } from './ibmcloud/zone.ts';
import { namespace } from './namespace.ts';
import { nodeMetadata } from './node-metadata.ts';
import { nodeRole } from './node-role.ts';
import { nodeTaints } from './node-taints.ts';
import { nutanixFields } from './nutanix/fields.ts';
import { nutanixSize } from './nutanix/size.ts';
import { nutanixSubnets } from './nutanix/subnets.ts';
import { openstackAddresses } from './openstack/addresses.ts';
import { openstackFields } from './openstack/fields.ts';
import { openstackImage } from './openstack/image.ts';
import { otherSets } from './other-sets.ts';
import { placeholders } from './placeholders.ts';
import { powervsFields } from './powervs/fields.ts';
import { powervsSize } from './powervs/size.ts';
import { providerDefaults } from './provider-defaults.ts';
import { providerForms } from './provider-forms.ts';
import { providerKind } from './provider-kind.ts';
import { providerSpecPresent } from './provider-spec.ts';
import { providerUnknownFields } from './provider-unknown-fields.ts';
import { region } from './region.ts';
import { selector } from './selector.ts';
import { selectorImmutable } from './selector-immutable.ts';
import { selectorMatchesTemplate } from './selector-matches-template.ts';
import { templateLabels } from './template-labels.ts';
import { templateProviderId } from './template-provider-id.ts';
import { uniqueHookNames } from './unique-hook-names.ts';
import { unknownFields } from './unknown-fields.ts';
import { userData } from './user-data.ts';
import { vsphereAddresses } from './vsphere/addresses.ts';
import { vsphereControlPlane } from './vsphere/control-plane.ts';
import { vsphereFields } from './vsphere/fields.ts';
import { vsphereSize } from './vsphere/size.ts';
import { vsphereWorkspace } from './vsphere/workspace.ts';
import { windowsName } from './windows-name.ts';

const NAME = 'machine-api';

const SERVICE_ACCOUNT_PREFIX = 'system:serviceaccount:openshift-machine-api';

export const machineApiPack = {
  name: NAME,
  create: (): Pack => ({
    name: NAME,
    summary: "OpenShift's Machine API",
    controllers: [
      `${SERVICE_ACCOUNT_PREFIX}:machine-api-controllers`,
      `${SERVICE_ACCOUNT_PREFIX}:control-plane-machine-set-operator`,
    ],
    platformAccounts: [`${SERVICE_ACCOUNT_PREFIX}:*`, 'system:serviceaccount:openshift-cluster-api:*'],
    rules: [
      fields,
      unknownFields,
      namespace,
      hookFields,
      uniqueHookNames,
      hooksWhileDeleting,
      selector,
      selectorMatchesTemplate,
      selectorImmutable,
      templateLabels,
      otherSets,
      clusterIdLabel,
      clusterId,
      templateProviderId,
      nodeMetadata,
      nodeRole,
      nodeTaints,
      healthCheckDurations,
      healthCheckMaxUnhealthy,
      healthCheckConditions,
      healthCheckTimeouts,
      healthCheckScope,
      healthCheckMatches,
      failureDomainNames,
      providerSpecPresent,
      providerKind,
      providerUnknownFields,
      providerDefaults,
      placeholders,
      providerForms,
      region,
      userData,
      windowsName,
      awsFields,
      awsReferences,
      awsSecurityGroups,
      awsMarket,
      awsBlockDevices,
      awsDedicatedHost,
      awsControlPlaneTenancy,
      awsZone,
      awsSubnetZone,
      awsTags,
      azureFields,
      azureImage,
      azureNetwork,
      azureEphemeralDisk,
      azureDataDisks,
      azureDerivedNames,
      azureSecurityProfile,
      azureCapacityReservation,
      azurePublicIp,
      azureStackHub,
      azureSpot,
      azureInternalLoadBalancer,
      gcpFields,
      gcpZone,
      gcpDisks,
      gcpGpus,
      gcpConfidentialCompute,
      gcpSpot,
      gcpServiceAccount,
      gcpTargetPools,
      vsphereFields,
      vsphereWorkspace,
      vsphereSize,
      vsphereAddresses,
      vsphereControlPlane,
      nutanixFields,
      nutanixSubnets,
      nutanixSize,
      powervsFields,
      powervsSize,
      openstackFields,
      openstackImage,
      openstackAddresses,
      baremetalFields,
      baremetalUnknownFields,
      baremetalImage,
      baremetalHostSelector,
      ibmcloudFields,
      ibmcloudZone,
      ibmcloudSubnetZone,
      ibmcloudBootVolume,
      ibmcloudTags,
    ],
  }),
} satisfies BuiltInPack;
