import { discloseNames } from '../../core/disclosure.ts';
import { createNotFoundFinding } from '../../core/reference.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleClusterConfig, createExampleControlPlaneSet, createExampleMachineSpec } from './examples.ts';
import { nutanix } from './nutanix/platform.ts';
import { getFailureDomains } from './provider-rule.ts';
import { getClusterConfig, infrastructure } from './resources.ts';
import { controlPlaneSet } from './subjects.ts';
import { getTemplatePaths } from './template.ts';

const state = [
  createExampleClusterConfig('Infrastructure', {
    spec: { platformSpec: { nutanix: { failureDomains: [{ name: 'rack-1' }] } } },
  }),
];
const createScenario = (name: string): Scenario => ({
  object: createExampleControlPlaneSet(createExampleMachineSpec(nutanix, { cluster: undefined, subnets: undefined }), {
    platform: 'Nutanix',
    nutanix: [{ name }],
  }),
  state,
});

export const failureDomainNames = defineRule({
  id: 'machine-api/failure-domain-names',
  summary:
    'The vSphere and Nutanix failure domains that a ControlPlaneMachineSet names must be in the Infrastructure object.',
  why: 'The operator reads the location of each Machine from it, and cannot replace one in a failure domain that it does not find.',
  subject: controlPlaneSet,
  reads: [infrastructure],
  check: (_set, _at, context) =>
    (['vsphere', 'nutanix'] as const).flatMap((platform) => {
      const referencedDomains = getFailureDomains(context)?.[platform];
      const definedNames = referencedDomains?.length
        ? getClusterConfig(context.cluster, infrastructure)?.failureDomains[platform]
        : undefined;
      if (!referencedDomains || !definedNames) return [];
      return referencedDomains.flatMap(({ name }, index) => {
        if (!name || definedNames.includes(name)) return [];
        const remediation = `add it to spec.platformSpec.${platform}.failureDomains of the Infrastructure object first`;
        return [
          createNotFoundFinding(
            discloseNames(context, definedNames),
            { name, at: getTemplatePaths(context).at.child('failureDomains', platform, index, 'name') },
            remediation,
          ),
        ];
      });
    }),
  examples: { failing: createScenario('rack1'), passing: createScenario('rack-1') },
});
