import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { runFleetgate, startFleetgate, type Fleetgate } from '../../support/fleetgate.ts';
import { createTempDirectory, waitUntil } from '../../support/processes.ts';
import { createAdmissionReview, createNamedHooks, createMachineWithHooks } from '../../support/reviews.ts';

const VALID_REVIEW = createAdmissionReview(createMachineWithHooks(createNamedHooks('drain1')));
const INVALID_REVIEW = createAdmissionReview(createMachineWithHooks(createNamedHooks('drain1', 'drain1')));
const STATE_FLAGS = ['--state', 'examples/state.yaml'];

const validateReview = async (server: Fleetgate, review: unknown) =>
  JSON.parse((await server.post('/validate?timeout=10s', review)).text).response;
const createReviewWithFields = (fields: object) => ({
  ...VALID_REVIEW,
  request: { ...(VALID_REVIEW.request as object), ...fields },
});
function writeTempFile(name: string, content: string) {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, content);
  return path;
}

describe('a running server', () => {
  let server: Fleetgate;
  beforeAll(async () => {
    server = await startFleetgate(STATE_FLAGS);
  });
  afterAll(() => server.kill());

  test('allows a valid object without warnings or log lines', async () => {
    const previousLogCount = server.getLogs().length;
    expect(JSON.parse((await server.post('/validate', VALID_REVIEW)).text)).toEqual({
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
      response: { uid: 'test', allowed: true },
    });
    await validateReview(server, INVALID_REVIEW);
    await waitUntil('the log line', () => server.getLogs().some(({ msg }) => msg === 'refused'));
    expect(server.getLogs().slice(previousLogCount)).toMatchObject([
      {
        msg: 'refused',
        user: 'alice',
        name: 'worker',
        rules: ['machine-api/unique-hook-names'],
        fields: ['spec.lifecycleHooks.preDrain[1].name'],
      },
    ]);
  });

  test('denies with the Invalid status that makes kubectl edit reopen the editor', async () => {
    const { allowed, status } = await validateReview(server, INVALID_REVIEW);
    const [cause] = status.details.causes;
    expect(allowed).toBe(false);
    expect(cause).toMatchObject({ reason: 'FieldValueDuplicate', field: 'spec.lifecycleHooks.preDrain[1].name' });
    expect(cause.message).toMatch(
      /^Duplicate value: "drain1": hook names must be unique .* \[machine-api\/unique-hook-names\]$/,
    );
    expect(status).toMatchObject({ code: 422, reason: 'Invalid', details: { kind: 'Machine', name: 'worker' } });
    expect(status.message).toBe(`Machine.machine.openshift.io "worker" is invalid: ${cause.field}: ${cause.message}`);
  });

  test.each(['status', 'scale'])('allows the %s subresource', async (subResource) => {
    expect(
      await validateReview(server, {
        ...INVALID_REVIEW,
        request: { ...(INVALID_REVIEW.request as object), subResource },
      }),
    ).toEqual({
      uid: 'test',
      allowed: true,
    });
  });

  test.each([
    ['malformed JSON', '{"secret": hunter2', 400, 'the body is not valid JSON'],
    ['no body', '', 400, 'not valid JSON'],
    ['a list', '[]', 400, 'must be an AdmissionReview'],
    ['an older version', { ...VALID_REVIEW, apiVersion: 'admission.k8s.io/v1beta1' }, 400, 'of admission.k8s.io/v1'],
    ['no request', { ...VALID_REVIEW, request: undefined }, 400, 'has no request'],
    ['no uid', createReviewWithFields({ uid: 7 }), 400, 'request.uid'],
    ['no kind', createReviewWithFields({ kind: 'Machine' }), 400, 'request.kind'],
    ['an unknown operation', createReviewWithFields({ operation: 'PATCH' }), 400, 'request.operation'],
    ['an object that is a string', createReviewWithFields({ object: 'text' }), 400, 'request.object must be an object'],
    ['an update without oldObject', createReviewWithFields({ operation: 'UPDATE' }), 400, 'request.oldObject'],
    ['groups that are not a list', createReviewWithFields({ userInfo: { groups: 'a' } }), 400, 'request.userInfo'],
  ])('rejects %s with a specific error, and keeps serving', async (_name, body, status, message) => {
    for (const path of ['/validate', '/mutate']) {
      const reply = await server.post(path, body);
      expect(reply).toEqual({ status, text: expect.stringContaining(message) });
    }
    expect((await validateReview(server, VALID_REVIEW)).allowed).toBe(true);
    expect(server.program.stdout).not.toContain('hunter2');
  });

  test('rejects an unsupported content type and an unknown path', async () => {
    const headers = { 'content-type': 'text/plain' };
    expect(await server.post('/validate', VALID_REVIEW, { headers })).toEqual({
      status: 415,
      text: expect.stringContaining('application/json'),
    });
    expect(await server.post('/check', VALID_REVIEW)).toEqual({
      status: 404,
      text: expect.stringContaining('/validate'),
    });
  });

  test('treats __proto__ as data', async () => {
    const body = JSON.stringify(VALID_REVIEW).replace(
      '"value":{',
      '"value":{"__proto__":{"a":1},"constructor":{"prototype":{}},',
    );
    expect((await validateReview(server, body)).allowed).toBe(true);
  });

  test('keeps warnings on one line and within the length limit of the API server', async () => {
    const stored = createMachineWithHooks(createNamedHooks(...Array<string>(200).fill('line\none\u0085')));
    const { allowed, warnings } = await validateReview(server, createAdmissionReview(stored, stored));
    expect(allowed).toBe(true);
    expect(warnings.join('')).not.toMatch(/\p{Cc}/u);
    expect(warnings.join('').length).toBeLessThan(4096);
    expect(warnings.at(-1)).toMatch(/^\d+ more warnings/);
  });

  test('counts reviews and findings, with bounded label values', async () => {
    await validateReview(server, createReviewWithFields({ kind: { group: 'made.up', kind: 'Invented' } }));
    await validateReview(
      server,
      createReviewWithFields({ kind: { group: 'types.kubefed.io', kind: 'FederatedInvented' } }),
    );
    const metrics = await server.fetchMetrics();
    expect(metrics).not.toContain('Invented');
    expect(metrics).toMatch(
      /^fleetgate_reviews_total\{phase="validate",kind="other",operation="CREATE",result="allowed"\} 1$/m,
    );
    expect(metrics).toMatch(
      /^fleetgate_reviews_total\{phase="validate",kind="Machine",operation="CREATE",result="refused"\} 2$/m,
    );
    expect(metrics).toMatch(/^fleetgate_findings_total\{rule="machine-api\/unique-hook-names",severity="deny"\} 2$/m);
    expect(metrics).toMatch(/^fleetgate_review_duration_seconds_count\{phase="validate"\} [1-9]/m);
    expect(Number(/^fleetgate_certificate_expiry_timestamp_seconds (.*)/m.exec(metrics)![1])).toBeGreaterThan(
      Date.now() / 1000,
    );
  });

  test('a second server on the same port exits with a one-line error', async () => {
    const result = await runFleetgate([
      'serve',
      '--port',
      String(server.port),
      '--cert-dir',
      server.certDir,
      ...STATE_FLAGS,
    ]);
    expect(result).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^fleetgate: .*the port is in use.*--port\n$/),
    });
  });
});

