import { watchFile } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { loadAll } from 'js-yaml';
import type { Logger } from 'pino';
import { getErrorMessage } from '../core/errors.ts';
import { jsonEqual, valueAt } from '../core/json.ts';
import type { Pack } from '../core/pack.ts';
import type { Enforcement } from '../engine/enforcement.ts';
import { readText } from '../workspace/text.ts';
import { BUILT_IN_PACKS, loadSetup, type Setup } from './setup.ts';

/** Polling follows the symlink swap by which Kubernetes updates a ConfigMap; inotify does not. */
const POLL_MS = 500;
const EMPTY_FILE_REMEDIATION = 'if the defaults are meant, write {} in it';

/**
 * `rejected` and `emptied`: the last valid config stays in effect. `empty`: the file is empty, and the last valid
 * config was too. `restart-needed`: the file changes settings that are read only at startup.
 */
export const CONFIG_PROBLEMS = ['rejected', 'emptied', 'empty', 'restart-needed'] as const;
export type ConfigProblem = (typeof CONFIG_PROBLEMS)[number];

/** A server's config. Modes and exemptions are reloaded from the file; packs and rules are fixed at startup. */
export class LiveConfig {
  readonly packs: readonly Pack[];
  /** The members of `packs` that are not built in. */
  readonly customPacks: readonly Pack[];
  enforcement: Enforcement;
  readonly #listeners: (() => void)[] = [];
  /** The source text of each module at startup. Node.js cannot reimport a module. */
  readonly #modules = new Map<string, string | undefined>();
  #lastValidSetup: Setup;
  #fileProblem: ConfigProblem | undefined;
  #restartNeeded = false;
  readonly #initialSetup: Setup;
  readonly #log: Logger;

  private constructor(initialSetup: Setup, log: Logger) {
    this.#initialSetup = initialSetup;
    this.#log = log;
    this.packs = initialSetup.packs;
    this.customPacks = initialSetup.packs.filter((pack) => !BUILT_IN_PACKS.some(({ name }) => name === pack.name));
    this.enforcement = initialSetup.enforcement;
    this.#lastValidSetup = initialSetup;
  }

  /**
   * Loads and watches `file`. Throws if it is invalid, unless `fallback` is valid and becomes the last valid config.
   */
  static async open(file: string | undefined, log: Logger, fallback?: string): Promise<LiveConfig> {
    if (file === undefined) return new LiveConfig(await loadSetup(file), log);
    const fileSetup = loadSetup(file);
    const isUsable = (await fileSetup.then(Boolean, () => false)) && !isEmptyFile(file);
    const config = new LiveConfig(await (isUsable || fallback === undefined ? fileSetup : loadSetup(fallback)), log);
    if (!isUsable) await config.#reload(file);
    config.#watchFiles(file);
    return config;
  }

  get problems(): ConfigProblem[] {
    return CONFIG_PROBLEMS.filter((problem) =>
      problem === 'restart-needed' ? this.#restartNeeded : problem === this.#fileProblem,
    );
  }

  /** Registers `listener`, which is called after `enforcement` has been replaced. */
  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  #watchFiles(file: string): void {
    for (const module of this.#initialSetup.config.modules ?? []) {
      const path = resolve(dirname(file), module);
      this.#modules.set(path, tryReadText(path));
    }
    // Reloads are serialized, so that a slow reload cannot overwrite a later one.
    let reloads = Promise.resolve();
    const scheduleReload = (): void => {
      reloads = reloads.then(() => this.#reload(file));
    };
    for (const path of [file, ...this.#modules.keys()])
      watchFile(path, { interval: POLL_MS, persistent: false }, scheduleReload);
  }

  async #reload(file: string): Promise<void> {
    try {
      // Checked before and after loading, since the file may be partially written: an editor truncates it first.
      const wasEmpty = isEmptyFile(file);
      const setup = await loadSetup(file);
      if (hasNoSettings(setup) && (wasEmpty || isEmptyFile(file))) this.#handleEmptyFile(file);
      else this.#applySetup(file, setup);
    } catch (error) {
      this.#fileProblem = 'rejected';
      this.#log.error({ file }, `keeping the last good config: ${getErrorMessage(error)}`);
    }
  }

  /**
   * Keeps the last valid config: an empty `file` usually results from a failed template or copy, and would drop every
   * mode and exemption.
   */
  #handleEmptyFile(file: string): void {
    this.#fileProblem = hasNoSettings(this.#lastValidSetup) ? 'empty' : 'emptied';
    if (this.#fileProblem === 'empty') this.#log.warn({ file }, `the config file is empty; ${EMPTY_FILE_REMEDIATION}`);
    else this.#log.error({ file }, `keeping the last good config: the file is empty; ${EMPTY_FILE_REMEDIATION}`);
  }

  #applySetup(file: string, setup: Setup): void {
    // A removed rule stays loaded until the restart. It is turned off, so that it does not start to deny requests when
    // its `warn` mode or exemptions are removed with it.
    const removed = findRemovedRuleIds(this.#initialSetup, setup).map((id) => [id, 'off'] as const);
    this.enforcement = { ...setup.enforcement, modes: { ...setup.enforcement.modes, ...Object.fromEntries(removed) } };
    this.#lastValidSetup = setup;
    this.#fileProblem = undefined;
    this.#restartNeeded =
      !jsonEqual(getStartupSettings(setup), getStartupSettings(this.#initialSetup)) ||
      [...this.#modules].some(([path, text]) => tryReadText(path) !== text);
    for (const listener of this.#listeners) listener();
    this.#log.info({ file, exemptions: setup.config.exemptions?.length ?? 0 }, 'reloaded modes and exemptions');
    if (this.#restartNeeded)
      this.#log.warn({ file }, 'changes to packs, customRules and modules take effect at the next start');
  }
}

function hasNoSettings({ config }: Setup): boolean {
  return Object.keys(config).length === 0;
}

function getStartupSettings({ config: { packs = {}, customRules = [], modules = [] } }: Setup): object {
  const settings = Object.entries(packs).flatMap(([pack, keys]) =>
    Object.entries(keys).flatMap(([key, value]) => (key === 'mode' ? [] : [[`${pack}.${key}`, value] as const])),
  );
  return { settings: Object.fromEntries(settings), customRules, modules };
}

/**
 * Returns the ids of the rules in `running` that `next` no longer defines. A disabled pack's rules still accept modes.
 */
function findRemovedRuleIds(running: Setup, next: Setup): string[] {
  const defined = new Set(next.packs.flatMap(({ rules }) => rules.map(({ id }) => id)));
  return running.packs
    .filter(({ name }) => valueAt(next.config.packs, name, 'enabled') !== false)
    .flatMap(({ rules }) => rules.map(({ id }) => id).filter((id) => !defined.has(id)));
}

/** Returns whether `file` contains only comments. Read and parse errors are left for `loadSetup` to report. */
function isEmptyFile(file: string): boolean {
  try {
    return loadAll(readText(file)).every((document) => document === null);
  } catch {
    return false;
  }
}

function tryReadText(file: string): string | undefined {
  try {
    return readText(file);
  } catch {
    return undefined;
  }
}
