import type { JsonObject } from '../src/core/json.ts';
import type { ControlPlane } from '../test/support/control-plane.ts';
import { createAdmissionReview } from '../test/support/reviews.ts';
import { captureReview, addTeamLabel, runWithCluster } from './cluster.ts';
import { createPlacement, createPlacementBinding, createPolicy, SET_BINDING } from './hub-objects.ts';
import { compareLoad, OTHER_CORE, getPeakMemoryMib, getQuantile, setCpuAffinity, type LoadTarget } from './measure.ts';
import {
  createFederatedObject,
  createMachineSet,
  createManagedCluster,
  createManifestWork,
  PROVIDERS,
  generateList,
} from './objects.ts';
import {
  createVerifiedTarget,
  type Outcome,
  startBareServer,
  startFleetgateServer,
  installPepr,
  startOpaServer,
  type Server,
} from './servers.ts';
import { formatNumber, formatPercent, startTable } from './table.ts';

/** Runs `callback` with fleetgate connected to a control plane. All processes but the servers run on `OTHER_CORE`. */
async function runWithFleetgate(callback: (fleetgate: Server, plane: ControlPlane) => Promise<void>): Promise<void> {
  setCpuAffinity(OTHER_CORE);
  await runWithCluster(async (plane) => {
    // The target cluster of the ManifestWorks.
    await plane.apply(createManagedCluster('default'));
    const fleetgate = await startFleetgateServer(['--kubeconfig', plane.kubeconfig]);
    await callback(fleetgate, plane);
    await fleetgate.program.kill();
  });
}

const captureUpdate = (plane: ControlPlane, object: JsonObject): Promise<string> =>
  captureReview(plane, addTeamLabel(object), object);
const captureInvalidUpdate = (plane: ControlPlane): Promise<string> =>
  captureReview(plane, createMachineSet('bad', PROVIDERS.AWS, ['Twice', 'Twice']), createMachineSet('bad'));
const formatKilobytes = (body: string): string => `${formatNumber(Buffer.byteLength(body) / 1000, 1)} KB`;

export function benchmarkPeers(): Promise<void> {
  return runWithFleetgate(async (fleetgate, plane) => {
    const [validBody, invalidBody] = [
      await captureUpdate(plane, createMachineSet('aws')),
      await captureInvalidUpdate(plane),
    ];
    const startPeprServer = await installPepr(plane);
    const bare = await startBareServer();
    const peerServers = [
      await startOpaServer(false),
      await startPeprServer(false),
      await startOpaServer(true),
      await startPeprServer(true),
    ];
    for (const server of [fleetgate, ...peerServers]) await createVerifiedTarget(server, invalidBody, 'denied');
    const servers = [fleetgate, bare, ...peerServers];
    const loads = await compareLoad(
      await Promise.all(servers.map((server) => createVerifiedTarget(server, validBody))),
    );
    const printRow = startTable(
      `An allowed MachineSet update of ${formatKilobytes(validBody)}`,
      'Server',
      'Reviews/s',
      'Of bare',
      'p99',
      'Peak memory',
    );
    servers.forEach(({ name, program }, index) => {
      const { rate, p99 } = loads[index] ?? { rate: NaN, p99: NaN };
      printRow(
        name,
        formatNumber(rate),
        formatPercent(rate, loads[1]?.rate ?? NaN),
        `${formatNumber(p99, 1)} ms`,
        `${formatNumber(getPeakMemoryMib(program))} MiB`,
      );
    });
    for (const { program } of [bare, ...peerServers]) await program.kill();
  });
}

