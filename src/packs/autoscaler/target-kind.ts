import { asWarning, required, unsupported, type Finding } from '../../core/finding.ts';
import { getApiVersion } from '../../core/kind.ts';
import { Path } from '../../core/path.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { MACHINE_SET } from '../../kinds/machine-api.ts';
import { createExampleMachineAutoscaler } from './examples.ts';
import { machineAutoscaler } from './subjects.ts';

const API_VERSION = getApiVersion(MACHINE_SET);

export const targetKind = defineRule({
  id: 'autoscaler/target-kind',
  summary: `A MachineAutoscaler's target must be a MachineSet of ${API_VERSION}.`,
  why: 'The CRD accepts any kind, and a missing apiVersion. The operator then records an event and scales nothing.',
  subject: machineAutoscaler,
  check: ({ spec }, at) => {
    if (!spec?.scaleTargetRef) return [];
    const { apiVersion = '', kind } = spec.scaleTargetRef;
    const getFieldPath = (name: string): Path => at.child('spec', 'scaleTargetRef', name);
    const findings: Finding[] = [];
    if (apiVersion === '') findings.push(required(getFieldPath('apiVersion'), `set it to ${quote(API_VERSION)}`));
    else if (apiVersion !== API_VERSION)
      findings.push(unsupported(getFieldPath('apiVersion'), apiVersion, [API_VERSION]));
    if (kind && kind !== MACHINE_SET.kind) findings.push(unsupported(getFieldPath('kind'), kind, [MACHINE_SET.kind]));
    // OpenShift is migrating to the Cluster API, so a later operator release may accept its kinds.
    return apiVersion.startsWith('cluster.x-k8s.io/') ? findings.map(asWarning) : findings;
  },
  examples: {
    failing: { object: createExampleMachineAutoscaler({ scaleTargetRef: { kind: 'MachineSet', name: 'workers' } }) },
    passing: { object: createExampleMachineAutoscaler() },
  },
});
