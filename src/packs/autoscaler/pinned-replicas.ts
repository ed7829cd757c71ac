import { warning } from '../../core/finding.ts';
import { valueAt } from '../../core/json.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createKindSubject } from '../shared/kind-subject.ts';
import { MACHINE_NAMESPACE, MACHINE_SET } from '../../kinds/machine-api.ts';
import { createExampleMachineAutoscaler, createExampleScaleTarget } from './examples.ts';
import { machineAutoscalers } from './resources.ts';

export const pinnedReplicas = defineRule({
  id: 'autoscaler/pinned-replicas',
  summary: 'The file of an autoscaled MachineSet should not set replicas.',
  why: 'Each sync resets the replica count, which removes the machines that the autoscaler added.',
  subject: createKindSubject('autoscaled-machine-set', [MACHINE_SET]),
  severity: 'warn',
  filesOnly: true,
  reads: [machineAutoscalers],
  dependsOn: ['metadata.name'],
  check: ({ spec }, at, { meta, cluster, object }) => {
    // An object that was read from a cluster always has the field.
    if (spec?.replicas === undefined || valueAt(object, 'metadata', 'uid')) return [];
    // `known` never skips the rule. Most MachineSets are not autoscaled, so reporting missing state for each would be
    // noise.
    const autoscaler = cluster.known(machineAutoscalers, MACHINE_NAMESPACE).find(({ target }) => target === meta.name);
    if (!autoscaler) return [];
    const message = `the MachineAutoscaler ${quote(autoscaler.name)} changes this too, and each sync undoes that; leave it out of a new set's file, and for a running set have the GitOps tool ignore the field, since removing it can scale the set to 1`;
    return [warning(at.child('spec', 'replicas'), message)];
  },
  examples: {
    failing: { object: createExampleScaleTarget('workers', 2), state: [createExampleMachineAutoscaler()] },
    passing: { object: createExampleScaleTarget('workers'), state: [createExampleMachineAutoscaler()] },
  },
});
