import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { nutanix } from './platform.ts';

export const nutanixFields = createProviderFieldsRule(
  nutanix,
  createProviderExamples(nutanix, { image: { type: 'uuid', name: 'demo-x7k2p-rhcos' } }),
);
