import { formatCount } from '../../core/text.ts';
import { getExpiryTime, type Exemption } from '../../engine/exemptions.ts';
import { createFailedCheck, createOkCheck, createWarningCheck, type StatusCheck } from './check.ts';

/** The same threshold as the alert FleetgateCertificateExpiring. */
const EXPIRY_WARNING_MS = 7 * 86_400_000;

/**
 * Returns a failure if `expiresAt`, in epoch milliseconds, has passed, and a warning if it is within
 * `EXPIRY_WARNING_MS`.
 */
export function checkCertificate(description: string, expiresAt: number, remedy: string): StatusCheck {
  const expires = formatTime(expiresAt);
  const remainingMs = expiresAt - Date.now();
  if (remainingMs <= 0)
    return { ...createFailedCheck('certificates', `${description} expired at ${expires}`, remedy), expires };
  const message = `${description} expires at ${expires}`;
  return {
    ...(remainingMs < EXPIRY_WARNING_MS
      ? createWarningCheck('certificates', message, remedy)
      : createOkCheck('certificates', message)),
    expires,
  };
}

/**
 * Checks the expiry of `exemptions`. Identifies each by its index in the config, since its subjects and reason must not
 * leave the server.
 */
export function checkExemptions(exemptions: readonly Exemption[]): StatusCheck[] {
  const permanentCount = exemptions.filter((exemption) => getExpiryTime(exemption) === Infinity).length;
  const expiryChecks = exemptions.flatMap((exemption, index): StatusCheck[] => {
    const expiresAt = getExpiryTime(exemption);
    if (expiresAt === Infinity) return [];
    const expires = formatTime(expiresAt);
    if (expiresAt > Date.now())
      return [{ ...createOkCheck('exemptions', `exemptions[${index}] expires at ${expires}`), expires }];
    const message = `exemptions[${index}] expired at ${expires}, and no longer applies`;
    return [
      { ...createWarningCheck('exemptions', message, 'remove it from the config, or give it a later date'), expires },
    ];
  });
  if (exemptions.length === 0) return [createOkCheck('exemptions', 'none')];
  return permanentCount === 0
    ? expiryChecks
    : [...expiryChecks, createOkCheck('exemptions', `${formatCount(permanentCount, 'exemption')} with no expiry`)];
}

function formatTime(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}
