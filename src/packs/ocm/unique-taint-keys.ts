import { duplicates } from '../../core/finding.ts';
import type { JsonObject } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleManagedCluster } from './examples.ts';
import { managedCluster } from './subjects.ts';

const REMEDIATION = 'OCM identifies taints by key only, and may reject every later update; give each its own key';

const createClusterWithTaints = (firstKey: string, secondKey: string): JsonObject =>
  createExampleManagedCluster({
    taints: [
      { key: firstKey, effect: 'NoSelectIfNew' },
      { key: secondKey, effect: 'PreferNoSelect' },
    ],
  });

export const uniqueTaintKeys = defineRule({
  id: 'ocm/unique-taint-keys',
  summary: "A ManagedCluster's taints should have different keys.",
  why: "OCM's webhook compares each taint with the first stored one of its key. It treats the second as an edit that sets timeAdded, and rejects the update, even one that only removes a finalizer.",
  subject: managedCluster,
  severity: 'warn',
  check: ({ spec }, at) => duplicates(spec?.taints, 'key', at.child('spec', 'taints'), REMEDIATION),
  examples: {
    failing: { object: createClusterWithTaints('maintenance', 'maintenance') },
    passing: { object: createClusterWithTaints('maintenance', 'costly') },
  },
});
