import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { gcp } from './platform.ts';

export const gcpFields = createProviderFieldsRule(
  gcp,
  createProviderExamples(gcp, { disks: [{ boot: true, sizeGb: 8 }] }, { disks: [{ boot: true, sizeGb: 128 }] }),
);
