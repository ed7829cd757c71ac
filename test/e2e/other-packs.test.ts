import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Pack } from '../../src/core/pack.ts';
import type { Scenario } from '../../src/core/rule.ts';
import { listRuleCommands } from '../../src/core/targets.ts';
import { createExampleClusterClaim } from '../../src/packs/hive/examples.ts';
import { addonPack, appPack, autoscalerPack, hivePack } from '../../src/packs/index.ts';
import { ControlPlane } from '../support/control-plane.ts';
import { describeE2e } from '../support/e2e.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { runFleetgate, startFleetgate, type Fleetgate } from '../support/fleetgate.ts';
import { registerFleetgate } from '../support/gated-cluster.ts';
import { createAdmissionReview } from '../support/reviews.ts';

const PACKS: Pack[] = [autoscalerPack, addonPack, appPack, hivePack].map((pack) => pack.create());

describeE2e('the packs autoscaler, addon, app and hive', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start({ namespaces: ['east', 'shop', 'openshift-machine-api'] });
  });
  afterAll(() => plane?.stop());

  describe('on a cluster without their CRDs', () => {
    const requests: string[] = [];
    let proxy: Awaited<ReturnType<typeof startFaultProxy>>;
    let kubeconfig: string;
    let fleetgate: Fleetgate;
    beforeAll(async () => {
      const recordRequest = (request: string) => void requests.push(request.replace(/\?.*/, ''));
      proxy = await startFaultProxy(plane, recordRequest, recordRequest);
      kubeconfig = plane.writeKubeconfig(undefined, { server: proxy.url });
      fleetgate = await startFleetgate(['--kubeconfig', kubeconfig]);
    });
    afterAll(async () => {
      await fleetgate?.kill();
      proxy?.stop();
    });

    const getWatchedResources = async () =>
      (await fleetgate.fetchMetrics()).match(/(?<=^fleetgate_state_readable\{resource=")[^"]+(?="\} 1)/gm);

    test('the server is ready, watches nothing, does not poll and logs no warning', async () => {
      const startupRequests = [...requests];
      // Longer than the polling interval for a missing CRD.
      await sleep(2500);
      expect(requests).toEqual(startupRequests);
      expect(requests.filter((request) => !/^GET \/(apis|api\/v1)$/.test(request))).toEqual([]);
      expect(await getWatchedResources()).toBeNull();
      expect(fleetgate.getLogs().filter(({ level }) => level !== 'info')).toEqual([]);
    });

    test('stops polling again after the deletion of a Namespace has read their resources', async () => {
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };
      const review = createAdmissionReview(namespace, namespace, { operation: 'DELETE', object: null });
      requests.length = 0;
      const { response } = JSON.parse((await fleetgate.post('/validate', review)).text);
      expect([response.allowed, response.warnings]).toEqual([true, undefined]);
      expect(requests.join()).toContain('managedclusters');
      await expect.poll(getWatchedResources, { timeout: 30_000 }).toBeNull();
      requests.length = 0;
      await sleep(2500);
      expect(requests).toEqual([]);
    });

    test('an audit neither requests nor mentions their resources', async () => {
      requests.length = 0;
      const { status, stdout, stderr } = await runFleetgate(['audit', '--kubeconfig', kubeconfig]);
      expect(status).toBe(0);
      expect(requests).toContain('GET /apis');
      expect([stdout, stderr, ...requests].join('\n')).not.toMatch(/hive|autoscal|open-cluster-management/i);
    });

    test('a platform that is installed later is read by the first review, and watched from then on', async () => {
      await plane.installCrds(['hive']);
      const { response } = JSON.parse(
        (await fleetgate.post('/validate', createAdmissionReview(createExampleClusterClaim()))).text,
      );
      expect(response.warnings).toEqual([expect.stringMatching(/Not found: "ci".*\[hive\/cluster-pool-exists\]/)]);
      await expect.poll(getWatchedResources, { timeout: 30_000 }).toContain('clusterpools.hive.openshift.io');
      expect((await getWatchedResources())!.filter((resource) => !resource.endsWith('.hive.openshift.io'))).toEqual([]);
    });
  });

  describe('with their CRDs', () => {
    let fleetgate: Fleetgate;
    beforeAll(async () => {
      await plane.installCrds(['hive', 'addons', 'autoscaling', 'ocm', 'machine-api']);
      // The examples' MachineSets omit required fields.
      const config = join(plane.directory, 'fleetgate.yaml');
      writeFileSync(config, 'packs: { machine-api: { mode: audit } }');
      fleetgate = await registerFleetgate(plane, ['--config', config]);
    });
    afterAll(() => fleetgate?.kill());

    /**
     * Applies `state`, then retries a dry run of `object` until the outcome matches `expected`, since watches are
     * asynchronous.
     */
    async function expectScenarioOutcome(
      { object, state = [] }: Scenario,
      id: string,
      expected: { status: number; isReported: boolean },
    ) {
      if (state.length > 0) await plane.apply(state);
      const getOutcome = async () => {
        const input = JSON.stringify(object);
        const { status, stderr } = await plane.kubectl(['apply', '--dry-run=server', '-f', '-'], { input });
        return { status, isReported: stderr.includes(`[${id}]`), stderr };
      };
      const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: state });
      try {
        await expect.poll(getOutcome, { timeout: 30_000 }).toMatchObject(expected);
      } finally {
        if (state.length > 0) await plane.kubectlOk(['delete', '--wait=false', '-f', '-'], { input });
      }
    }

    // The upstream CRDs already reject the failing examples of the schema rules.
    const rules = PACKS.flatMap((pack) => pack.rules)
      .filter((rule) => listRuleCommands(rule).includes('serve'))
      .filter(({ id }) => !(process.env.FLEETGATE_CRDS && id.endsWith('/fields')));

    test.each(rules)('$id reports its failing example, and not its passing one', async ({ id, severity, examples }) => {
      await expectScenarioOutcome(examples!.failing, id, { status: severity === 'warn' ? 0 : 1, isReported: true });
      await expectScenarioOutcome(examples!.passing, id, { status: 0, isReported: false });
    });
  });
});
