import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { valueAt } from '../src/core/json.ts';
import type { ControlPlane } from '../test/support/control-plane.ts';
import { createMinimalCrd } from '../test/support/crds.ts';
import { readDeploymentNodeOptions } from '../test/support/expensive-objects.ts';
import { FLEETGATE, startFleetgate } from '../test/support/fleetgate.ts';
import { sendHttpsRequest } from '../test/support/https.ts';
import { findFreePort, runProgram, createTempDirectory, type Program } from '../test/support/processes.ts';
import { getToolPath } from '../test/support/tools.ts';
import { SERVER_CORE, spawnWithOutputFile, type LoadTarget } from './measure.ts';

const PEPR = 'pepr@1.1.4';
const NODE_OPTIONS = readDeploymentNodeOptions();

type UrlBuilder = (phase?: string) => string;

export interface Server {
  readonly name: string;
  readonly program: Program;
  readonly getUrl: UrlBuilder;
  /** The time from process start to the first response. */
  readonly startMs: number;
}

/** All servers use one certificate, which fleetgate generates. */
const certificateIssuer = await startFleetgate();
await certificateIssuer.kill();
export const { certDir } = certificateIssuer;
const [cert, key] = [join(certDir, 'tls.crt'), join(certDir, 'tls.key')];
export const ca = readFileSync(join(certDir, 'ca.crt'));

export async function postReview(url: string, body: string): Promise<unknown> {
  const { status, text } = await sendHttpsRequest(
    url,
    { method: 'POST', ca, headers: { 'content-type': 'application/json' } },
    body,
  );
  return status === 200 ? valueAt(JSON.parse(text), 'response') : undefined;
}

const PROBE_REVIEW = readFileSync('examples/review.json', 'utf8');

async function startServer(
  name: string,
  command: string[],
  getUrl: UrlBuilder,
  env?: NodeJS.ProcessEnv,
  readyzUrl?: string,
): Promise<Server> {
  const startTime = performance.now();
  const { program, output } = spawnWithOutputFile(['taskset', '--cpu-list', SERVER_CORE, ...command], { env });
  const probeReadiness = async (): Promise<unknown> =>
    (readyzUrl === undefined || (await fetch(readyzUrl)).ok) && postReview(getUrl(), PROBE_REVIEW);
  while (!(await probeReadiness().catch(() => false))) {
    if (program.child.exitCode !== null || performance.now() - startTime > 60_000)
      throw new Error(`${name} did not start: ${readFileSync(output, 'utf8').slice(-2000)}`);
    await sleep(2);
  }
  return { name, program, getUrl, startMs: performance.now() - startTime };
}

const createUrlBuilder =
  (port: number, getPath = (phase: string): string => phase): UrlBuilder =>
  (phase = 'validate') =>
    `https://127.0.0.1:${port}/${getPath(phase)}?timeout=10s`;

/** Starts fleetgate with `flags` and the Deployment's `NODE_OPTIONS`. */
export async function startFleetgateServer(flags: readonly string[] = []): Promise<Server> {
  const [port, opsPort] = [await findFreePort(), await findFreePort()];
  const command = [
    process.execPath,
    FLEETGATE,
    'serve',
    `--port=${port}`,
    `--ops-port=${opsPort}`,
    `--cert-dir=${certDir}`,
    ...flags,
  ];
  return startServer(
    'fleetgate',
    command,
    createUrlBuilder(port),
    { NODE_OPTIONS },
    `http://127.0.0.1:${opsPort}/readyz`,
  );
}

export async function startBareServer(): Promise<Server> {
  const port = await findFreePort();
  return startServer(
    'Bare Fastify',
    [process.execPath, 'bench/peers/bare.mjs', String(port), certDir],
    createUrlBuilder(port),
  );
}

/** Returns a peer's display name. Both peers log every review unless `quiet` is set. */
function formatPeerName(name: string, quiet: boolean): string {
  return quiet ? `${name}, request logs off` : name;
}

export async function startOpaServer(quiet: boolean): Promise<Server> {
  const port = await findFreePort();
  const flags = [
    `--addr=127.0.0.1:${port}`,
    `--tls-cert-file=${cert}`,
    `--tls-private-key-file=${key}`,
    '--skip-version-check',
    ...(quiet ? ['--log-level=error'] : []),
  ];
  const version = /Version: (\S+)/.exec((await runProgram(getToolPath('opa'), ['version'])).stdout)?.[1] ?? '';
  const command = [
    getToolPath('opa'),
    'run',
    '--server',
    ...flags,
    'bench/peers/hooks.rego',
    'bench/peers/webhook.rego',
  ];
  return startServer(
    formatPeerName(`OPA ${version}`, quiet),
    command,
    createUrlBuilder(port, () => ''),
  );
}

/** Installs Pepr and returns a function that starts it. Pepr does not respond until it has a store in a cluster. */
export async function installPepr(plane: ControlPlane): Promise<(quiet: boolean) => Promise<Server>> {
  const directory = createTempDirectory();
  const installed = await runProgram('npm', ['install', '--ignore-scripts', '--prefix', directory, PEPR]);
  if (installed.status !== 0) throw new Error(installed.stderr);
  copyFileSync('bench/peers/pepr.cjs', join(directory, 'pepr.cjs'));
  await plane.installCrds([createMinimalCrd('pepr.dev/v1', 'PeprStore')]);
  await plane.kubectlOk(['create', 'namespace', 'pepr-system']);
  const env = { KUBECONFIG: plane.kubeconfig, SSL_CERT_PATH: cert, SSL_KEY_PATH: key, PEPR_API_PATH: 'bench' };
  return async (quiet) => {
    const port = await findFreePort();
    const command = [process.execPath, join(directory, 'pepr.cjs'), String(port)];
    const getUrl = createUrlBuilder(port, (phase) => `${phase}/bench`);
    return startServer(formatPeerName(PEPR.replace('pepr@', 'Pepr '), quiet), command, getUrl, {
      ...env,
      LOG_LEVEL: quiet ? 'warn' : undefined,
    });
  };
}

export type Outcome = 'allowed' | 'warned' | 'denied' | 'patched';

/** Returns a load target for `body`, after verifying that `server` responds with the `expected` outcome. */
export async function createVerifiedTarget(
  server: Server,
  body: string,
  expected: Outcome = 'allowed',
  phase?: string,
): Promise<LoadTarget> {
  const response = await postReview(server.getUrl(phase), body);
  const hasField = (...keys: (string | number)[]): boolean => Boolean(valueAt(response, ...keys));
  const outcome = !hasField('allowed')
    ? 'denied'
    : hasField('patch')
      ? 'patched'
      : hasField('warnings', 0)
        ? 'warned'
        : 'allowed';
  // The annotations name the rules that were skipped.
  if (response === undefined || outcome !== expected || (outcome !== 'denied' && hasField('auditAnnotations')))
    throw new Error(`${server.name} returned ${JSON.stringify(response)}; expected outcome: ${expected}`);
  return { url: server.getUrl(phase), body };
}
