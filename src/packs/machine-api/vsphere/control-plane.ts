import { forbidden, invalid, warning, type Finding } from '../../../core/finding.ts';
import type { JsonObject } from '../../../core/json.ts';
import type { Path } from '../../../core/path.ts';
import { defineRule, type Scenario } from '../../../core/rule.ts';
import type { VsphereSpec } from '../../../schema/generated/machine-api/vsphere.ts';
import { createExampleControlPlaneSet, createExampleMachineSpec } from '../examples.ts';
import { CONTROL_PLANE_SET } from '../../../kinds/machine-api.ts';
import { getFailureDomains, getPlatformSubject } from '../provider-rule.ts';
import { vsphere } from './platform.ts';

const domains = { platform: 'VSphere', vsphere: [{ name: 'rack-1' }] };
const createScenario = (workspace: JsonObject): Scenario => ({
  object: createExampleControlPlaneSet(
    createExampleMachineSpec(vsphere, { template: undefined, network: undefined, workspace }),
    domains,
  ),
});

function validateOverriddenFields({ template, workspace = {}, network }: VsphereSpec, at: Path): Finding[] {
  const denialMessage = 'the failure domains supply this; remove it';
  const warningMessage = 'may be replaced by the value of each failure domain; remove it, and set it there';
  return [
    ...(template ? [warning(at.child('template'), warningMessage)] : []),
    ...(['server', 'datacenter', 'datastore'] as const)
      .filter((key) => workspace[key])
      .map((key) => forbidden(at.child('workspace', key), denialMessage)),
    ...(['folder', 'resourcePool'] as const)
      .filter((key) => workspace[key])
      .map((key) => warning(at.child('workspace', key), warningMessage)),
    ...(network?.devices ?? []).flatMap(({ networkName }, index) =>
      networkName ? [forbidden(at.child('network', 'devices', index, 'networkName'), denialMessage)] : [],
    ),
  ];
}

// Does not use `createProviderRule`, which would drop the findings for fields that failure domains override.
export const vsphereControlPlane = defineRule({
  id: 'machine-api/vsphere-control-plane',
  summary:
    "A vSphere ControlPlaneMachineSet must omit the fields that its failure domains supply, and give a template's name or its full path.",
  why: 'The operator rejects the set otherwise.',
  subject: getPlatformSubject(vsphere),
  check: (spec, at, context) => {
    if (context.kind !== CONTROL_PLANE_SET.kind) return [];
    const findings = getFailureDomains(context)?.vsphere?.length ? validateOverriddenFields(spec, at) : [];
    const { template = '' } = spec;
    if (template.includes('/') && !(template.startsWith('/') && template.includes('/vm/', 1))) {
      findings.push(
        invalid(at.child('template'), template, 'use a name alone, or a full path such as "/DATACENTER/vm/NAME"'),
      );
    }
    return findings;
  },
  examples: { failing: createScenario({ server: 'vcenter.example.com' }), passing: createScenario({}) },
});
