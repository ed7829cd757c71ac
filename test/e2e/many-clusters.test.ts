import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createExampleManagedCluster, createExampleClusterSet } from '../../src/packs/ocm/examples.ts';
import { describeWithTools } from '../support/e2e.ts';
import { runFleetgate } from '../support/fleetgate.ts';
import { startGatedCluster, type GatedCluster } from '../support/gated-cluster.ts';
import { runProgram, createTempDirectory } from '../support/processes.ts';
import { CONTROL_PLANE_TOOLS, getToolPath } from '../support/tools.ts';

const EXAMPLE_FILE = 'examples/acm/fleetgate.yaml';
const objects = loadAll(readFileSync(EXAMPLE_FILE, 'utf8')) as any[];
const { spec } = objects.pop().spec.template;

describeWithTools([...CONTROL_PLANE_TOOLS, 'helm'], 'the multi-cluster example', () => {
  let cluster: GatedCluster;
  beforeAll(async () => {
    const namespaces = ['openshift-gitops', spec.destination.namespace];
    cluster = await startGatedCluster({ crds: ['ocm', 'ocm-decisions', 'addons'], namespaces });
    await cluster.plane.apply([
      {
        ...createExampleClusterSet('global'),
        spec: { clusterSelector: { selectorType: 'LabelSelector', labelSelector: {} } },
      },
      createExampleManagedCluster({}, { vendor: 'OpenShift', fleetgate: 'enabled' }, 'east'),
      createExampleManagedCluster({}, { vendor: 'OpenShift' }, 'west'),
    ]);
  });
  afterAll(() => cluster?.stop());

  it('selects the labeled cluster', async () => {
    const { stdout } = await runFleetgate([
      'plan',
      EXAMPLE_FILE,
      '--output=json',
      `--kubeconfig=${cluster.plane.kubeconfig}`,
    ]);
    expect(JSON.parse(stdout).placements).toMatchObject([{ name: 'fleetgate', after: ['east'] }]);
  });

  it("has no violation in ACM's objects", async () => {
    await cluster.plane.apply(objects);
    const { status, stdout } = await runFleetgate([
      'audit',
      '--strict',
      '--namespace=openshift-gitops',
      `--kubeconfig=${cluster.plane.kubeconfig}`,
    ]);
    expect([status, stdout]).toEqual([0, expect.stringContaining('3 objects checked')]);
  });

  it('gives the chart values that the API server accepts', async () => {
    const { path, helm } = spec.source;
    const values = join(createTempDirectory(), 'values.json');
    writeFileSync(values, JSON.stringify(helm.valuesObject));
    const flags = ['-n', spec.destination.namespace, '-f', values, '--kube-version=1.34'];
    const { stdout: input, stderr } = await runProgram(getToolPath('helm'), [
      'template',
      helm.releaseName,
      path,
      ...flags,
    ]);
    expect(stderr).toBe('');
    const applied = await cluster.plane.kubectlOk(
      ['apply', '--server-side', '--dry-run=server', '-o=yaml', '-f', '-'],
      { input },
    );
    expect(applied).toContain('mode: audit');
  });
});
