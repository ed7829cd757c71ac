import { stringAt, type JsonObject } from '../../core/json.ts';
import type { WebhookEndpoint } from './webhook-options.ts';

/** The name of the webhook configurations that `serve --register` creates. */
export const LOCAL_CONFIGURATION_NAME = 'fleetgate-local';
export const STATUS_ENTRY_NAME = 'status.fleetgate.dev';
/**
 * The label on the ConfigMap that `fleetgate status` creates as a dry run. Its value selects one webhook configuration.
 */
export const STATUS_LABEL = 'fleetgate.dev/status';
export const STATUS_TIMEOUT_SECONDS = 5;

/** Returns the value of `STATUS_LABEL`, such as `fleetgate.validate`. */
export function formatStatusLabelValue(configurationName: string, phase: string): string {
  return `${configurationName}.${phase}`;
}

/**
 * Returns the webhook entry that matches only the dry run of `fleetgate status`. Every cluster serves ConfigMaps, and
 * the API server evaluates the label selector in memory, so other writes cause no call.
 */
export function createStatusEntry(endpoint: WebhookEndpoint, path: string): JsonObject {
  const label = formatStatusLabelValue(stringAt(endpoint.metadata, 'name'), path.slice(1));
  return {
    name: STATUS_ENTRY_NAME,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    failurePolicy: 'Ignore',
    timeoutSeconds: STATUS_TIMEOUT_SECONDS,
    clientConfig: endpoint.createClientConfig(path),
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
    objectSelector: { matchLabels: { [STATUS_LABEL]: label } },
    matchConditions: [{ name: 'dry-run', expression: 'request.dryRun' }],
  };
}
