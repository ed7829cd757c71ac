import { warning } from '../../core/finding.ts';
import { valueAt, type JsonObject } from '../../core/json.ts';
import { metaOf } from '../../core/object.ts';
import { defineRule } from '../../core/rule.ts';
import { extractWorkManifests } from '../../render/embedded/work-manifests.ts';
import { createExampleManifestWork } from './examples.ts';
import { userAuthoredWorkSpec } from './subjects.ts';

const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'seed', namespace: 'shop' } };
const createOnly = {
  resourceIdentifier: { group: 'batch', resource: 'jobs', ...job.metadata },
  updateStrategy: { type: 'CreateOnly' },
};

export const jobUpdate = defineRule({
  id: 'ocm/job-update',
  summary: 'A Job in a ManifestWork should not have the default update strategy.',
  why: 'The agent replaces the Job with its manifest, which lacks the selector that the API server generated. The API server rejects that update, and the work reports a failed apply.',
  subject: userAuthoredWorkSpec,
  severity: 'warn',
  dependsOn: ['manifestConfigs'],
  check: ({ manifestConfigs = [] }, _at, { definition: { embeds }, object }) => {
    // A manifest is no longer applied once it has the condition Complete.
    const completedNames = new Set(
      manifestConfigs
        .filter(({ conditionRules }) => conditionRules?.some(({ condition }) => condition === 'Complete'))
        .map(({ resourceIdentifier: { name = '' } = {} }) => (name.includes('*') ? '*' : name)),
    );
    const message =
      'a Job cannot be updated in place, so the work will report a failed apply; in manifestConfigs, give it the updateStrategy ServerSideApply or CreateOnly';
    // Only a manifest with the default update strategy is not partial.
    return [...(embeds?.format === 'manifests' ? extractWorkManifests(object, embeds) : [])]
      .filter(({ object: manifest, partial }) => !partial && hasGeneratedSelector(manifest))
      .filter(({ object: manifest }) => !completedNames.has('*') && !completedNames.has(metaOf(manifest).name))
      .map(({ at }) => warning(at, message));
  },
  examples: {
    failing: { object: createExampleManifestWork([job]) },
    passing: { object: createExampleManifestWork([job], { manifestConfigs: [createOnly] }) },
  },
});

function hasGeneratedSelector(manifest: JsonObject): boolean {
  return (
    manifest.kind === job.kind && manifest.apiVersion === job.apiVersion && !valueAt(manifest, 'spec', 'manualSelector')
  );
}
