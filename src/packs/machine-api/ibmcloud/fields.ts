import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { ibmcloud } from './platform.ts';

export const ibmcloudFields = createProviderFieldsRule(ibmcloud, createProviderExamples(ibmcloud, { vpc: undefined }));
