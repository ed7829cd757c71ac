import { quoteShellArgument } from '../../core/text.ts';

/** The topics in display order. */
export const STATUS_TOPICS = [
  'registration',
  'replicas',
  'dry-run',
  'entries',
  'rules',
  'config',
  'state',
  'certificates',
  'exemptions',
] as const;
export type StatusTopic = (typeof STATUS_TOPICS)[number];

/** The result of one check of `fleetgate status`. `unchecked` means that it could not be determined. */
export interface StatusCheck {
  readonly topic: StatusTopic;
  readonly result: 'ok' | 'warning' | 'failed' | 'unchecked';
  readonly message: string;
  readonly remedy?: string;
  /** The expiry time of a certificate or an exemption, in RFC 3339. */
  readonly expires?: string;
}

export function createOkCheck(topic: StatusTopic, message: string): StatusCheck {
  return { topic, result: 'ok', message };
}

export function createWarningCheck(topic: StatusTopic, message: string, remedy: string): StatusCheck {
  return { topic, result: 'warning', message, remedy };
}

export function createFailedCheck(topic: StatusTopic, message: string, remedy: string): StatusCheck {
  return { topic, result: 'failed', message, remedy };
}

export function createUncheckedCheck(topic: StatusTopic, message: string, remedy: string): StatusCheck {
  return { topic, result: 'unchecked', message, remedy };
}

/**
 * Returns the part of a remedy that tells the user how to read the server's log.
 * @param namespace Undefined for a server outside the cluster.
 */
export function formatLogHint(namespace: string | undefined): string {
  if (namespace === undefined) return "see the server's log";
  return `see kubectl logs -n ${quoteShellArgument(namespace)} -l app.kubernetes.io/name=fleetgate --tail=-1`;
}
