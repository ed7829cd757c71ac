import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { createExampleFederatedObject, createExampleSchedule } from '../../../src/packs/kubefed/examples.ts';
import { createExamplePlacement, createExampleManifestWork } from '../../../src/packs/ocm/examples.ts';
import { readDeploymentNodeOptions } from '../../support/expensive-objects.ts';
import { startFleetgate, type Fleetgate } from '../../support/fleetgate.ts';
import { waitUntil } from '../../support/processes.ts';
import { createAdmissionReview, createNamedHooks, createMachineWithHooks } from '../../support/reviews.ts';

const MIB = 1024 * 1024;
const ORDINARY_REVIEW = createAdmissionReview(createMachineWithHooks(createNamedHooks('drain1')));

let server: Fleetgate;
let isSending = true;
let backgroundReviews: Promise<void>;
const backgroundResults: unknown[] = [];

const validateReview = async (review: unknown) => JSON.parse((await server.post('/validate', review)).text).response;
const createMachineWithManyHooks = (createHook: (index: number) => unknown, length = 100_000) =>
  createMachineWithHooks(Array.from({ length }, (_, index) => createHook(index)));

/** Opens a request that declares `length` bytes of body and never completes it. */
async function openStalledRequest(length: number) {
  const socket = connect({ host: '127.0.0.1', port: server.port, ca: readFileSync(`${server.certDir}/ca.crt`) });
  await once(socket, 'secureConnect');
  socket.write(
    `POST /validate HTTP/1.1\r\nhost: a\r\ncontent-type: application/json\r\ncontent-length: ${length}\r\n\r\n{`,
  );
  return socket;
}

// All tests run under the Deployment's heap limit, concurrently with a stream of ordinary reviews.
beforeAll(async () => {
  const NODE_OPTIONS = readDeploymentNodeOptions();
  server = await startFleetgate(['--state', 'examples/state.yaml'], { env: { NODE_OPTIONS } });
  backgroundReviews = (async () => {
    while (isSending)
      backgroundResults.push(await validateReview(ORDINARY_REVIEW).then(({ allowed }) => allowed, String));
  })();
});
afterEach(async () => {
  const previousCount = backgroundResults.length;
  await waitUntil('another ordinary review', () => backgroundResults.length > previousCount);
  expect(new Set(backgroundResults)).toEqual(new Set([true]));
});
afterAll(async () => {
  isSending = false;
  await backgroundReviews;
  await server.kill();
});

test('rejects a body that exceeds the size limit before it is sent', async () => {
  expect(await text(await openStalledRequest(25 * MIB))).toMatch(/^HTTP\/1.1 413[^]*exceeds the limit of 24 MiB/);
});

test('validates the largest body that an API server can send', async () => {
  const body = JSON.stringify(ORDINARY_REVIEW).replace(
    '"value":{',
    `"value":{"text":"${'\\u003c'.repeat(3_100_000)}",`,
  );
  expect((await validateReview(body)).allowed).toBe(true);
});

test.each([
  ['values', `[${'{},'.repeat(7_000_000)}0]`],
  ['brackets', '['.repeat(20_000_000)],
])('rejects millions of %s without parsing the body', async (_name, body) => {
  expect(await server.post('/validate', body)).toEqual({
    status: 413,
    text: expect.stringContaining('1,000,000 JSON values'),
  });
});

test('does not count commas in strings as values, regardless of adjacent escapes', async () => {
  const text = JSON.stringify(['\\', `"${','.repeat(2_000_000)}`]);
  const body = JSON.stringify(ORDINARY_REVIEW).replace('"value":{', () => `"value":{"text":${text},`);
  expect((await validateReview(body)).allowed).toBe(true);
});

test('denies deep nesting, unless the stored object is unchanged', async () => {
  const addDeepNesting = (review: unknown) =>
    JSON.stringify(review).replaceAll('"value":{', `"value":{"deep":${'['.repeat(200_000)}${']'.repeat(200_000)},`);
  const machine = createMachineWithHooks([]);
  expect((await validateReview(addDeepNesting(createAdmissionReview(machine)))).status.message).toContain(
    'limit of 256 levels',
  );
  expect((await validateReview(addDeepNesting(createAdmissionReview(machine, machine)))).allowed).toBe(true);
  expect(
    JSON.parse((await server.post('/mutate', addDeepNesting(createAdmissionReview(machine)))).text).response.allowed,
  ).toBe(true);
});

