import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { baremetal } from './platform.ts';

export const baremetalFields = createProviderFieldsRule(
  baremetal,
  createProviderExamples(baremetal, { userData: 'worker-user-data-managed' }),
);
