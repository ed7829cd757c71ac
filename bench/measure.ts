import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Program, runProgram, createTempDirectory, type RunOptions } from '../test/support/processes.ts';

export const SERVER_CORE = '0';
export const OTHER_CORE = '1';
const ROUNDS = 5;
const ROUND_SECONDS = 2;
/** V8 compiles on the server's only core, and recompiles after the first connections close. */
const WARM_UP_ROUNDS = 5;

export interface LoadResult {
  readonly rate: number;
  /** Milliseconds. */
  readonly p99: number;
}

export interface LoadTarget {
  readonly url: string;
  readonly body: string;
}

/** Restricts this process and its future children to `cores`. */
export function setCpuAffinity(cores: string): void {
  execFileSync('taskset', ['--all-tasks', '--cpu-list', '--pid', cores, String(process.pid)]);
}

export function getQuantile(values: readonly number[], fraction = 0.5): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * fraction)] ?? NaN;
}

async function runWrk({ url, body }: LoadTarget, seconds: number, connections: number): Promise<LoadResult> {
  const file = join(createTempDirectory(), 'body.json');
  writeFileSync(file, body);
  const { status, stdout, stderr } = await runProgram('wrk', [
    '-t1',
    `-c${connections}`,
    `-d${seconds}s`,
    '-s',
    'bench/load.lua',
    url,
    '--',
    file,
  ]);
  if (status !== 0) throw new Error(`the benchmark needs wrk on PATH: ${stderr}`);
  const { failures, ...load } = JSON.parse(stdout.trim().split('\n').at(-1) ?? '') as LoadResult & { failures: number };
  if (failures > 0) throw new Error(`${failures} requests to ${url} failed`);
  return load;
}

const warmedUrls = new Set<string>();

/**
 * Returns the median rate and p99 of each target. Rounds are interleaved, so that machine noise affects all targets
 * equally.
 */
export async function compareLoad<const T extends readonly LoadTarget[]>(
  targets: T,
  connections = 16,
): Promise<{ [K in keyof T]: LoadResult }> {
  const runs = targets.map((target) => ({ target, loads: [] as LoadResult[] }));
  for (const target of targets) {
    const rounds = warmedUrls.has(target.url) ? 1 : WARM_UP_ROUNDS;
    for (let round = 0; round < rounds; round++) await runWrk(target, ROUND_SECONDS, connections);
    warmedUrls.add(target.url);
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { target, loads } of runs) loads.push(await runWrk(target, ROUND_SECONDS, connections));
  }
  return runs.map(({ loads }) => ({
    rate: getQuantile(loads.map(({ rate }) => rate)),
    p99: getQuantile(loads.map(({ p99 }) => p99)),
  })) as { [K in keyof T]: LoadResult };
}

/** Returns the peak resident set size of a running process, in MiB. */
export function getPeakMemoryMib({ child }: Program): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid ?? ''}/status`, 'utf8'))?.[1] ?? 0) / 1024;
}

/** Returns the user and system CPU time of a running process. Linux reports it in ticks of 10 ms. */
export function getCpuSeconds({ child }: Program): number {
  const fields = readFileSync(`/proc/${child.pid ?? ''}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** Spawns `command` with its output redirected to a file, as in a pod, rather than piped through this process. */
export function spawnWithOutputFile(
  command: readonly string[],
  options?: RunOptions,
): { program: Program; output: string } {
  const output = join(createTempDirectory(), 'output');
  return { program: new Program('sh', ['-c', 'exec "$@" > "$0" 2>&1', output, ...command], options), output };
}

export interface Timing {
  readonly seconds: number;
  readonly memory: number;
}

/**
 * Returns the median duration and peak memory of `runCount` runs of `command`. Each must exit with `expectedStatus` and
 * print `expectedOutput`.
 */
export async function timeCommand(
  command: readonly string[],
  expectedStatus: number,
  expectedOutput: RegExp,
  runCount = 3,
): Promise<Timing> {
  const seconds = [];
  let memory = 0;
  for (let index = 0; index < runCount; index++) {
    const startTime = performance.now();
    const { program, output } = spawnWithOutputFile(command);
    const sampler = setInterval(() => (memory = Math.max(memory, getPeakMemoryMib(program))), 20);
    program.child.on('exit', () => clearInterval(sampler));
    const result = await program.exited;
    seconds.push((performance.now() - startTime) / 1000);
    const tail = readFileSync(output).subarray(-2000).toString();
    if (result.status !== expectedStatus || !expectedOutput.test(tail))
      throw new Error(`${command.join(' ')} exited with status ${String(result.status)}:\n${tail}`);
  }
  return { seconds: getQuantile(seconds), memory };
}