export function benchmarkBodies(): Promise<void> {
  return runWithFleetgate(async (fleetgate, plane) => {
    const bare = await startBareServer();
    const printRow = startTable('Other reviews', 'Review', 'Body', 'Reviews/s', 'Bare', 'Of bare');
    const compareWithBaseline = async (
      name: string,
      body: string,
      outcome?: Outcome,
      phase?: string,
    ): Promise<void> => {
      const [fleetgateLoad, baselineLoad] = await compareLoad([
        await createVerifiedTarget(fleetgate, body, outcome, phase),
        await createVerifiedTarget(bare, body),
      ]);
      printRow(
        name,
        formatKilobytes(body),
        formatNumber(fleetgateLoad.rate),
        formatNumber(baselineLoad.rate),
        formatPercent(fleetgateLoad.rate, baselineLoad.rate),
      );
    };
    await compareWithBaseline('Denial: duplicate hook', await captureInvalidUpdate(plane), 'denied');
    await compareWithBaseline(
      'Mutation: name label',
      await captureReview(plane, createManagedCluster('pool-1', { name: 'claim' })),
      'patched',
      'mutate',
    );
    await compareWithBaseline(
      'State: FederatedConfigMap',
      await captureUpdate(plane, createFederatedObject('ConfigMap', 'web', 3)),
    );
    await plane.apply([SET_BINDING, createPlacement(1), createPlacementBinding(1)]);
    await compareWithBaseline('A Policy with templates', await captureUpdate(plane, createPolicy(1)));
    await compareWithBaseline('A ManifestWork of 10 manifests', await captureUpdate(plane, createManifestWork(10)));
    for (const [name, value] of Object.entries(PROVIDERS))
      await compareWithBaseline(name, await captureUpdate(plane, createMachineSet(name.toLowerCase(), value)));
    await bare.program.kill();
  });
}

export function benchmarkGrowth(): Promise<void> {
  const objectFactories: Record<string, (count: number) => JsonObject> = {
    'Bytes (100 KB, 1 MB)': (count) => createMachineSet('a', { ...PROVIDERS.AWS, keyName: 'x'.repeat(count * 250) }),
    'Hooks (400, 4,000)': (count) =>
      createMachineSet(
        'a',
        PROVIDERS.AWS,
        generateList(count, (index) => `Hook${index}`),
      ),
    'Overrides (400, 4,000)': (count) => createFederatedObject('ConfigMap', 'web', count),
    'Manifests (400, 4,000)': createManifestWork,
  };
  return runWithFleetgate(async (fleetgate) => {
    const printRow = startTable('Ten times as much, on one connection', 'Of', 'Small', 'Large', 'Factor');
    for (const [name, createObject] of Object.entries(objectFactories)) {
      const createTarget = (count: number): Promise<LoadTarget> =>
        createVerifiedTarget(fleetgate, JSON.stringify(createAdmissionReview(createObject(count))));
      const [small, large] = await compareLoad([await createTarget(400), await createTarget(4000)], 1);
      printRow(
        name,
        `${formatNumber(1000 / small.rate, 2)} ms`,
        `${formatNumber(1000 / large.rate, 2)} ms`,
        formatNumber(small.rate / large.rate, 1),
      );
    }
  });
}

export async function benchmarkStartup(): Promise<void> {
  setCpuAffinity(OTHER_CORE);
  const [fleetgateResults, baselineResults]: [number[], number[]] = [[], []];
  for (let round = 0; round < 11; round++) {
    for (const [startServer, results] of [
      [startFleetgateServer, fleetgateResults],
      [startBareServer, baselineResults],
    ] as const) {
      const { program, startMs } = await startServer();
      results.push(startMs);
      await program.kill();
    }
  }
  const printRow = startTable('From start to the first answer, with no cluster', 'fleetgate', 'Bare Fastify', 'Factor');
  printRow(
    `${formatNumber(getQuantile(fleetgateResults))} ms`,
    `${formatNumber(getQuantile(baselineResults))} ms`,
    formatNumber(getQuantile(fleetgateResults) / getQuantile(baselineResults), 2),
  );
}

/** Sends allowed, denied and large reviews for ten minutes, and prints the peak memory. */
export function benchmarkSoak(): Promise<void> {
  return runWithFleetgate(async (fleetgate, plane) => {
    const targets = [
      await createVerifiedTarget(fleetgate, await captureUpdate(plane, createMachineSet('aws'))),
      await createVerifiedTarget(fleetgate, await captureInvalidUpdate(plane), 'denied'),
      await createVerifiedTarget(fleetgate, JSON.stringify(createAdmissionReview(createManifestWork(400)))),
      await createVerifiedTarget(
        fleetgate,
        JSON.stringify(createAdmissionReview(createFederatedObject('ConfigMap', 'web', 3))),
      ),
    ];
    const printRow = startTable('Soak', 'Minute', 'Peak memory so far');
    const startTime = performance.now();
    for (let minutes = 0; minutes < 10;) {
      await compareLoad(targets);
      minutes = (performance.now() - startTime) / 60_000;
      printRow(formatNumber(minutes, 1), `${formatNumber(getPeakMemoryMib(fleetgate.program))} MiB`);
    }
  });
}
