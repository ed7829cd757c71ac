import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { powervs } from './platform.ts';

export const powervsFields = createProviderFieldsRule(
  powervs,
  createProviderExamples(powervs, { processors: 0.5 }, { processors: '0.5' }),
);
