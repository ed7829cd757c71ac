import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { JsonObject } from '../../src/core/json.ts';
import { sendHttpsRequest, type HttpResponse } from './https.ts';
import { findFreePort, Program, createTempDirectory, type ProcessResult, type RunOptions } from './processes.ts';

export const FLEETGATE = fileURLToPath(new URL('../../dist/fleetgate.js', import.meta.url));

/** Spawns the built CLI with `args`. In-cluster configuration and the default kubeconfig are disabled. */
export function spawnFleetgate(args: readonly string[], options: RunOptions = {}): Program {
  const env = { KUBERNETES_SERVICE_HOST: undefined, KUBECONFIG: join(createTempDirectory(), 'none'), ...options.env };
  return new Program(process.execPath, [FLEETGATE, ...args], { ...options, env });
}

/** Runs the built CLI with `args` until it exits. Does not throw on a non-zero exit status. */
export function runFleetgate(args: readonly string[], options?: RunOptions): Promise<ProcessResult> {
  return spawnFleetgate(args, options).exited;
}

export interface ServeOptions extends RunOptions {
  /** Default: a free port. */
  readonly port?: number;
  /** Default: a temporary directory. `null` omits `--cert-dir`. */
  readonly certDir?: string | null;
  /** The endpoint to poll until it succeeds. Default: `/readyz`. */
  readonly waitFor?: '/readyz' | '/healthz';
}

export interface Fleetgate {
  readonly program: Program;
  readonly port: number;
  readonly url: string;
  readonly opsUrl: string;
  readonly certDir: string;
  /** Returns the parsed JSON log lines written so far. */
  getLogs(): JsonObject[];
  fetchMetrics(): Promise<string>;
  /** Posts `body` to `path`: a string or Buffer unchanged, any other value as JSON. */
  post(path: string, body: unknown, options?: RequestOptions): Promise<HttpResponse>;
  /** Sends SIGTERM and waits for the process to exit. */
  stop(): Promise<ProcessResult>;
  kill(): Promise<ProcessResult>;
}

/** Starts `fleetgate serve` on free loopback ports. */
export async function startFleetgate(flags: readonly string[] = [], options: ServeOptions = {}): Promise<Fleetgate> {
  const { port = await findFreePort(), waitFor = '/readyz' } = options;
  const certDir = options.certDir ?? createTempDirectory();
  const opsPort = await findFreePort();
  const url = `https://127.0.0.1:${port}`;
  const opsUrl = `http://127.0.0.1:${opsPort}`;
  const certFlags = options.certDir === null ? [] : ['--cert-dir', certDir];
  const program = spawnFleetgate(['serve', `--port=${port}`, `--ops-port=${opsPort}`, ...certFlags, ...flags], options);
  await program.waitUntil(`fleetgate's ${waitFor}`, async () => (await fetch(opsUrl + waitFor)).ok);
  const caFile = join(certDir, 'ca.crt');
  return {
    program,
    port,
    url,
    opsUrl,
    certDir,
    getLogs: () =>
      program.stdout
        .split('\n')
        .slice(0, -1)
        .filter((line) => line.startsWith('{'))
        .map((line) => JSON.parse(line) as JsonObject),
    fetchMetrics: async () => (await fetch(`${opsUrl}/metrics`)).text(),
    post: (path, body, request) =>
      sendHttpsRequest(
        url + path,
        {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          ca: existsSync(caFile) ? readFileSync(caFile) : undefined,
          ...request,
        },
        typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
      ),
    stop: () => program.kill('SIGTERM'),
    kill: () => program.kill(),
  };
}