test.each([
  [() => ['--state', 'absent.yaml'], 'absent.yaml'],
  [() => ['--state', writeTempFile('state.yaml', 'a: [')], 'state.yaml'],
  [() => ['--kubeconfig', 'absent'], 'cannot read kubeconfig absent'],
  [() => ['--kubeconfig', writeTempFile('config', 'users: [{ token: hunter2')], 'cannot read kubeconfig'],
  [() => ['--kubeconfig', writeTempFile('config', 'kind: Config'), '--context', 'prod'], 'has no context "prod"'],
  [() => ['--config', writeTempFile('config.yaml', 'rule: {}')], 'did you mean "rules"'],
  [() => ['--register', 'https://127.0.0.1:1', ...STATE_FLAGS], '--register needs --kubeconfig'],
  [() => ['--port', 'https'], 'Expected an integer'],
])('reports a startup error in one line that names the cause (%#)', async (getFlags, cause) => {
  const { status, stderr } = await runFleetgate(['serve', '--cert-dir', createTempDirectory(), ...getFlags()]);
  expect(status).toBe(2);
  expect(stderr.trimEnd().split('\n')).toEqual([expect.stringContaining(cause)]);
  expect(stderr).not.toContain('hunter2');
});

test('with no state, a rule that needs it is reported as skipped', async () => {
  const server = await startFleetgate();
  const secret = {
    apiVersion: 'types.kubefed.io/v1beta1',
    kind: 'FederatedSecret',
    metadata: { name: 'a', namespace: 'b' },
    spec: {},
  };
  const { allowed, warnings, auditAnnotations } = await validateReview(server, createAdmissionReview(secret));
  await server.kill();
  expect(allowed).toBe(true);
  expect(warnings).toEqual([expect.stringMatching(/^skipped kubefed\/.*give --kubeconfig or --state$/)]);
  expect(auditAnnotations.skipped).toContain('kubefed/');
});

