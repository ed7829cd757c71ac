import { forbidden } from '../../../core/finding.ts';
import type { Scenario } from '../../../core/rule.ts';
import { createExampleMachineSet, createExampleMachineSpec } from '../examples.ts';
import { createProviderRule } from '../provider-rule.ts';
import { isControlPlane, ROLE_LABEL } from '../template.ts';
import { aws } from './platform.ts';

const createScenario = (tenancy: string): Scenario => ({
  object: createExampleMachineSet(createExampleMachineSpec(aws, { placement: { tenancy } }), {
    labels: { [ROLE_LABEL]: 'master' },
  }),
});

export const awsControlPlaneTenancy = createProviderRule(aws, {
  id: 'machine-api/aws-control-plane-tenancy',
  summary: 'Control plane machines cannot run on dedicated hosts.',
  why: "OpenShift checks a MachineSet without its template's labels, so it admits the set and then rejects each Machine.",
  check: ({ placement }, at, context) =>
    placement?.tenancy === 'host' && isControlPlane(context)
      ? [
          forbidden(
            at.child('placement', 'tenancy'),
            'control plane machines cannot run on dedicated hosts; use "default" or "dedicated"',
          ),
        ]
      : [],
  examples: { failing: createScenario('host'), passing: createScenario('dedicated') },
});
