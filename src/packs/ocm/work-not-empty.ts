import { required } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { createExampleManifest, createExampleManifestWork } from './examples.ts';
import { workManifests } from './subjects.ts';

export const workNotEmpty = defineRule({
  id: 'ocm/work-not-empty',
  summary: 'A ManifestWork must have at least one manifest.',
  why: 'OCM rejects an empty ManifestWork, so a ManifestWorkReplicaSet with an empty template can create none.',
  subject: workManifests,
  check: (manifests, at) =>
    manifests.length > 0 ? [] : [required(at, 'list at least one manifest, or delete the work to remove them all')],
  examples: {
    failing: { object: createExampleManifestWork([]) },
    passing: { object: createExampleManifestWork([createExampleManifest('settings')]) },
  },
});
