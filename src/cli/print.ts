import { fstatSync, writeFileSync } from 'node:fs';
import { getSystemErrorDescription } from '../core/errors.ts';
import { escapeControlCharacters } from '../core/text.ts';
import { escapeInlineCiCommands } from '../report/ci-commands.ts';

const BATCH_LENGTH = 1 << 16;
const DISK_FULL_CODES = ['ENOSPC', 'EDQUOT', 'EFBIG'];

/** Prints `line` to stderr, separate from the command's output. */
export function printNote(line: string): void {
  console.error(`fleetgate: ${escapeInlineCiCommands(escapeControlCharacters(line))}`);
}

export function shouldUseColor(): boolean {
  return process.stdout.isTTY && process.stdout.hasColors();
}

/** Writes `lines` to stdout with backpressure, and stops at the first write error, such as a closed pipe. */
export async function printLines(lines: Iterable<string>): Promise<void> {
  let batch = '';
  for (const line of lines) {
    batch += `${line}\n`;
    if (batch.length < BATCH_LENGTH) continue;
    if (await writeStdout(batch)) return;
    batch = '';
  }
  await writeStdout(batch);
}

function writeStdout(text: string): Promise<Error | null | undefined> {
  return new Promise((resolve) => process.stdout.write(text, resolve));
}

/**
 * Reports a failed write to stdout, such as on a full disk, as one line on stderr, and exits with `exitCode`. The
 * command still runs to completion, so that a join is not left partially applied.
 */
export function handleStdoutErrors(exitCode: number): void {
  const { stdout, stderr } = process;
  let failure: Error | undefined;
  const recordError = (error: NodeJS.ErrnoException | null): void => {
    // EPIPE, as in `fleetgate rules | head`, is not a failure.
    if (error && error.code !== 'EPIPE') failure ??= error;
  };
  stdout.on('error', recordError);
  // An error on stderr cannot be reported anywhere.
  stderr.on('error', () => undefined);
  if (fstatSync(stdout.fd).isFile()) stdout._write = writeFullChunk;

  const reportFailure = (): void => {
    // After --help, the process exits before the error is emitted.
    recordError(stdout.errored);
    if (!failure) return;
    printNote(`cannot write to standard output: ${getSystemErrorDescription(failure)}`);
    process.exitCode = exitCode;
  };
  process.on('exit', reportFailure);
  // The logger of `serve` has its own stream. On a full disk it throws, and would retry indefinitely at exit.
  process.on('uncaughtExceptionMonitor', (error: NodeJS.ErrnoException) => {
    if (error.syscall !== 'write' || !DISK_FULL_CODES.includes(error.code ?? '')) return;
    recordError(error);
    process.removeAllListeners('exit').on('exit', reportFailure).exit();
  });
}

/**
 * Writes all of `chunk` to stdout, or passes an error to `done`. Node's stdout reports a partial write as a success.
 */
function writeFullChunk(chunk: Buffer, _: BufferEncoding, done: (error?: Error) => void): void {
  try {
    writeFileSync(process.stdout.fd, chunk);
  } catch (error) {
    done(error as Error);
    return;
  }
  done();
}
