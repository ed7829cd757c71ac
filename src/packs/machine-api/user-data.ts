import { invalid, restingOn } from '../../core/finding.ts';
import { stringAt } from '../../core/json.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { MACHINE } from '../../kinds/machine-api.ts';
import { aws } from './aws/platform.ts';
import { createExampleMachineSet, createExampleMachineSpec } from './examples.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';
import { isControlPlane, getTemplatePaths, getMachineLabel, ROLE_LABEL } from './template.ts';

const createScenario = (name: string): Scenario => ({
  object: createExampleMachineSet(createExampleMachineSpec(aws, { userDataSecret: { name } })),
});

export const userData = defineRule({
  id: 'machine-api/user-data',
  summary: "A worker should not boot with the control plane's user data.",
  why: 'Its Node would be set up as a control plane node, and would join as one.',
  subject: providerSpec,
  severity: 'warn',
  check: (spec, at, context) => {
    const key = locateProviderSpec(context)?.platform.userDataKey ?? 'userDataSecret';
    const name = stringAt(spec, key, 'name');
    if ((name !== 'master-user-data' && name !== 'master-user-data-managed') || isControlPlane(context)) return [];
    // A standalone Machine with no role label may belong to the control plane.
    if (context.kind === MACHINE.kind && !getMachineLabel(context, ROLE_LABEL)) return [];
    const remediation = `this is for the control plane; workers use ${quote(name.replace('master', 'worker'))}`;
    return [restingOn(invalid(at.child(key, 'name'), name, remediation), getTemplatePaths(context).labelsAt)];
  },
  examples: { failing: createScenario('master-user-data'), passing: createScenario('worker-user-data') },
});
