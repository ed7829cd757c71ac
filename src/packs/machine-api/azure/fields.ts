import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { azure } from './platform.ts';

export const azureFields = createProviderFieldsRule(
  azure,
  createProviderExamples(azure, { osDisk: { osType: 'Linux', diskSizeGB: '128' } }),
);
