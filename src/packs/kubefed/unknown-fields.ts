import { defineRule } from '../../core/rule.ts';
import { unknownKeys } from '../../schema/subject.ts';
import { createDeploymentExamples } from './examples.ts';
import { kubefedObject } from './subjects.ts';

const matchLabels = { region: 'eu' };

export const unknownFields = defineRule({
  id: 'kubefed/unknown-fields',
  summary: 'A spec should have only fields that KubeFed defines.',
  why: 'The API server drops or rejects an unknown field, so a misspelled one has no effect.',
  subject: kubefedObject,
  severity: 'warn',
  filesOnly: true,
  check: unknownKeys(kubefedObject),
  examples: createDeploymentExamples(
    { placement: { clustersSelector: { matchLabels } } },
    { placement: { clusterSelector: { matchLabels } } },
  ),
});
