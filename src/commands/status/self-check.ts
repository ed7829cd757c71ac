import type { Logger } from 'pino';
import { hasStatus } from '../../cluster/api-error.ts';
import type { KubeClient } from '../../cluster/client.ts';
import { Discovery } from '../../cluster/discovery.ts';
import { getErrorMessage } from '../../core/errors.ts';
import type { StatusCheck } from './check.ts';
import { compareEntries, summarizeRegistration } from './entries.ts';
import { checkEntryFilters } from './entry-filters.ts';
import { checkConfigurationsExist, isRegistered, readRegistration } from './registration.ts';
import { checkRuleResources, summarizeCustomRules, type LiveRules } from './rules.ts';

/**
 * Checks from within the server that writes can reach its rules. Logs each problem when it appears and when it is
 * resolved.
 */
export class SelfCheck {
  readonly #problems = { entries: [] as StatusCheck[], rules: [] as StatusCheck[] };
  readonly #errors = new Map<string, string>();
  readonly #client: KubeClient;
  readonly #name: string | undefined;
  readonly #log: Logger;

  /** @param name The name of the server's webhook configurations; undefined if it is not expected to have any. */
  constructor(client: KubeClient, name: string | undefined, log: Logger) {
    this.#client = client;
    this.#name = name;
    this.#log = log;
  }

  /** The number of problems that prevent writes from reaching a rule. */
  get failureCount(): number {
    return Object.values(this.#problems)
      .flat()
      .filter(({ result }) => result === 'failed').length;
  }

  async run(rules: LiveRules): Promise<void> {
    const client = this.#client;
    const name = this.#name;
    const customRules = summarizeCustomRules(rules);
    await this.#updateTopic('rules', async () =>
      customRules.length > 0 ? checkRuleResources(customRules, await Discovery.create(client)) : [],
    );
    if (name === undefined) return;
    await this.#updateTopic('entries', async () => {
      const registration = await readRegistration(client, name);
      const entries = isRegistered(registration) ? compareEntries(summarizeRegistration(registration), rules) : [];
      return [...checkConfigurationsExist(name, registration), ...checkEntryFilters(registration), ...entries];
    });
  }

  async #updateTopic(topic: 'entries' | 'rules', runChecks: () => Promise<StatusCheck[]>): Promise<void> {
    let current;
    try {
      current = (await runChecks()).filter(({ result }) => result !== 'ok');
      this.#errors.delete(topic);
    } catch (error) {
      this.#logCheckError(topic, error);
      return;
    }
    const previous = this.#problems[topic];
    for (const { message, remedy } of subtractChecks(current, previous)) this.#log.warn({ remedy }, message);
    for (const { message } of subtractChecks(previous, current)) this.#log.info(`resolved: ${message}`);
    this.#problems[topic] = current;
  }

  #logCheckError(topic: string, error: unknown): void {
    const isForbidden = hasStatus(error, 403);
    const reason = isForbidden
      ? 'this account may not read them; fleetgate status checks them'
      : getErrorMessage(error);
    if (this.#errors.get(topic) === reason) return;
    this.#errors.set(topic, reason);
    const subject = topic === 'entries' ? 'the webhook configurations' : 'the resources of the custom rules';
    this.#log[isForbidden ? 'info' : 'warn'](`cannot check ${subject}: ${reason}`);
  }
}

function subtractChecks(checks: readonly StatusCheck[], excluded: readonly StatusCheck[]): StatusCheck[] {
  return checks.filter(({ message }) => !excluded.some((other) => other.message === message));
}
