import { warning } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { defineRule, type Context, type Scenario } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { azure } from './azure/platform.ts';
import { createExampleMachineSet, createExampleMachineSpec } from './examples.ts';
import { locateProviderSpec, providerSpec } from './subjects.ts';
import { getMachineLabels, getMachineName } from './template.ts';
import { vsphere } from './vsphere/platform.ts';

const MAX_COMPUTER_NAME_LENGTH = 15;
const createScenario = (name: string): Scenario => ({
  object: createExampleMachineSet(createExampleMachineSpec(azure, { osDisk: { osType: 'Windows', diskSizeGB: 128 } }), {
    name,
  }),
});

/** Returns whether the Machine runs Windows on a platform that uses the Machine's name as the computer name. */
function isWindowsComputerName(context: Context): boolean {
  const provider = locateProviderSpec(context);
  if (provider?.platform === azure) return valueAt(provider.value, 'osDisk', 'osType') === 'Windows';
  return provider?.platform === vsphere && getMachineLabels(context)['machine.openshift.io/os-id'] === 'Windows';
}

export const windowsName = defineRule({
  id: 'machine-api/windows-name',
  summary: 'The name of a Windows Machine on Azure or vSphere should have at most 15 characters.',
  why: "It becomes the computer name, which Windows limits. A Machine's name is six characters longer than its MachineSet's.",
  subject: providerSpec,
  severity: 'warn',
  check: (_spec, _at, context) => {
    const name = isWindowsComputerName(context) ? getMachineName(context) : '';
    if (name.length <= MAX_COMPUTER_NAME_LENGTH) return [];
    const remediation = `Windows allows ${MAX_COMPUTER_NAME_LENGTH} characters in a computer name, and ${quote(name)} has ${name.length}; shorten the name by ${name.length - MAX_COMPUTER_NAME_LENGTH}`;
    return [warning(Path.of('metadata', 'name'), remediation)];
  },
  examples: { failing: createScenario('windows-worker'), passing: createScenario('winworker') },
});