test('allows 100,000 valid hooks', async () => {
  expect(
    (
      await validateReview(
        createAdmissionReview(createMachineWithManyHooks((index) => ({ name: `hook${index}`, owner: 'tester' }))),
      )
    ).allowed,
  ).toBe(true);
});

test.each([
  ['with the same name', () => ({ name: 'same', owner: 'tester' })],
  ['that are empty', () => ({})],
  ['that are numbers', () => 0],
])('denies 100,000 hooks %s as too many violations, and allows them once stored', async (_name, createHook) => {
  const machine = createMachineWithManyHooks(createHook);
  const { causes } = (await validateReview(createAdmissionReview(machine))).status.details;
  expect(causes.length).toBeLessThanOrEqual(100);
  expect(causes[0].message).toMatch(/^Too many: violations past the limit of 1[05],000/);
  expect((await validateReview(createAdmissionReview(machine, machine))).allowed).toBe(true);
});

const LONG_STRING = 'a'.repeat(100_000);
const repeatItem = (length: number, item: unknown) => Array.from({ length }, () => item);
const createPlacementWithSelector = (key: string, values: unknown[]) =>
  createExamplePlacement({
    predicates: [
      { requiredClusterSelector: { labelSelector: { matchExpressions: [{ key, operator: 'In', values }] } } },
    ],
  });

test.each([
  [
    'many violations under a long name',
    createExampleFederatedObject('Deployment', {
      overrides: [{ clusterName: LONG_STRING, clusterOverrides: repeatItem(6000, { path: '/a' }) }],
    }),
  ],
  ['many violations beside a long key', createPlacementWithSelector(LONG_STRING, repeatItem(6000, '!'))],
  ['200,000 invalid values', createPlacementWithSelector('env', repeatItem(200_000, '!'))],
  [
    'many unknown fields under a long key',
    createExampleSchedule({
      clusters: {
        [LONG_STRING]: Object.fromEntries(repeatItem(50_000, 1).map((value, index) => [`k${index}`, value])),
      },
    }),
  ],
  ['many invalid manifests', createExampleManifestWork(repeatItem(100, createMachineWithHooks(repeatItem(3000, 0))))],
])('denies %s within the heap limit, and allows a label update once stored', async (_name, object: any) => {
  expect((await validateReview(createAdmissionReview(object))).allowed).toBe(false);
  const labeled = { ...object, metadata: { ...object.metadata, labels: { team: 'a' } } };
  expect((await validateReview(createAdmissionReview(labeled, object))).allowed).toBe(true);
});

test('an object with too many values for the budget is admitted, with a warning, a metric and a log line', async () => {
  const { allowed, warnings } = await validateReview(
    createAdmissionReview(createExamplePlacement({ predicates: repeatItem(400_000, {}) })),
  );
  expect([allowed, warnings]).toEqual([true, [expect.stringMatching(/^skipped fleetgate\/limits: .*budget/)]]);
  expect(await server.fetchMetrics()).toMatch(
    /^fleetgate_rules_skipped_total\{rule="fleetgate\/limits",cause="budget"\} [1-9]/m,
  );
  await waitUntil('the log line', () =>
    server.getLogs().some(({ msg, kind }) => msg === 'budget exceeded' && kind === 'Placement'),
  );
});

test('a reply has at most 100 causes, and the last one counts the rest', async () => {
  const machine = createMachineWithHooks(Array.from({ length: 200 }, () => ({ name: 'same', owner: 'tester' })));
  const { causes } = (await validateReview(createAdmissionReview(machine))).status.details;
  expect(causes).toHaveLength(100);
  expect(causes.at(-1).message).toContain('100 more violations over the limit of 100 in one reply');
});

test('slow clients block only other large requests, and only until they time out', async () => {
  const stalledSockets = await Promise.all([
    openStalledRequest(16 * MIB),
    openStalledRequest(16 * MIB),
    ...Array.from({ length: 50 }, () => openStalledRequest(1000)),
  ]);
  const largeReview = createAdmissionReview(
    createMachineWithManyHooks((index) => ({ name: `hook${index}`, owner: 'tester' }), 5000),
  );
  const reply = await waitUntil('a 429', () =>
    server.post('/validate', largeReview).then((response) => response.status === 429 && response),
  );
  expect(reply).toMatchObject({ text: expect.stringContaining('32 MiB in flight') });
  for (const rawResponse of await Promise.all(stalledSockets.map((socket) => text(socket))))
    expect(rawResponse).toMatch(/^HTTP\/1.1 408[^]*limit of 10 seconds/);
  expect((await validateReview(largeReview)).allowed).toBe(true);
});
