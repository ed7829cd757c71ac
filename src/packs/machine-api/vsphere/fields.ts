import { createProviderExamples } from '../examples.ts';
import { createProviderFieldsRule } from '../provider-rule.ts';
import { vsphere } from './platform.ts';

export const vsphereFields = createProviderFieldsRule(
  vsphere,
  createProviderExamples(
    vsphere,
    { tagIDs: ['production'] },
    { tagIDs: ['urn:vmomi:InventoryServiceTag:0005f1aa-7c1e-4b52-9d3a-000000000005:GLOBAL'] },
  ),
);
