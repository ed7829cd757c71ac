import { asWarning, invalid, type Finding } from '../../core/finding.ts';
import { labelValueFault } from '../../core/names.ts';
import { Path } from '../../core/path.ts';
import { validateRange } from '../../core/range.ts';
import { defineRule, type Scenario } from '../../core/rule.ts';
import { createExampleClusterAutoscaler } from './examples.ts';
import { clusterAutoscaler } from './subjects.ts';

const createScenario = (type: string, max: number): Scenario => ({
  object: createExampleClusterAutoscaler({ resourceLimits: { gpus: [{ type, min: 2, max }] } }),
});

export const resourceLimits = defineRule({
  id: 'autoscaler/resource-limits',
  summary: "A limit's max must not be below its min, and a GPU's type should be a label value.",
  why: 'The operator rejects such a range. A type is compared with the Node label cluster-api/accelerator, so a limit on a resource name such as nvidia.com/gpu never applies.',
  subject: clusterAutoscaler,
  check: ({ spec }, at) => {
    const { cores, memory, gpus = [] } = spec?.resourceLimits ?? {};
    const limitsAt = at.child('spec', 'resourceLimits');
    return [
      ...validateRange(cores, limitsAt.child('cores'), 'min', 'max'),
      ...validateRange(memory, limitsAt.child('memory'), 'min', 'max'),
      ...gpus.flatMap((gpu, index) => [
        ...validateRange(gpu, limitsAt.child('gpus', index), 'min', 'max'),
        ...validateGpuType(gpu.type ?? '', limitsAt.child('gpus', index, 'type')),
      ]),
    ];
  },
  examples: { failing: createScenario('nvidia.com/gpu', 1), passing: createScenario('nvidia-l4', 4) },
});

function validateGpuType(type: string, at: Path): Finding[] {
  if (labelValueFault(type) === undefined) return [];
  const remediation =
    "not a label value, so this limit never applies; give the value of the Nodes' label cluster-api/accelerator";
  return [asWarning(invalid(at, type, remediation))];
}
