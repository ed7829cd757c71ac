import { Unknown } from '../../core/cluster.ts';
import { required } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { aws } from './aws/platform.ts';
import { hasHost } from './baremetal/host.ts';
import { createExampleInfrastructure, createExampleMachineSet, createExampleMachineSpec } from './examples.ts';
import { HEALTH_CHECK } from '../../kinds/machine-api.ts';
import { hasRecognizedKind, findPlatformByName, getRawProviderSpec } from './platforms.ts';
import { getClusterConfig, infrastructure } from './resources.ts';
import { anyObject, locateProviderSpec } from './subjects.ts';
import { getTemplatePaths } from './template.ts';

const NOT_VALIDATED = new Unknown(
  'out-of-scope',
  'the providerSpec was not validated, as there are no rules for its platform',
);

const state = [createExampleInfrastructure({ type: 'AWS' })];

export const providerSpecPresent = defineRule({
  id: 'machine-api/provider-spec',
  summary: 'On a platform with provider rules, a machine spec needs a providerSpec.',
  why: 'No instance can be created without one. When this rule is skipped, the platform is not known or has no rules, and the providerSpec was not validated.',
  subject: anyObject,
  reads: [infrastructure],
  check: (_object, _at, context) => {
    if (context.kind === HEALTH_CHECK.kind) return [];
    const spec = getRawProviderSpec(context);
    if (spec ? locateProviderSpec(context) : hasHost(context)) return [];
    const platform =
      spec && hasRecognizedKind(spec)
        ? undefined
        : findPlatformByName(getClusterConfig(context.cluster, infrastructure)?.platform);
    // Only `check` and `audit` report this skip. In the webhook it would add a warning to every write, which no user
    // can act on.
    if (spec && !context.user) throw NOT_VALIDATED;
    if (spec || !platform) return [];
    return [
      required(
        getTemplatePaths(context).providerAt,
        `give a value of kind ${platform.kind}; an existing MachineSet has one to copy`,
      ),
    ];
  },
  examples: {
    failing: { object: createExampleMachineSet({}), state },
    passing: { object: createExampleMachineSet(createExampleMachineSpec(aws)), state },
  },
});
