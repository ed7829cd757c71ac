import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface RunOptions {
  readonly input?: string | Buffer;
  /** Added to this process's environment; `undefined` removes a variable. */
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

export interface ProcessResult {
  /** The exit status, or `null` if a signal terminated the process. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const children = new Set<ChildProcessWithoutNullStreams>();
const tempDirectories = new Set<string>();

function releaseResources(): void {
  for (const child of children) child.kill('SIGKILL');
  for (const directory of tempDirectories) removeDirectory(directory);
}

process.on('exit', releaseResources);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  process.on(signal, function handleSignal() {
    releaseResources();
    process.off(signal, handleSignal);
    process.kill(process.pid, signal);
  });
}

/** Creates a temporary directory that is removed when this process exits. */
export function createTempDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'fleetgate-'));
  tempDirectories.add(directory);
  return directory;
}

export function removeDirectory(directory: string): void {
  rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  tempDirectories.delete(directory);
}

/** A child process that is killed when this process exits. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exited: Promise<ProcessResult>;
  stdout = '';
  stderr = '';

  constructor(command: string, args: readonly string[], { input, env, cwd }: RunOptions = {}) {
    const child = (this.child = spawn(command, args, { env: { ...process.env, ...env }, cwd }));
    children.add(child);
    child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    child.on('error', (error) => (this.stderr += error.message));
    // Ignores EPIPE: the child may exit without reading its input.
    child.stdin.on('error', () => undefined).end(input);
    this.exited = new Promise((resolve) => {
      child.on('close', (status) => {
        children.delete(child);
        resolve({ status, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<ProcessResult> {
    this.child.kill(signal);
    return this.exited;
  }

  /**
   * Polls `predicate` until it is truthy. Throws, with the child's last output, on timeout or as soon as the child
   * exits.
   */
  async waitUntil(description: string, predicate: () => unknown): Promise<void> {
    try {
      await waitUntil(description, () => !children.has(this.child) || predicate());
      if (!children.has(this.child))
        throw new Error(`${basename(this.child.spawnfile)} exited while waiting for ${description}`);
    } catch (error) {
      await this.kill();
      throw new Error(`${String(error)}\n${(this.stdout + this.stderr).slice(-4000)}`, { cause: error });
    }
  }
}

/** Runs `command` until it exits. Does not throw on a non-zero exit status. */
export function runProgram(command: string, args: readonly string[], options?: RunOptions): Promise<ProcessResult> {
  return new Program(command, args, options).exited;
}

/**
 * Polls `predicate` until it returns a truthy value, and returns that. Retries on exceptions; throws after `timeoutMs`.
 */
export async function waitUntil<T>(
  description: string,
  predicate: () => T,
  timeoutMs = 90_000,
): Promise<NonNullable<Awaited<T>>> {
  const deadline = Date.now() + timeoutMs;
  let lastError = '';
  while (Date.now() < deadline) {
    try {
      const value = await predicate();
      if (value) return value;
    } catch (error) {
      lastError = `: ${String(error)}`;
    }
    await sleep(50);
  }
  throw new Error(`timed out after ${timeoutMs} ms waiting for ${description}${lastError}`);
}

const allocatedPorts = new Set<number>();

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  // An earlier caller may not have bound its port yet.
  if (allocatedPorts.has(port)) return findFreePort();
  allocatedPorts.add(port);
  return port;
}
