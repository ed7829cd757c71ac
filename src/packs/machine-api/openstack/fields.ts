import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { openstack } from './platform.ts';

export const openstackFields = createProviderFieldsRule(
  openstack,
  createProviderExamples(openstack, { flavor: undefined }),
);
