import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { describeE2e } from '../support/e2e.ts';
import { Program, runProgram, createTempDirectory } from '../support/processes.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Starts the demo with a unique TMPDIR, which identifies its child processes by their command lines. */
function startDemo(args: string[] = [], env = {}) {
  const TMPDIR = createTempDirectory();
  const demo = new Program(process.execPath, ['scripts/demo.ts', ...args], {
    cwd: ROOT,
    env: { TMPDIR, NO_COLOR: '1', ...env },
  });
  onTestFinished(async () => void (await demo.kill('SIGTERM')));
  const listProcesses = async () =>
    (await runProgram('ps', ['-A', '-ww', '-o', 'args='])).stdout
      .split('\n')
      .filter((line) => line.includes(`${TMPDIR}/`));
  const listDirectories = () => readdirSync(TMPDIR).filter((name) => name.startsWith('fleetgate-'));
  const expectCleanedUp = async () => {
    await expect.poll(listProcesses, { timeout: 10_000 }).toEqual([]);
    expect(listDirectories()).toEqual([]);
  };
  return { demo, listProcesses, listDirectories, expectCleanedUp };
}

describeE2e('the demo', () => {
  it('shows each violation and a plan, and cleans up', async () => {
    const { demo, expectCleanedUp } = startDemo();
    const { status, stdout, stderr } = await demo.exited;
    expect(status, stderr).toBe(0);
    for (const line of [
      /^The MachineSet .*preDrain\[1\]\.name: Duplicate value: "drain1".*\[machine-api\/unique-hook-names\]$/m,
      /^The KubeFedConfig .*spec\.scope: Required value.*\[kubefed\/config-scope\]$/m,
      /^The FederatedConfigMap .*Forbidden.*\[kubefed\/namespace-federation\]$/m,
      /^Warning: metadata\.labels\.name: set to the cluster's name.*"other".*\[ocm\/name-label\]$/m,
      /^pool-b6h6t .* name=pool-b6h6t$/m,
      /^The Policy .*line 7 of the template does not parse.*\$zome.*\[policy\/template-syntax\]$/m,
      /^Placement shop\/prod: 2 -> 1 cluster \(-1: west\)\n {2}uninstalls add-on observability$/m,
    ]) {
      expect(stdout).toMatch(line);
    }
    await expectCleanedUp();
  });

  it('runs until SIGINT with --keep, and denies the edit that it suggests', async () => {
    const { demo, listProcesses, listDirectories, expectCleanedUp } = startDemo(['--keep']);
    await demo.waitUntil('the instructions', () => demo.stdout.includes('Press Ctrl-C'));
    expect(await listProcesses()).toHaveLength(3);
    expect(listDirectories()).not.toEqual([]);

    const commands = /^ {2}export KUBECONFIG=.*\n.*/m.exec(demo.stdout)![0];
    const env = {
      KUBE_EDITOR: 'sed -i.bak s/drain2/drain1/',
      KUBECACHEDIR: createTempDirectory(),
      TMPDIR: createTempDirectory(),
    };
    const { status, stderr } = await runProgram('sh', ['-c', commands], { env });
    expect(status).toBe(1);
    expect(stderr).toContain('"workers" is invalid');

    await demo.kill('SIGINT');
    await expectCleanedUp();
  });

  it('cleans up on SIGINT during startup', async () => {
    const { demo, listProcesses, expectCleanedUp } = startDemo();
    await demo.waitUntil('kube-apiserver', async () => (await listProcesses()).length >= 2);
    await demo.kill('SIGINT');
    await expectCleanedUp();
  });
});

it('prints installation instructions when the tools are missing', async () => {
  const { demo } = startDemo([], { PATH: '', KUBEBUILDER_ASSETS: undefined, XDG_CACHE_HOME: createTempDirectory() });
  const { status, stderr } = await demo.exited;
  expect(status).toBe(2);
  expect(stderr).toMatch(/^demo: cannot find or install kube-apiserver.*KUBEBUILDER_ASSETS.*micromamba.*\n$/);
});
