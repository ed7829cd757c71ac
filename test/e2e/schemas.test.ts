// FLEETGATE_SCHEMA_CASES sets the case count and FLEETGATE_SCHEMA_SEED the seed. FLEETGATE_CRDS adds real CRDs.
import { join } from 'node:path';
import { globSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getApiPath } from '../../src/cluster/api-path.ts';
import { ApiError } from '../../src/cluster/api-error.ts';
import { loadSetup } from '../../src/config/setup.ts';
import { createAuditRbac } from '../../src/commands/install/rbac.ts';
import { KindDefinition } from '../../src/schema/openapi/definition.ts';
import { readStoredGroup } from '../../src/commands/snapshot/schema-files.ts';
import { ControlPlane } from '../support/control-plane.ts';
import type { Crd } from '../support/crds.ts';
import { describeE2e } from '../support/e2e.ts';
import { FEATURE_CRDS } from '../support/feature-crds.ts';
import { runFleetgate } from '../support/fleetgate.ts';
import { createTempDirectory, waitUntil } from '../support/processes.ts';
import { readObjects } from '../support/read-objects.ts';
import { SchemaCaseGenerator } from '../support/schema-cases.ts';
import { runCheck } from '../unit/check/support.ts';

const CASE_COUNT = Number(process.env.FLEETGATE_SCHEMA_CASES ?? 1500);
const SEED = Number(process.env.FLEETGATE_SCHEMA_SEED ?? 15);
const BUILT_IN = [
  ...['ConfigMap', 'Secret', 'Service', 'Pod', 'ResourceQuota'].map((kind) => ['', kind]),
  ['apps', 'Deployment'],
  ['batch', 'CronJob'],
  ['policy', 'PodDisruptionBudget'],
  ['rbac.authorization.k8s.io', 'Role'],
  ['networking.k8s.io', 'Ingress'],
].map(([group, kind]) => ({ group: group!, kind: kind!, plural: kind!.toLowerCase().replace(/s$/, 'se') + 's' }));

const { packs } = await loadSetup(undefined);
/** Disables the other packs, which intentionally deny objects that the API server accepts. */
const CONFIG = {
  rules: Object.fromEntries(packs.filter(({ name }) => name !== 'fleetgate').map(({ name }) => [`${name}/*`, 'off'])),
};

/** Returns the CRDs in rounds, such that CRDs with the same name are in different rounds. */
async function loadCrdRounds(): Promise<Crd[][]> {
  const directory = process.env.FLEETGATE_CRDS;
  const realCrds = directory ? await readObjects(globSync(`${directory}/*/*.yaml`).sort()) : [];
  const rounds: Crd[][] = [];
  for (const sameNameCrds of Map.groupBy(
    [...FEATURE_CRDS, ...(realCrds as unknown as Crd[])],
    ({ metadata }) => metadata.name,
  ).values())
    sameNameCrds.forEach((crd, round) => (rounds[round] ??= []).push(crd));
  return rounds;
}

