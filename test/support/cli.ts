import { Console } from 'node:console';
import { Readable, Writable } from 'node:stream';
import { runCommandLine } from '../../src/cli/program.ts';
import type { ProcessResult, RunOptions } from './processes.ts';

let previousRun: Promise<unknown> = Promise.resolve();

/**
 * Runs the command line `args` from src/ in this process. Concurrent calls are serialized, because a run replaces the
 * working directory and the standard streams. Use `runFleetgate` to test the bundle or the process itself, and for
 * commands that install signal handlers or set V8 flags (`serve`, `audit`, `snapshot`, `join`, `unjoin`).
 */
export function runCli(args: readonly string[], options: Omit<RunOptions, 'env'> = {}): Promise<ProcessResult> {
  const run = previousRun.then(() => runWithRedirection(args, options));
  previousRun = Promise.allSettled([run]);
  return run;
}

async function runWithRedirection(args: readonly string[], { cwd = '.', input }: RunOptions): Promise<ProcessResult> {
  const [stdout, stderr] = [new TextCollector(), new TextCollector()];
  using cleanup = new DisposableStack();
  cleanup.adopt(process.cwd(), (directory) => process.chdir(directory));
  cleanup.defer(() => (process.exitCode = undefined));
  cleanup.use(replaceProperty(process, 'stdin', Readable.from([Buffer.from(input ?? '')])));
  cleanup.use(replaceProperty(process, 'stdout', stdout));
  cleanup.use(replaceProperty(process, 'stderr', stderr));
  cleanup.use(replaceProperty(globalThis, 'console', new Console(stdout, stderr)));
  process.chdir(cwd);
  await runCommandLine(args);
  return { status: Number(process.exitCode ?? 0), stdout: stdout.text, stderr: stderr.text };
}

function replaceProperty(target: object, name: string, value: unknown): Disposable {
  const original = Object.getOwnPropertyDescriptor(target, name) ?? {};
  Object.defineProperty(target, name, { value, configurable: true });
  return { [Symbol.dispose]: () => Object.defineProperty(target, name, original) };
}

class TextCollector extends Writable {
  text = '';

  override _write(chunk: Buffer, _: BufferEncoding, done: () => void): void {
    this.text += chunk.toString();
    done();
  }
}
