import { warning } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { createDeploymentExamples } from './examples.ts';
import { federatedObject } from './subjects.ts';

const DROPPED_FIELDS = ['annotations', 'finalizers'];

const annotations = { team: 'shop' };

export const templateMetadata = defineRule({
  id: 'kubefed/template-metadata',
  summary: 'A template should have no annotations or finalizers.',
  why: "KubeFed leaves those to the member clusters' own controllers, and drops them from a template.",
  subject: federatedObject,
  severity: 'warn',
  check: ({ spec }, at) =>
    DROPPED_FIELDS.filter((field) => hasEntries(valueAt(spec?.template?.metadata, field))).map((field) =>
      warning(
        at.child('spec', 'template', 'metadata', field),
        `a template's ${field} are dropped; to set them, give each cluster an override with op "add" and path "/metadata/${field}"`,
      ),
    ),
  examples: createDeploymentExamples(
    { template: { metadata: { annotations } } },
    {
      overrides: [
        { clusterName: 'east', clusterOverrides: [{ op: 'add', path: '/metadata/annotations', value: annotations }] },
      ],
    },
  ),
});

function hasEntries(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}