describeE2e('user-supplied schemas', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await ControlPlane.start({ crds: ['ocm'], apiServerFlags: ['--disable-admission-plugins=ServiceAccount'] });
    await plane.installCrds(FEATURE_CRDS);
  });
  afterAll(() => plane?.stop());

  const createManifestWork = (...manifests: object[]) => ({
    apiVersion: 'work.open-cluster-management.io/v1',
    kind: 'ManifestWork',
    metadata: { name: 'shop', namespace: 'default' },
    spec: { workload: { manifests } },
  });
  const metadata = { name: 'a', namespace: 'default' };
  const MANIFESTS = [
    { apiVersion: 'acme.dev/v1', kind: 'Scalar', metadata, spec: { size: 'smal' } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, dta: {} },
    { apiVersion: 'elsewhere.dev/v1', kind: 'Gadget', metadata, anything: 1 },
  ];
  const summarizeSchemaFindings = (findings: any[]) =>
    findings.filter(({ rule }) => rule === 'fleetgate/schema').map(({ severity, field }) => `${severity} ${field}`);
  const EXPECTED_WORK_FINDINGS = ['warn spec.workload.manifests[0].spec.size', 'warn spec.workload.manifests[1].dta'];

  test('check reads them from the cluster', async () => {
    const { findings } = await runCheck({ 'a.yaml': [...MANIFESTS, createManifestWork(...MANIFESTS)] }, [
      '.',
      '--kubeconfig',
      plane.kubeconfig,
    ]);
    expect(summarizeSchemaFindings(findings)).toEqual(['deny spec.size', 'deny dta', ...EXPECTED_WORK_FINDINGS]);
  });

  test("audit warns about a ManifestWork's objects, with and without permission to get CRDs", async () => {
    await plane.apply(createManifestWork(...MANIFESTS));
    await plane.client.call('POST', '/api/v1/namespaces/default/serviceaccounts', {
      body: { metadata: { name: 'fleetgate-audit' } },
    });
    const kubeconfig = await plane.createServiceAccountKubeconfig('default', 'fleetgate-audit');
    const runAudit = async (access: object[], expectedCanGet: string) => {
      await plane.apply(access);
      const runCanI = (...args: string[]) => plane.kubectl(['auth', 'can-i', ...args], { kubeconfig });
      await waitUntil('RBAC', async () => (await runCanI('get', 'crds')).stdout.trim() === expectedCanGet);
      const { stdout, status } = await runFleetgate(['audit', '-o', 'json', '--kubeconfig', kubeconfig]);
      expect(status).toBe(0);
      return JSON.parse(stdout).findings;
    };
    const access: any[] = createAuditRbac(packs, 'default');
    expect(summarizeSchemaFindings(await runAudit(access, 'yes'))).toEqual(EXPECTED_WORK_FINDINGS);
    const accessWithoutGet = access.map((manifest) => ({
      ...manifest,
      rules: manifest.rules?.filter(({ verbs }: any) => verbs.join() !== 'get'),
    }));
    expect(summarizeSchemaFindings(await runAudit(accessWithoutGet, 'no'))).toEqual(EXPECTED_WORK_FINDINGS);
  });

  test(
    `check agrees with the API server's strict dry run on ${CASE_COUNT} objects`,
    { timeout: 60_000 + CASE_COUNT * 50 },
    async () => {
      const rounds = await loadCrdRounds();
      const generator = new SchemaCaseGenerator(SEED);
      const casesPerKind = Math.ceil(CASE_COUNT / (rounds.flat().length + FEATURE_CRDS.length * 3 + BUILT_IN.length));
      const outcomes: Record<string, number> = {};
      const mismatches: string[] = [];
      for (const [round, crds] of rounds.entries()) {
        await plane.installCrds(crds);
        const snapshot = join(createTempDirectory(), 'snapshot');
        expect((await runFleetgate(['snapshot', snapshot, '--kubeconfig', plane.kubeconfig])).status).toBe(0);
        const kinds = [
          ...crds.flatMap((crd) =>
            Array(FEATURE_CRDS.includes(crd) ? 4 : 1).fill({ group: crd.spec.group, ...crd.spec.names }),
          ),
          ...(round === 0 ? BUILT_IN : []),
        ];
        const cases = kinds.flatMap(({ group, kind, plural }) => {
          const schemas = readStoredGroup(snapshot, group)!;
          const { versions, namespaced, builtIn } = schemas.kinds[kind]!;
          const definition = KindDefinition.fromGroupSchemas(schemas, kind)!;
          return Array.from({ length: casesPerKind }, (_, index) => {
            const served = Object.keys(versions)[index % Object.keys(versions).length]!;
            const version = index % 50 === 20 ? 'v1alpha1' : served;
            const namespace = namespaced ? 'default' : undefined;
            const createTypeMeta = (name: string) => ({ apiVersion: group ? `${group}/${name}` : name, kind });
            const head = { ...createTypeMeta(version), metadata: { name: `case-${index}`, namespace } };
            const object = generator.generateObject(definition.getRootSchema(createTypeMeta(served))!, head);
            return { object, builtIn, path: getApiPath({ group, plural, versions: [version] }, { namespace }) };
          });
        });

        const rejections: (ApiError | undefined)[] = [];
        const queue = cases.entries();
        const sendDryRunRequests = async () => {
          for (const [index, { object, path }] of queue) {
            const call = plane.client.call('POST', path, {
              body: object,
              query: { dryRun: 'All', fieldValidation: 'Strict' },
            });
            rejections[index] = await call.then(
              () => undefined,
              (error: ApiError) => error,
            );
          }
        };
        await Promise.all(Array.from({ length: 4 }, sendDryRunRequests));
        expect(
          rejections.filter((rejection) => rejection && ![400, 403, 404, 422, 500].includes(rejection.status)),
        ).toEqual([]);

        const checkCases = (batch: typeof cases) =>
          runCheck(
            {
              'cases.yaml': batch.map(({ object }) => `${JSON.stringify(object)}\n---\n`).join(''),
              'config.yaml': CONFIG,
            },
            [...['cases.yaml', '--state', snapshot, '--config', 'config.yaml']],
          );
        const { findings, summary, stderr } = await checkCases(cases);
        expect([stderr, summary.checked]).toEqual(['', cases.length]);
        const denials = Map.groupBy(
          findings.filter(({ severity }) => severity === 'deny'),
          ({ line }) => (line - 1) / 2,
        );
        const missed = new Map<(typeof cases)[number], string>();
        cases.forEach((testCase, index) => {
          const [rejection, denial] = [rejections[index], denials.get(index)?.[0]];
          // A built-in kind that has been decoded is validated by Go code.
          const isByGoCode = testCase.builtIn && rejection && rejection.status !== 400 && rejection.status !== 404;
          let outcome = rejection ? 'both reject' : 'both accept';
          if (denial && !rejection)
            mismatches.push(`denied: ${denial.field}: ${denial.message}: ${JSON.stringify(testCase.object)}`);
          if (rejection && !denial) outcome = isByGoCode ? 'rejected by Go code' : 'skipped';
          if (outcome === 'skipped') missed.set(testCase, rejection!.message);
          const key = `${testCase.builtIn ? 'built-in' : 'CRD'}: ${outcome}`;
          outcomes[key] = (outcomes[key] ?? 0) + 1;
        });

        // The report only counts the objects on which the rule was skipped, so bisection finds each miss that is not
        // reported as a skip.
        const findUnreportedMisses = async (batch: typeof cases): Promise<void> => {
          if (batch.length === 0 || mismatches.length >= 10) return;
          const skips = (await checkCases(batch)).skipped.filter(({ rule }) => rule === 'fleetgate/schema');
          if (skips.reduce((sum, { count }) => sum + count, 0) === batch.length) return;
          if (batch.length === 1)
            mismatches.push(`missed: ${missed.get(batch[0]!)}: ${JSON.stringify(batch[0]!.object)}`);
          else
            for (const half of [batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1)])
              await findUnreportedMisses(half);
        };
        await findUnreportedMisses([...missed.keys()]);
      }
      if (process.env.FLEETGATE_SCHEMA_CASES) console.log(rounds.flat().length, 'CRDs', outcomes);
      expect(mismatches).toEqual([]);
      for (const outcome of ['CRD: both accept', 'CRD: both reject', 'built-in: both accept', 'built-in: both reject'])
        expect(outcomes[outcome]).toBeGreaterThan(CASE_COUNT / 200);
    },
  );
});
