import { findUnresolvedReferences } from '../../core/reference.ts';
import { defineRule } from '../../core/rule.ts';
import { clusters } from '../../kinds/shared-resources.ts';
import { createExampleManagedCluster, createExampleManifest, createExampleManifestWork } from './examples.ts';
import { manifestWork } from './subjects.ts';

export const workNamespace = defineRule({
  id: 'ocm/work-namespace',
  summary: "A ManifestWork should be in a cluster's namespace.",
  why: 'Each agent watches only the namespace that is named after its cluster. A work anywhere else is never applied, and gets no status.',
  subject: manifestWork,
  severity: 'warn',
  reads: [clusters],
  check: (_work, _at, context) =>
    context.meta.deleting
      ? []
      : findUnresolvedReferences(clusters, context, {
          remediation:
            'no ManagedCluster has this name, so no agent applies the work; use the namespace that is named after the cluster',
        }),
  examples: {
    failing: {
      object: createExampleManifestWork([createExampleManifest('settings')]),
      state: [createExampleManagedCluster({}, {}, 'west')],
    },
    passing: {
      object: createExampleManifestWork([createExampleManifest('settings')]),
      state: [createExampleManagedCluster()],
    },
  },
});
