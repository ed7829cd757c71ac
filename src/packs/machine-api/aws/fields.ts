import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { aws } from './platform.ts';

export const awsFields = createProviderFieldsRule(
  aws,
  createProviderExamples(aws, { networkInterfaceType: 'efa' }, { networkInterfaceType: 'EFA' }),
);
