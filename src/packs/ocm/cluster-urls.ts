import { invalid } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { getUrlError, redactUrlCredentials } from '../../core/url.ts';
import { createExampleManagedCluster } from './examples.ts';
import { managedCluster } from './subjects.ts';

const SCHEMES = ['https'];

const createClusterWithUrl = (url: string): JsonObject =>
  createExampleManagedCluster({ managedClusterClientConfigs: [{ url }] });

export const clusterUrls = defineRule({
  id: 'ocm/cluster-urls',
  summary: "A ManagedCluster's API server URLs must be https URLs.",
  why: 'Add-ons and consoles on the hub send credentials to these addresses, and OCM rejects any other scheme.',
  subject: managedCluster,
  check: ({ spec }, at) =>
    (spec?.managedClusterClientConfigs ?? []).flatMap(({ url }, index) => {
      const violation = url && getUrlError(url, SCHEMES);
      if (!violation) return [];
      return [
        invalid(at.child('spec', 'managedClusterClientConfigs', index, 'url'), redactUrlCredentials(url), violation),
      ];
    }),
  examples: {
    failing: { object: createClusterWithUrl('api.east.example.com:6443') },
    passing: { object: createClusterWithUrl('https://api.east.example.com:6443') },
  },
});