test('a rule that throws is named in the reply and the log', async () => {
  const source = `import { objectSubject } from 'fleetgate';
    const kinds = ['Machine', 'MachineSet'].map((kind) => ({ group: 'machine.openshift.io', versions: ['v1beta1'], kind, plural: kind.toLowerCase() + 's' }));
    const subject = objectSubject('machine', kinds, { type: 'object' });
    export default { name: 'own', rules: [{ id: 'own/bad', summary: 'Bad.', subject, check() { throw new Error('boom'); } }] };`;
  const server = await startFleetgate([
    ...STATE_FLAGS,
    '--config',
    writeTempFile('config.yaml', `modules: [${writeTempFile('own.mjs', source)}]`),
  ]);
  expect(await validateReview(server, VALID_REVIEW)).toMatchObject({
    allowed: true,
    warnings: ['skipped own/bad: the rule failed: boom'],
  });
  expect((await validateReview(server, INVALID_REVIEW)).allowed).toBe(false);
  await server.stop();
  expect(server.getLogs()).toContainEqual(expect.objectContaining({ level: 'error', rules: ['own/bad'] }));
});

describe('a config file that changes', () => {
  const formatModeConfig = (name: string) => `rules: { machine-api/unique-hook-names: ${name} }`;
  const WARNED = { allowed: true, warnings: [expect.stringContaining('Duplicate')] };
  let server: Fleetgate;
  let config: string;
  afterEach(() => server.kill());

  async function startWithConfig(text: string) {
    config = writeTempFile('config.yaml', text);
    server = await startFleetgate([...STATE_FLAGS, '--config', config]);
  }
  /**
   * Replaces `path` with `text`, waits for `expectedLogPrefix` in the log, and returns the response to an invalid
   * review.
   */
  async function replaceConfigFile(text: string, expectedLogPrefix: string, path = config) {
    const previousLogCount = server.getLogs().length;
    renameSync(writeTempFile('next', text), path);
    await waitUntil(expectedLogPrefix, () =>
      server
        .getLogs()
        .slice(previousLogCount)
        .some(({ msg }) => String(msg).startsWith(expectedLogPrefix)),
    );
    return validateReview(server, INVALID_REVIEW);
  }
  const getConfigProblems = async () =>
    [...(await server.fetchMetrics()).matchAll(/^fleetgate_config_problem\{problem="(.*)"\} 1$/gm)].map(
      ([, name]) => name,
    );

  test('changes modes and exemptions without a restart, and ignores an invalid file', async () => {
    await startWithConfig('{}');
    expect(await replaceConfigFile(formatModeConfig('warn'), 'reloaded')).toMatchObject(WARNED);
    expect(await replaceConfigFile(formatModeConfig('loud'), 'keeping the last good config')).toMatchObject(WARNED);
    expect(await getConfigProblems()).toEqual(['rejected']);
    expect(await replaceConfigFile(formatModeConfig('audit'), 'reloaded')).toEqual({
      uid: 'test',
      allowed: true,
      auditAnnotations: { audited: 'machine-api/unique-hook-names' },
    });
    expect(await getConfigProblems()).toEqual([]);
    expect(await replaceConfigFile('exemptions: [{ users: [alice] }]', 'reloaded')).toMatchObject({ allowed: true });
    expect(await replaceConfigFile('exemptions: [{ users: [bob] }]', 'reloaded')).toMatchObject({ allowed: false });
    expect(server.getLogs()).toContainEqual(expect.objectContaining({ msg: 'audited' }));
  });

  test('keeps its modes when it is emptied, and drops them for {}', async () => {
    await startWithConfig(formatModeConfig('warn'));
    for (const empty of ['', '# a comment\n---\n']) {
      expect(await replaceConfigFile(empty, 'keeping the last good config: the file is empty')).toMatchObject(WARNED);
      expect(await getConfigProblems()).toEqual(['emptied']);
    }
    expect(await replaceConfigFile('{}', 'reloaded')).toMatchObject({ allowed: false });
    expect(await getConfigProblems()).toEqual([]);
  });

  test('is still reported as empty after a restart', async () => {
    await startWithConfig('');
    expect(await getConfigProblems()).toEqual(['empty']);
    expect(server.getLogs()).toContainEqual(expect.objectContaining({ level: 'warn', file: config }));
  });

  test('reports restart-needed for a changed pack setting or module, until the change is reverted', async () => {
    const source = `export default { name: 'own', rules: [] };`;
    const module = writeTempFile('own.mjs', source);
    const [initialConfig, restartMessage] = [`modules: [${module}]`, 'changes to packs, customRules and modules'];
    await startWithConfig(initialConfig);
    expect(
      await replaceConfigFile(
        `${initialConfig}\npacks: { ocm: { enabled: false } }\n${formatModeConfig('warn')}`,
        restartMessage,
      ),
    ).toMatchObject(WARNED);
    expect(await getConfigProblems()).toEqual(['restart-needed']);
    await replaceConfigFile(initialConfig, 'reloaded');
    expect(await getConfigProblems()).toEqual([]);
    await replaceConfigFile(`${source} // changed`, restartMessage, module);
    expect(await getConfigProblems()).toEqual(['restart-needed']);
  });

  test('does not let a removed rule deny what its mode allowed', async () => {
    const rule = '{ id: own/never, message: no, subject: machine-spec, schema: { required: [absent] } }';
    await startWithConfig(`customRules: [${rule}]\nrules: { own/never: warn }`);
    expect(await validateReview(server, VALID_REVIEW)).toMatchObject({
      allowed: true,
      warnings: [expect.stringContaining('own/never')],
    });
    await replaceConfigFile('{}', 'changes to packs');
    expect(await validateReview(server, VALID_REVIEW)).toEqual({ uid: 'test', allowed: true });
  });
});

test('on SIGTERM it becomes unready, keeps serving, then exits', async () => {
  const server = await startFleetgate([...STATE_FLAGS, '--drain-seconds', '3']);
  expect(await server.fetchMetrics()).toContain('\nfleetgate_ready 1\n');
  const exited = server.stop();
  await waitUntil('unready', async () => (await fetch(`${server.opsUrl}/readyz`)).status === 503);
  expect(await server.fetchMetrics()).toContain('\nfleetgate_ready 0\n');
  expect((await validateReview(server, INVALID_REVIEW)).allowed).toBe(false);
  expect((await exited).status).toBe(0);
});
