import { warning } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { ADD_ON_GROUP } from '../../kinds/addon.ts';
import { createExampleAddOn } from './examples.ts';
import { addOn } from './subjects.ts';

/** By API version: the `spec` fields that the version lacks, each with its remediation. */
const MISSING_FIELDS: ReadonlyMap<string, Readonly<Record<string, string>>> = new Map<string, Record<string, string>>([
  ['v1alpha1', { defaultConfigs: 'use supportedConfigs', hostedModeAutoDiscovery: 'use v1beta1' }],
  [
    'v1beta1',
    {
      installNamespace: 'set agentInstallNamespace in an AddOnDeploymentConfig',
      supportedConfigs: 'use defaultConfigs',
      addOnConfiguration: 'use defaultConfigs',
    },
  ],
]);

const addOnWithNamespace = createExampleAddOn({ installNamespace: 'search' });

export const versionFields = defineRule({
  id: 'addon/version-fields',
  summary: 'An add-on should have only the fields of its apiVersion.',
  why: 'v1beta1 replaced some fields of v1alpha1. The API server rejects or drops those of the other version.',
  subject: addOn,
  severity: 'warn',
  filesOnly: true,
  dependsOn: ['apiVersion'],
  check: (object, at, { version }) =>
    Object.entries(MISSING_FIELDS.get(version) ?? {})
      .filter(([field]) => valueAt(object, 'spec', field) !== undefined)
      .map(([field, remediation]) => warning(at.child('spec', field), `${version} has no such field; ${remediation}`)),
  examples: {
    failing: { object: { ...addOnWithNamespace, apiVersion: `${ADD_ON_GROUP}/v1beta1` } },
    passing: { object: addOnWithNamespace },
  },
});
