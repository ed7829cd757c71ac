import type { KubeClient } from '../../cluster/client.ts';
import { ADMISSION_GROUP } from '../../cluster/webhook-configurations.ts';
import { getErrorMessage } from '../../core/errors.ts';
import { jsonEqual, stringAt, valueAt, type JsonObject } from '../../core/json.ts';
import type { Phase } from '../../core/targets.ts';
import { formatList } from '../../core/text.ts';
import { STATUS_ENTRY_NAME } from '../install/status-entry.ts';
import { parseCertificates } from '../../tls/x509.ts';
import { createFailedCheck, formatLogHint, type StatusCheck } from './check.ts';
import { checkCertificate } from './expiry.ts';

export const PHASES: readonly Phase[] = ['mutate', 'validate'];

export const CONFIGURATION_KINDS: Readonly<Record<Phase, string>> = {
  mutate: 'MutatingWebhookConfiguration',
  validate: 'ValidatingWebhookConfiguration',
};

export interface ServiceReference {
  readonly namespace: string;
  readonly name: string;
}

/** The two webhook configurations of one name, as stored. */
export interface StoredRegistration {
  /** The entries of each configuration. A phase is absent if its configuration does not exist. */
  readonly webhooks: Readonly<Partial<Record<Phase, readonly JsonObject[]>>>;
  /** Absent for a server outside the cluster, which has a `url`. */
  readonly service?: ServiceReference;
  readonly url?: string;
}

export async function readRegistration(client: KubeClient, name: string): Promise<StoredRegistration> {
  const [mutate, validate] = await Promise.all(
    PHASES.map(async (phase) => {
      const collection = `/apis/${ADMISSION_GROUP}/v1/${CONFIGURATION_KINDS[phase].toLowerCase()}s`;
      const stored = await client.get(`${collection}/${encodeURIComponent(name)}`);
      return stored && ((stored.webhooks ?? []) as JsonObject[]);
    }),
  );
  const clientConfig = (validate?.[0] ?? mutate?.[0])?.clientConfig;
  return {
    webhooks: { mutate, validate },
    service: valueAt(clientConfig, 'service') as ServiceReference | undefined,
    url: stringAt(clientConfig, 'url').replace(/\/(?:mutate|validate)$/, '') || undefined,
  };
}

export function isRegistered({ webhooks }: StoredRegistration): boolean {
  return PHASES.some((phase) => webhooks[phase] !== undefined);
}

export function checkConfigurationsExist(name: string, { webhooks }: StoredRegistration): StatusCheck[] {
  const missing = PHASES.filter((phase) => !webhooks[phase]).map((phase) => CONFIGURATION_KINDS[phase]);
  if (missing.length === 0) return [];
  const message = `not registered: there is no ${formatList(missing, 'or')} named ${name}`;
  return [createFailedCheck('registration', message, 'install fleetgate, or apply its manifests again')];
}

/**
 * Fails the entries whose `clientConfig` differs from that of the status entry, since the dry run tests only that one.
 */
export function checkClientConfigs({ webhooks }: StoredRegistration): StatusCheck[] {
  return PHASES.flatMap((phase) => {
    const entries = webhooks[phase] ?? [];
    const statusEntry = findStatusEntry(entries);
    const differingEntries = entries.filter(
      ({ clientConfig }) => statusEntry && !jsonEqual(clientConfig, statusEntry.clientConfig),
    );
    if (differingEntries.length === 0) return [];
    const names = formatList(
      differingEntries.map((entry) => stringAt(entry, 'name')),
      'and',
    );
    const message = `in the ${CONFIGURATION_KINDS[phase]}, the clientConfig of ${names} differs from that of ${STATUS_ENTRY_NAME}`;
    return [
      createFailedCheck('registration', message, 'apply the manifests again, and give every entry the same caBundle'),
    ];
  });
}

export function checkCaBundles({ webhooks, service }: StoredRegistration): StatusCheck[] {
  const remedy = `the certificate issuer writes the caBundle (the replicas, cert-manager or the service CA); ${formatLogHint(service?.namespace)}`;
  return PHASES.flatMap((phase) => {
    const bundles = new Set((webhooks[phase] ?? []).map((entry) => stringAt(entry, 'clientConfig', 'caBundle')));
    return [...bundles].flatMap((bundle): StatusCheck[] => {
      // A URL may have a certificate from a CA in the system trust store of the API server's host.
      if (bundle === '' && !service) return [];
      try {
        const cas = parseCertificates(
          Buffer.from(bundle, 'base64').toString(),
          `a caBundle of the ${CONFIGURATION_KINDS[phase]}`,
        );
        return [checkCertificate('the CA in the caBundle', Math.max(...cas.map(({ notAfter }) => notAfter)), remedy)];
      } catch (error) {
        return [createFailedCheck('certificates', getErrorMessage(error), remedy)];
      }
    });
  });
}

export function findStatusEntry(entries: readonly JsonObject[] = []): JsonObject | undefined {
  return entries.find(({ name }) => name === STATUS_ENTRY_NAME);
}
