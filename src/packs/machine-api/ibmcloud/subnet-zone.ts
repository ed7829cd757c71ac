import type { JsonObject } from '../../../core/json.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { validateSubnetZone } from '../subnet-zone.ts';
import { ibmcloud } from './platform.ts';

const ZONE_PATTERN = /\b(?:au|br|ca|eu|in|jp|us)-[a-z]{2,5}-[1-3]$/;

const createSpecOverrides = (zone: string): JsonObject => ({
  primaryNetworkInterface: { subnet: `demo-x7k2p-subnet-compute-${zone}` },
});

export const ibmcloudSubnetZone = createProviderRule(ibmcloud, {
  id: 'machine-api/ibmcloud-subnet-zone',
  summary: 'An IBM Cloud subnet that is named after a zone should be used in that zone.',
  why: 'A subnet is in one zone, and IBM Cloud creates no instance with it in another.',
  severity: 'warn',
  check: ({ zone, primaryNetworkInterface: { subnet } = {} }, at) =>
    zone && subnet
      ? validateSubnetZone(subnet, zone, ZONE_PATTERN, at.child('primaryNetworkInterface', 'subnet'), at.child('zone'))
      : [],
  examples: createProviderExamples(ibmcloud, createSpecOverrides('eu-de-2'), createSpecOverrides('eu-de-1')),
});
