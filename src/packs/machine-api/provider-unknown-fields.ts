import { defineRule } from '../../core/rule.ts';
import { azure } from './azure/platform.ts';
import { baremetal } from './baremetal/platform.ts';
import { createProviderExamples } from './examples.ts';
import { validateKnownKeys } from './release.ts';
import { clusterVersion } from './resources.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';

export const providerUnknownFields = defineRule({
  id: 'machine-api/provider-unknown-fields',
  summary: 'A providerSpec should have only the fields that its platform has.',
  why: 'OpenShift silently drops an unknown key on create, so a misspelled setting is not applied.',
  subject: providerSpec,
  severity: 'warn',
  warnsInMutatingPhase: true,
  reads: [clusterVersion],
  // machine-api/baremetal-unknown-fields covers bare metal.
  check: (_spec, _at, context) =>
    locateProviderSpec(context)?.platform === baremetal ? [] : validateKnownKeys(providerSpec, context),
  examples: createProviderExamples(azure, { acceleratedNetwroking: true }, { acceleratedNetworking: true }),
});
