import { expect, test } from 'vitest';
import {
  createExampleClusterAutoscaler,
  createExampleMachineAutoscaler,
  createExampleScaleTarget,
} from '../../../src/packs/autoscaler/examples.ts';
import { autoscalerPack } from '../../../src/packs/autoscaler/index.ts';
import { runCheck } from '../check/support.ts';
import { createPackTester } from '../../support/pack-tester.ts';

const annotations = { 'machine.openshift.io/vCPU': '4', 'machine.openshift.io/memoryMb': '16384' };
const workers = {
  ...createExampleScaleTarget('workers'),
  metadata: { name: 'workers', namespace: 'openshift-machine-api', annotations },
};
const runPack = createPackTester(autoscalerPack.create(), {
  state: [
    workers,
    createExampleMachineAutoscaler(),
    createExampleClusterAutoscaler({ resourceLimits: { maxNodesTotal: 8 } }),
  ],
});

const createScaleDownAutoscaler = (settings: object) =>
  createExampleClusterAutoscaler({ scaleDown: { enabled: true, ...settings } });
const createLimitedAutoscaler = (resourceLimits: object) => createExampleClusterAutoscaler({ resourceLimits });
const createAutoscalerWithTarget = (apiVersion: string, kind: string) =>
  createExampleMachineAutoscaler({ scaleTargetRef: { apiVersion, kind, name: 'workers' } });
const THRESHOLD = ['deny scaling-settings spec.scaleDown.utilizationThreshold'];

test.each([
  [createScaleDownAutoscaler({ delayAfterAdd: '1h30m', delayAfterDelete: '0s', utilizationThreshold: '0.4' }), []],
  [createScaleDownAutoscaler({ delayAfterFailure: '-1s' }), ['deny scaling-settings spec.scaleDown.delayAfterFailure']],
  [
    createExampleClusterAutoscaler({ scaleUp: { newPodScaleUpDelay: '1d' } }),
    ['deny scaling-settings spec.scaleUp.newPodScaleUpDelay'],
  ],
  ...['0.0', '10.5', '0,5', '50%', ' 0.5'].map((utilizationThreshold): [any, string[]] => [
    createScaleDownAutoscaler({ utilizationThreshold }),
    THRESHOLD,
  ]),
  [createLimitedAutoscaler({ maxNodesTotal: 0, cores: { min: 8, max: 24 }, memory: { min: 4, max: 96 } }), []],
  [
    createLimitedAutoscaler({ cores: { min: 8, max: 23 } }),
    ['warn limits-cover-maximums spec.resourceLimits.cores.max'],
  ],
  [
    createLimitedAutoscaler({ memory: { min: 4, max: 95 } }),
    ['warn limits-cover-maximums spec.resourceLimits.memory.max'],
  ],
  [createLimitedAutoscaler({ cores: { min: 99, max: 98 } }), ['deny resource-limits spec.resourceLimits.cores.max']],
  [createExampleMachineAutoscaler({ maxReplicas: 8 }), []],
  [createExampleMachineAutoscaler({ maxReplicas: 9 }), ['warn limits-cover-maximums spec.maxReplicas']],
  [
    createAutoscalerWithTarget('machine.openshift.io/v1beta1', 'Machine'),
    ['deny target-kind spec.scaleTargetRef.kind'],
  ],
  [
    createAutoscalerWithTarget('machine.openshift.io/v1', 'MachineSet'),
    ['deny target-kind spec.scaleTargetRef.apiVersion'],
  ],
  [
    createAutoscalerWithTarget('cluster.x-k8s.io/v1beta1', 'MachineSet'),
    ['warn target-kind spec.scaleTargetRef.apiVersion'],
  ],
])('%j', async (object, expected) => expect((await runPack({ object })).summaries).toEqual(expected));

test('does not report cluster limits on an update that does not raise maxReplicas', async () => {
  expect(
    (
      await runPack({
        object: createExampleMachineAutoscaler({ maxReplicas: 9 }),
        oldObject: createExampleMachineAutoscaler({ maxReplicas: 10 }),
      })
    ).summaries,
  ).toEqual([]);
});

test('allows replicas on a MachineSet that was exported from a cluster', async () => {
  const metadata = { name: 'workers', namespace: 'openshift-machine-api', uid: '1' };
  expect((await runPack({ object: { ...createExampleScaleTarget('workers', 2), metadata } })).summaries).toEqual([]);
});

test('without cluster state, compares a MachineSet with the other files only, and skips no rule', async () => {
  const getAutoscalerRuleIds = (results: { rule: string }[]) =>
    results.map(({ rule }) => rule).filter((id) => /^autoscaler/.test(id));
  const withoutAutoscaler = await runCheck({ 'a.yaml': createExampleScaleTarget('workers', 2) });
  expect(getAutoscalerRuleIds([...withoutAutoscaler.findings, ...withoutAutoscaler.skipped])).toEqual([]);
  const withAutoscaler = await runCheck({
    'a.yaml': createExampleScaleTarget('workers', 2),
    'b.yaml': createExampleMachineAutoscaler(),
  });
  expect(getAutoscalerRuleIds(withAutoscaler.findings)).toEqual(['autoscaler/pinned-replicas']);
});
