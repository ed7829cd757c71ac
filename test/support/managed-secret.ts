import { stringAt } from '../../src/core/json.ts';
import type { ControlPlane } from './control-plane.ts';
import { waitUntil } from './processes.ts';

export const SECRET_PATH = '/api/v1/namespaces/fleetgate/secrets/fleetgate-tls';
export const WEBHOOK_CONFIGURATION_PATHS = ['validating', 'mutating'].map(
  (type) => `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations/fleetgate`,
);

type SecretData = Record<string, string | undefined>;

/** Returns the Secret's data, base64-decoded. */
export async function readSecret({ client }: ControlPlane): Promise<SecretData> {
  const { data = {} } = await client.call('GET', SECRET_PATH);
  return Object.fromEntries(Object.entries(data as Record<string, string>).map(([key, text]) => [key, atob(text)]));
}

/** Merges `values` into the Secret's data. A `null` value removes its key; `values: null` removes all keys. */
export async function patchSecret(
  { client }: ControlPlane,
  values: Record<string, string | null> | null,
): Promise<void> {
  const data = values && Object.fromEntries(Object.entries(values).map(([key, text]) => [key, text && btoa(text)]));
  await client.call('PATCH', SECRET_PATH, { body: { data }, contentType: 'application/merge-patch+json' });
}

export function waitForSecret(
  plane: ControlPlane,
  description: string,
  predicate: (values: SecretData) => unknown,
): Promise<SecretData> {
  return waitUntil(description, async () => {
    const values = await readSecret(plane);
    return predicate(values) ? values : undefined;
  });
}

/** Waits until the `caBundle` of every webhook in the configurations at `paths` equals `cas`. */
export async function waitForCaBundles(
  { client }: ControlPlane,
  cas: readonly (string | undefined)[],
  paths = WEBHOOK_CONFIGURATION_PATHS,
  timeoutMs?: number,
): Promise<void> {
  const hasExpectedBundle = (webhook: unknown): boolean =>
    atob(stringAt(webhook, 'clientConfig', 'caBundle')) === cas.join('');
  for (const path of paths) {
    const isUpdated = async (): Promise<boolean> =>
      ((await client.call('GET', path)).webhooks as unknown[]).every(hasExpectedBundle);
    await waitUntil(`the caBundles of ${path}`, isUpdated, timeoutMs);
  }
}
