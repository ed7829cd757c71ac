import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '../src/core/json.ts';
import type { ControlPlane } from '../test/support/control-plane.ts';
import { createTempDirectory } from '../test/support/processes.ts';
import {
  captureReview,
  getCollectionPath,
  createObjects,
  runInParallel,
  addTeamLabel,
  runWithCluster,
} from './cluster.ts';
import * as hubs from './hub-objects.ts';
import {
  compareLoad,
  getCpuSeconds,
  OTHER_CORE,
  getPeakMemoryMib,
  SERVER_CORE,
  timeCommand,
  setCpuAffinity,
} from './measure.ts';
import { createMachineSet, generateList } from './objects.ts';
import { getFleetgateCommand, formatTiming } from './scan.ts';
import { createVerifiedTarget, startFleetgateServer } from './servers.ts';
import { formatNumber, formatPercent, startTable } from './table.ts';

const [CLUSTER_COUNT, POLICY_COUNT, REPLICATED_POLICY_COUNT] = [3500, 1000, 100_000];
const STATUS_UPDATES_PER_SECOND = 100;
const IDLE_SECONDS = 20;

/** Incremented for each status update, so that no update is a no-op. */
let statusSequenceNumber = 0;

function setStatus({ client }: ControlPlane, index: number, sequenceNumber?: number): Promise<unknown> {
  const path = `${getCollectionPath(hubs.createHubCluster(index))}/${hubs.getClusterName(index)}/status`;
  const body = { status: hubs.createClusterStatus(index, sequenceNumber) };
  return client.call('PATCH', path, { body, contentType: 'application/merge-patch+json' });
}

/** Grows the hub from the fraction `from` of its full size to the fraction `to`. */
async function populateHub(plane: ControlPlane, from: number, to: number): Promise<void> {
  const listIndexes = (count: number): number[] => generateList(count * to, (index) => index).slice(count * from);
  const createNamespace = (index: number): JsonObject => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: hubs.getClusterName(index) },
  });
  await createObjects(plane, [
    ...listIndexes(CLUSTER_COUNT).flatMap((index) => [createNamespace(index), hubs.createHubCluster(index)]),
    ...listIndexes(POLICY_COUNT).flatMap((index) => [
      hubs.createPolicy(index),
      hubs.createPlacement(index),
      hubs.createPlacementBinding(index),
    ]),
  ]);
  await runInParallel(listIndexes(CLUSTER_COUNT), (index) => setStatus(plane, index));
  const createReplica = (index: number): JsonObject =>
    hubs.createReplicatedPolicy(
      Math.floor(index / (REPLICATED_POLICY_COUNT / POLICY_COUNT)),
      index % (CLUSTER_COUNT * to),
    );
  await createObjects(plane, listIndexes(REPLICATED_POLICY_COUNT).map(createReplica));
}

/** Updates cluster statuses until `task` resolves. Returns its result and the number of updates per second. */
async function runWithStatusUpdates<T>(plane: ControlPlane, task: Promise<T>): Promise<[T, number]> {
  const startTime = performance.now();
  const writes: Promise<unknown>[] = [];
  const getElapsedSeconds = (): number => (performance.now() - startTime) / 1000;
  while (!(await Promise.race([task, sleep(10)]))) {
    while (writes.length < getElapsedSeconds() * STATUS_UPDATES_PER_SECOND)
      writes.push(setStatus(plane, writes.length % CLUSTER_COUNT, ++statusSequenceNumber));
  }
  await Promise.all(writes);
  return [await task, writes.length / getElapsedSeconds()];
}

async function benchmarkWebhook(plane: ControlPlane): Promise<void> {
  const baselineBody = await captureReview(plane, addTeamLabel(createMachineSet('aws')), createMachineSet('aws'));
  const edits = {
    "A cluster's label edit, which moves it": await captureReview(plane, hubs.createHubCluster(1, 2)),
    'A Placement edit, which moves 100 clusters': await captureReview(plane, hubs.createPlacement(1, 2)),
  };
  setCpuAffinity(OTHER_CORE);
  const server = await startFleetgateServer(['--kubeconfig', plane.kubeconfig]);
  const printRow = startTable('The webhook on the hub', 'Measure', 'Result');
  printRow('Ready after', `${formatNumber(server.startMs / 1000, 1)} s`);
  const baselineTarget = await createVerifiedTarget(server, baselineBody);
  const targets = await Promise.all(Object.values(edits).map((body) => createVerifiedTarget(server, body, 'warned')));
  const [baseline, ...loads] = await compareLoad([baselineTarget, ...targets], 1);
  printRow('A plain review, on one connection', `${formatNumber(1000 / baseline.rate, 2)} ms`);
  Object.keys(edits).forEach((name, index) =>
    printRow(name, `${formatNumber(baseline.rate / (loads[index]?.rate ?? NaN), 1)} times that`),
  );
  const [idle] = await compareLoad([baselineTarget]);
  const [[busy], updateRate] = await runWithStatusUpdates(plane, compareLoad([baselineTarget]));
  printRow(
    `Reviews/s while ${formatNumber(updateRate)} statuses change each second`,
    `${formatPercent(busy.rate, idle.rate)} of ${formatNumber(idle.rate)}`,
  );
  const startCpuSeconds = getCpuSeconds(server.program);
  await runWithStatusUpdates(plane, sleep(IDLE_SECONDS * 1000, true));
  printRow(
    'Of its core, for those changes alone',
    `${formatNumber(((getCpuSeconds(server.program) - startCpuSeconds) / IDLE_SECONDS) * 100, 1)}%`,
  );
  printRow('Peak memory', `${formatNumber(getPeakMemoryMib(server.program))} MiB`);
  await server.program.kill();
}

async function timeCommands(plane: ControlPlane): Promise<string[]> {
  setCpuAffinity(`${SERVER_CORE},${OTHER_CORE}`);
  const [kubeconfig, state, policyFile] = [
    `--kubeconfig=${plane.kubeconfig}`,
    join(createTempDirectory(), 'hub'),
    join(createTempDirectory(), 'one.json'),
  ];
  writeFileSync(policyFile, JSON.stringify(hubs.createPolicy(1)));
  return [
    await timeCommand(getFleetgateCommand('audit', kubeconfig), 0, /objects checked/),
    await timeCommand(getFleetgateCommand('snapshot', state, kubeconfig), 0, /./),
    await timeCommand(getFleetgateCommand('check', policyFile, `--state=${state}`), 0, /1 object checked/),
    await timeCommand(getFleetgateCommand('plan', '--all', `--state=${state}`), 0, /Placement/),
  ].map(formatTiming);
}

export function benchmarkHub(): Promise<void> {
  return runWithCluster(async (plane) => {
    await plane.apply(hubs.SET_BINDING);
    await populateHub(plane, 0, 0.1);
    const tenthTimings = await timeCommands(plane);
    await populateHub(plane, 0.1, 1);
    const fullTimings = await timeCommands(plane);
    const printRow = startTable('Commands on the hub', 'Command', 'A tenth of the hub', 'The hub');
    ['audit', 'snapshot', 'check of one file, which reads the snapshot', 'plan --all on the snapshot'].forEach(
      (name, index) => printRow(name, tenthTimings[index] ?? '', fullTimings[index] ?? ''),
    );
    await benchmarkWebhook(plane);
  });
}
