import { warning } from '../../../core/finding.ts';
import { createProviderExamples } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { ibmcloud } from './platform.ts';

export const ibmcloudTags = createProviderRule(ibmcloud, {
  id: 'machine-api/ibmcloud-tags',
  summary: 'An IBM Cloud machine should not depend on its tags.',
  why: 'The providerSpec has the field, and the provider never reads it.',
  severity: 'warn',
  check: ({ tags }, at) =>
    tags?.length ? [warning(at.child('tags'), 'is ignored; tag the instances in IBM Cloud')] : [],
  examples: createProviderExamples(ibmcloud, { tags: [{ name: 'team', value: 'storage' }] }, { tags: [] }),
});
