import { asWarning, forbidden } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { MACHINE, MACHINE_SET } from '../../kinds/machine-api.ts';
import { createExampleMachineSet } from './examples.ts';
import { machineSpec } from './subjects.ts';

const REMEDIATION = "it names one Machine's instance, and each new Machine would get it; remove it from the template";

export const templateProviderId = defineRule({
  id: 'machine-api/template-provider-id',
  summary: "A set's template must not have a providerID.",
  why: 'The controller assumes that a Machine with a providerID already had an instance. It creates none, and marks the Machine as failed.',
  subject: machineSpec,
  check: ({ providerID }, at, { kind }) => {
    if (!providerID || kind === MACHINE.kind) return [];
    const finding = forbidden(at.child('providerID'), REMEDIATION);
    // A ControlPlaneMachineSet may be inactive, and then creates no Machines.
    return [kind === MACHINE_SET.kind ? finding : asWarning(finding)];
  },
  examples: {
    failing: { object: createExampleMachineSet({ providerID: 'aws:///us-east-2a/i-0a1b2c3d' }) },
    passing: { object: createExampleMachineSet({}) },
  },
});
