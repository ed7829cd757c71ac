import { stringAt } from '../src/core/json.ts';
import type { ControlPlane } from '../test/support/control-plane.ts';
import { registerFleetgate } from '../test/support/gated-cluster.ts';
import { waitUntil } from '../test/support/processes.ts';
import { getCollectionPath, runWithCluster } from './cluster.ts';
import { getQuantile } from './measure.ts';
import { createMachineSet, PROVIDERS } from './objects.ts';
import { formatNumber, startTable } from './table.ts';

const WRITE_COUNT = 2000;
const HOOKS_PATH = 'object.spec.template.spec.lifecycleHooks.preDrain';
const createPolicyObject = (kind: string, spec: object): object => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind,
  metadata: { name: 'hooks' },
  spec,
});
const POLICY = [
  createPolicyObject('ValidatingAdmissionPolicy', {
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: ['machine.openshift.io'],
          apiVersions: ['*'],
          resources: ['machinesets'],
          operations: ['CREATE', 'UPDATE'],
        },
      ],
    },
    validations: [
      {
        expression: `${HOOKS_PATH}.all(a, ${HOOKS_PATH}.exists_one(b, a.name == b.name))`,
        message: 'duplicate hook name',
      },
    ],
  }),
  createPolicyObject('ValidatingAdmissionPolicyBinding', { policyName: 'hooks', validationActions: ['Deny'] }),
];

async function waitForDuplicateHookOutput(plane: ControlPlane, message: string): Promise<void> {
  const input = JSON.stringify(createMachineSet('bad', PROVIDERS.AWS, ['Twice', 'Twice']));
  await waitUntil(message, async () => {
    const { stdout, stderr } = await plane.kubectl(['create', '--dry-run=server', '-f', '-'], { input });
    return (stdout + stderr).includes(message);
  });
}

/** Measures the latency of a write as seen by a client of the API server. */
export function benchmarkWrite(): Promise<void> {
  return runWithCluster(async (plane) => {
    const set = createMachineSet('aws');
    await plane.apply(set);
    const printRow = startTable('A MachineSet patch through the API server', 'Admission', 'Median', 'p99');
    let replicas = 3;
    const createScalePatch = (): object => ({ spec: { replicas: ++replicas } });
    const createFinalizerPatch = (): object => ({ metadata: { finalizers: [`example.test/hold-${++replicas}`] } });
    const measureLatency = async (name: string, createPatch = createScalePatch): Promise<void> => {
      const milliseconds: number[] = [];
      for (let index = 0; index < 2 * WRITE_COUNT; index++) {
        const startTime = performance.now();
        const options = { body: createPatch(), contentType: 'application/merge-patch+json' };
        await plane.client.call('PATCH', `${getCollectionPath(set)}/${stringAt(set, 'metadata', 'name')}`, options);
        // The first half is the warm-up.
        if (index >= WRITE_COUNT) milliseconds.push(performance.now() - startTime);
      }
      printRow(name, ...[0.5, 0.99].map((fraction) => `${formatNumber(getQuantile(milliseconds, fraction), 2)} ms`));
    };

    await measureLatency('None');
    await measureLatency('None, for a finalizer', createFinalizerPatch);
    await plane.apply(POLICY);
    await waitForDuplicateHookOutput(plane, 'duplicate hook name');
    await measureLatency('ValidatingAdmissionPolicy, one hook rule');
    await plane.kubectlOk(['delete', 'validatingadmissionpolicybinding,validatingadmissionpolicy', 'hooks']);
    await waitForDuplicateHookOutput(plane, 'created');
    const fleetgate = await registerFleetgate(plane);
    await waitForDuplicateHookOutput(plane, 'machine-api/unique-hook-names');
    await measureLatency('fleetgate, all rules');
    await measureLatency('fleetgate, for a finalizer: the match conditions, and no call', createFinalizerPatch);
    await fleetgate.kill();
  });
}
