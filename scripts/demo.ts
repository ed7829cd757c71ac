// Demonstrates four known bugs, an invalid template and a plan with kubectl on a temporary control plane.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { program } from 'commander';
import { createColors } from '../src/core/colors.ts';
import { getErrorMessage } from '../src/core/errors.ts';
import { quoteShellArgument } from '../src/core/text.ts';
import { runFleetgate } from '../test/support/fleetgate.ts';
import { startGatedCluster, type GatedCluster } from '../test/support/gated-cluster.ts';
import { waitUntil } from '../test/support/processes.ts';
import { CONTROL_PLANE_TOOLS, getMissingToolsError, getToolPath } from '../test/support/tools.ts';
import { FEDERATION, FILES, HUB, NAMESPACES } from './demo-files.ts';

type DemoFileName = keyof typeof FILES;
type Outcome = 'admitted' | 'denied';

const { bold, cyan, dim, red, yellow } = createColors(process.stdout.isTTY && process.stdout.hasColors());

/** A terminal session on the control plane that echoes each command. */
class Session {
  readonly plane: GatedCluster['plane'];

  constructor(plane: GatedCluster['plane']) {
    this.plane = plane;
  }

  showFile(file: DemoFileName): void {
    writeFileSync(join(this.plane.directory, file), FILES[file]);
    console.log(`${bold(`$ cat ${file}`)}\n${dim(FILES[file].trimEnd())}`);
  }

  /** Runs kubectl with `command`, split at spaces. Throws if the outcome is not `expected`. */
  async kubectl(command: string, expected: Outcome): Promise<void> {
    const args = command.split(' ');
    console.log(bold(`$ kubectl ${args.map(quoteShellArgument).join(' ')}`));
    const { status, stdout, stderr } = await this.plane.kubectl(args, { cwd: this.plane.directory });
    process.stdout.write((status === 0 ? yellow : red)(stderr) + stdout);
    if ((status === 0) !== (expected === 'admitted'))
      throw new Error(`expected "kubectl ${command}" to be ${expected}`);
  }

  /** Prints `file` and its denial, then applies it with `invalidText` replaced by `validText`. */
  async showDenialAndFix(file: DemoFileName, invalidText: string, validText: string): Promise<void> {
    this.showFile(file);
    await this.kubectl(`apply -f ${file}`, 'denied');
    console.log(cyan(`# With that line changed to ${validText}`));
    writeFileSync(join(this.plane.directory, file), FILES[file].replace(invalidText, validText));
    await this.kubectl(`apply -f ${file}`, 'admitted');
  }
}

function printHeading(text: string): void {
  console.log(`\n${bold(cyan(text))}\n`);
}

async function showNamespaceFederation(session: Session): Promise<void> {
  const { plane } = session;
  const file = 'federatedconfigmap.yaml';
  const setPropagation = (value: string): Promise<void> =>
    session.kubectl(
      `patch federatedtypeconfig namespaces -n kube-federation-system --type=merge -p {"spec":{"propagation":"${value}"}}`,
      'admitted',
    );
  await plane.apply(FEDERATION);
  await setPropagation('Disabled');
  session.showFile(file);
  // fleetgate receives the change asynchronously through a watch, so the next command could race with it.
  await waitUntil('fleetgate to see the change', async () => {
    const { status } = await plane.kubectl(['apply', '--dry-run=server', '-f', join(plane.directory, file)]);
    return status !== 0;
  });
  await session.kubectl(`apply -f ${file}`, 'denied');
  await setPropagation('Enabled');
  await session.kubectl(`apply -f ${file}`, 'admitted');
}

async function showNameLabel(session: Session): Promise<void> {
  session.showFile('managedcluster.yaml');
  await session.kubectl('apply -f managedcluster.yaml', 'admitted');
  await session.kubectl('label managedcluster pool-b6h6t name-', 'admitted');
  await session.kubectl('label managedcluster pool-b6h6t name=other --overwrite', 'admitted');
  await session.kubectl('get managedcluster pool-b6h6t --show-labels', 'admitted');
}

async function showPlan(session: Session): Promise<void> {
  const { plane } = session;
  const file = 'placement.yaml';
  await plane.apply(HUB);
  session.showFile(file);
  console.log(bold(`$ fleetgate plan ${file} --kubeconfig "$KUBECONFIG"`));
  const planResult = await runFleetgate(['plan', file, '--kubeconfig', plane.kubeconfig], { cwd: plane.directory });
  if (planResult.status !== 0) throw new Error(planResult.stderr);
  process.stdout.write(planResult.stdout);
  await session.kubectl(`apply --dry-run=server -f ${file}`, 'admitted');
}

async function showScenarios(session: Session): Promise<void> {
  printHeading('1. Two lifecycle hooks of one name (Red Hat bug 2042906)');
  await session.showDenialAndFix(
    'machineset.yaml',
    '{ name: drain1, owner: storage-operator }',
    '{ name: drain2, owner: storage-operator }',
  );
  printHeading('2. A KubeFedConfig with no scope (Red Hat bug 1722754)');
  await session.showDenialAndFix('kubefedconfig.yaml', 'scope: ""', 'scope: Cluster');
  printHeading('3. A federated object while namespaces are not federated (Red Hat bug 1690276)');
  await showNamespaceFederation(session);
  printHeading("4. A ManagedCluster's name label that is not its name (Red Hat bug 2042223)");
  await showNameLabel(session);
  printHeading('5. A Policy whose template would fail on every managed cluster');
  await session.showDenialAndFix('policy.yaml', "data: { zone: '{{ $zome }}' }", "data: { zone: '{{ $zone }}' }");
  printHeading('6. A valid change that takes an add-on from a cluster');
  await showPlan(session);
}

/** Runs until interrupted. On any signal the test harness kills its child processes and removes its directories. */
async function keepClusterRunning({ plane, fleetgate }: GatedCluster): Promise<never> {
  printHeading('The cluster stays up. In another terminal:');
  console.log(`  export KUBECONFIG=${quoteShellArgument(plane.kubeconfig)} PATH=${quoteShellArgument(dirname(getToolPath('kubectl')))}:"$PATH"
  kubectl edit machineset workers -n openshift-machine-api   # rename the hook drain2 to drain1
  kubectl edit managedcluster pool-b6h6t                     # change the label "name"

Press Ctrl-C here to stop it and remove its files.`);
  const { stderr } = await fleetgate.program.exited;
  throw new Error(`fleetgate stopped. ${stderr}`);
}

async function runDemo({ keep }: { keep?: boolean }): Promise<void> {
  const toolsError = getMissingToolsError(CONTROL_PLANE_TOOLS);
  if (toolsError !== undefined) throw new Error(toolsError);
  console.log(
    "Starting etcd, kube-apiserver and fleetgate on loopback. These CRDs validate nothing: each denial is fleetgate's.",
  );
  const cluster = await startGatedCluster({
    crds: ['machine-api', 'kubefed', 'ocm', 'governance', 'addons'],
    minimalCrds: true,
    namespaces: NAMESPACES,
  });
  try {
    await showScenarios(new Session(cluster.plane));
    if (keep) await keepClusterRunning(cluster);
  } finally {
    await cluster.stop();
  }
  console.log('\nThe cluster is gone. To try your own edits on it: npm run demo -- --keep');
}

await program
  .name('npm run demo --')
  .option('--keep', 'leave the cluster up until Ctrl-C, for your own kubectl edit')
  .action(runDemo)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`demo: ${getErrorMessage(error)}`);
    process.exitCode = 2;
  });
