import { invalid } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import { dnsLabelFault } from '../../core/names.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleManagedCluster } from './examples.ts';
import { truncateNamePrefix } from './generate-name.ts';
import { managedCluster } from './subjects.ts';

export const clusterName = defineRule({
  id: 'ocm/cluster-name',
  summary: "A ManagedCluster's name must be a valid namespace name.",
  why: "The hub keeps each cluster's work in a namespace of the same name. OCM's own webhook accepts an invalid name when the cluster has no client configs, and the cluster can then never join.",
  subject: managedCluster,
  check: (_cluster, at, { meta, object }) => {
    const key = meta.name ? 'name' : 'generateName';
    const value = stringAt(object, 'metadata', key);
    const violation = value && dnsLabelFault(key === 'name' ? value : `${truncateNamePrefix(value)}x`);
    return violation
      ? [invalid(at.child('metadata', key), value, `the hub creates a namespace with this name; ${violation}`)]
      : [];
  },
  examples: {
    failing: { object: createExampleManagedCluster({}, {}, 'edge1.example.com') },
    passing: { object: createExampleManagedCluster({}, {}, 'edge1-example-com') },
  },
});
