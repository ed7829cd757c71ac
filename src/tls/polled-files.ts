import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { getErrorMessage, getSystemErrorDescription, UserError } from '../core/errors.ts';
import { jsonEqual } from '../core/json.ts';

/** Polling by path detects the symlink swap by which Kubernetes updates a volume; inotify does not. */
const POLL_INTERVAL_MS = 500;

export async function readFileIfExists(file: string): Promise<string | undefined> {
  try {
    return await readFile(file, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new UserError(`cannot read ${file}: ${getSystemErrorDescription(error)}`);
  }
}

export interface FileSource<Contents, Value> {
  /** Identifies the files in log messages. */
  readonly name: string;
  read(): Promise<Contents>;
  /** Throws if `contents` is invalid. */
  parse(contents: Contents): Value;
}

/** Polls the files of a `FileSource` and keeps the last value that parsed without an error. */
export class PolledFiles<Contents, Value> {
  value: Value;
  readonly #listeners: (() => void)[] = [];
  #lastError: string | undefined;
  #isStopped = false;
  readonly #source: FileSource<Contents, Value>;
  #contents: Contents;
  readonly #log: Logger;

  constructor(source: FileSource<Contents, Value>, contents: Contents, log: Logger) {
    this.#source = source;
    this.#contents = contents;
    this.#log = log;
    this.value = source.parse(contents);
    void this.#poll();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #poll(): Promise<void> {
    for (;;) {
      await sleep(POLL_INTERVAL_MS, undefined, { ref: false });
      if (this.#isStopped) return;
      try {
        this.#reloadIfChanged(await this.#source.read());
        this.#lastError = undefined;
      } catch (error) {
        const message = getErrorMessage(error);
        if (message !== this.#lastError) this.#log.warn(`keeping the last good ${this.#source.name}: ${message}`);
        this.#lastError = message;
      }
    }
  }

  #reloadIfChanged(contents: Contents): void {
    if (jsonEqual(contents, this.#contents)) return;
    this.value = this.#source.parse(contents);
    this.#contents = contents;
    for (const listener of this.#listeners) listener();
    this.#log.info(`reloaded the ${this.#source.name}`);
  }
}
