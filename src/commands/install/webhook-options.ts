import type { JsonObject } from '../../core/json.ts';
import type { Pack } from '../../core/pack.ts';
import type { Enforcement } from '../../engine/enforcement.ts';

/**
 * The input from which the webhook configurations are derived. Modes and exemptions affect only packs that fail closed.
 */
export interface RuleSet {
  readonly packs: readonly Pack[];
  readonly enforcement: Enforcement;
}

/** The metadata of the webhook configurations and the address at which the API server calls fleetgate. */
export interface WebhookEndpoint {
  readonly metadata: JsonObject;
  /** The namespace of fleetgate, if it runs in the cluster. */
  readonly namespace?: string;
  createClientConfig(path: string): JsonObject;
}
