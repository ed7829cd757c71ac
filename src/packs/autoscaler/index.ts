import type { BuiltInPack, Pack } from '../../core/pack.ts';
import { toServiceAccountUsernames } from '../../kinds/ocm-accounts.ts';
import { createSchemaRules } from '../shared/schema-rules.ts';
import { clusterAutoscalerExists } from './cluster-autoscaler-exists.ts';
import { clusterAutoscalerName } from './cluster-autoscaler-name.ts';
import { createExampleMachineAutoscaler } from './examples.ts';
import { limitsCoverMaximums } from './limits-cover-maximums.ts';
import { pinnedReplicas } from './pinned-replicas.ts';
import { replicaRange } from './replica-range.ts';
import { resourceLimits } from './resource-limits.ts';
import { scalingSettings } from './scaling-settings.ts';
import { clusterAutoscaler, machineAutoscaler } from './subjects.ts';
import { targetExists } from './target-exists.ts';
import { targetKind } from './target-kind.ts';
import { uniqueTarget } from './unique-target.ts';
import { watchedNamespace } from './watched-namespace.ts';

const NAME = 'autoscaler';

const schemaValidationRules = createSchemaRules({
  pack: NAME,
  project: 'the autoscaler',
  subjects: [machineAutoscaler, clusterAutoscaler],
  examples: {
    valid: createExampleMachineAutoscaler(),
    invalid: createExampleMachineAutoscaler({ minReplicas: -1 }),
    misspelled: createExampleMachineAutoscaler({ replicas: 2 }),
  },
});

export const autoscalerPack = {
  name: NAME,
  create: (): Pack => ({
    name: NAME,
    summary: "OpenShift's cluster autoscaler",
    controllers: toServiceAccountUsernames('openshift-machine-api:cluster-autoscaler-operator'),
    platformAccounts: toServiceAccountUsernames('openshift-machine-api:*'),
    rules: [
      ...schemaValidationRules,
      clusterAutoscalerName,
      resourceLimits,
      scalingSettings,
      replicaRange,
      targetKind,
      watchedNamespace,
      targetExists,
      uniqueTarget,
      clusterAutoscalerExists,
      limitsCoverMaximums,
      pinnedReplicas,
    ],
  }),
} satisfies BuiltInPack;
