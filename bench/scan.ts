import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { FLEETGATE } from '../test/support/fleetgate.ts';
import { createTempDirectory } from '../test/support/processes.ts';
import { getToolPath } from '../test/support/tools.ts';
import { createObjects, runWithCluster } from './cluster.ts';
import { createPolicy } from './hub-objects.ts';
import { timeCommand, type Timing } from './measure.ts';
import { createMachineSet, PROVIDERS, generateList } from './objects.ts';
import { formatNumber, startTable } from './table.ts';

const PLATFORMS = Object.values(PROVIDERS);
export const getFleetgateCommand = (...args: string[]): string[] => [process.execPath, FLEETGATE, ...args];
export const formatTiming = ({ seconds, memory }: Timing): string =>
  `${formatNumber(seconds, 2)} s, ${formatNumber(memory)} MiB`;
const getSummaryPattern = (count: number): RegExp => new RegExp(`\\b${formatNumber(count)} objects? checked`);

function writeInputDirectory(count: number, fileCount: number, isInvalid: boolean): string {
  const directory = createTempDirectory();
  const hooks = isInvalid ? ['Twice', 'Twice'] : undefined;
  const documents = generateList(count, (index) =>
    dump(createMachineSet(String(index), PLATFORMS[index % PLATFORMS.length], hooks)),
  );
  const texts = fileCount === 1 ? [documents.join('---\n')] : documents;
  texts.forEach((text, index) => writeFileSync(join(directory, `${index}.yaml`), text));
  return directory;
}

export async function benchmarkCheck(): Promise<void> {
  const printRow = startTable(
    'check, on MachineSets of all nine platforms',
    'Input',
    'fleetgate',
    'conftest, hook rules only',
    'Factor',
  );
  const inputs = [
    [1, 1, false],
    [5000, 1, false],
    [5000, 5000, false],
    [5000, 1, true],
    [5000, 5000, true],
    [50_000, 1, false],
  ] as const;
  for (const [count, fileCount, isInvalid] of inputs) {
    const directory = writeInputDirectory(count, fileCount, isInvalid);
    const name = `${formatNumber(count)} in ${formatNumber(fileCount)} file${fileCount > 1 ? 's' : ''}${isInvalid ? ', all faulty' : ''}`;
    const fleetgateTiming = await timeCommand(
      getFleetgateCommand('check', directory),
      Number(isInvalid),
      getSummaryPattern(count),
      count === 1 ? 11 : 3,
    );
    if (count > 5000) {
      printRow(name, formatTiming(fleetgateTiming), '', '');
      continue;
    }
    const failures = new RegExp(`\\b${isInvalid ? count : 0} failures?`);
    const peerTiming = await timeCommand(
      [getToolPath('conftest'), 'test', '--no-color', '--policy', 'bench/peers/hooks.rego', directory],
      Number(isInvalid),
      failures,
    );
    printRow(
      name,
      formatTiming(fleetgateTiming),
      formatTiming(peerTiming),
      formatNumber(peerTiming.seconds / fleetgateTiming.seconds, 1),
    );
  }
  const printPolicyRow = startTable('check, on Policies with templates, one to a file', 'Policies', 'fleetgate');
  for (const count of [500, 5000]) {
    const directory = createTempDirectory();
    generateList(count, (index) => writeFileSync(join(directory, `${index}.yaml`), dump(createPolicy(index))));
    printPolicyRow(
      formatNumber(count),
      formatTiming(await timeCommand(getFleetgateCommand('check', directory), 0, getSummaryPattern(count))),
    );
  }
}

export function benchmarkAudit(): Promise<void> {
  return runWithCluster(async (plane) => {
    const printRow = startTable('audit', 'MachineSets', 'fleetgate audit', 'kubectl get -o json');
    const kubeconfig = ['--kubeconfig', plane.kubeconfig];
    for (const batch of [1, 2]) {
      await createObjects(
        plane,
        generateList(10_000, (index) => createMachineSet(`${batch}-${index}`, PLATFORMS[index % PLATFORMS.length])),
      );
      const fleetgateTiming = await timeCommand(
        getFleetgateCommand('audit', ...kubeconfig),
        0,
        new RegExp(`\\b${batch}0,0\\d\\d objects checked`),
      );
      const peerTiming = await timeCommand(
        [getToolPath('kubectl'), 'get', 'machinesets', '-A', '-o', 'json', ...kubeconfig],
        0,
        /"kind": "List"/,
      );
      printRow(formatNumber(batch * 10_000), formatTiming(fleetgateTiming), formatTiming(peerTiming));
    }
  });
}
