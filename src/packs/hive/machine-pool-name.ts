import { invalid } from '../../core/finding.ts';
import { defineRule } from '../../core/rule.ts';
import { quote } from '../../core/text.ts';
import { createExampleMachinePool } from './examples.ts';
import { machinePool } from './subjects.ts';

/** The control plane's pool name, and the worker pool name of old installers. */
const RESERVED_POOL_NAMES = ['master', 'w'];

export const machinePoolName = defineRule({
  id: 'hive/machine-pool-name',
  summary: "A MachinePool's name must be its ClusterDeployment's name, a hyphen and spec.name.",
  why: 'Hive\'s webhook rejects any other, and the pool names "master" and "w".',
  subject: machinePool,
  dependsOn: ['spec.name', 'spec.clusterDeploymentRef.name'],
  check: ({ spec }, at, { meta }) => {
    const [cluster, pool] = [spec?.clusterDeploymentRef?.name, spec?.name];
    if (!cluster || !pool) return [];
    if (RESERVED_POOL_NAMES.includes(pool))
      return [invalid(at.child('spec', 'name'), pool, 'Hive reserves this name; choose another')];
    const expected = `${cluster}-${pool}`;
    if (meta.name === expected) return [];
    const remediation = `it must be spec.clusterDeploymentRef.name, a hyphen and spec.name, which make ${quote(expected)}`;
    return [invalid(at.child('metadata', 'name'), meta.name, remediation)];
  },
  examples: {
    failing: { object: createExampleMachinePool({ name: 'gpu' }) },
    passing: { object: createExampleMachinePool() },
  },
});
