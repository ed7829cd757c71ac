// Encodes and decodes the Secret that replicas share. docs/certificates.md specifies the format, which must stay stable
// because old and new releases run concurrently.
import { createPrivateKey } from 'node:crypto';
import { getErrorMessage, UserError } from '../core/errors.ts';
import { isObject, stringAt } from '../core/json.ts';
import type { Identity } from './issue.ts';
import {
  isValidForHost,
  isSignedBy,
  joinPem,
  parseCertificates,
  parseCredential,
  formatTimestamp,
  type Certificate,
  type Credential,
} from './x509.ts';

/** The decoded certificate Secret. Times are in epoch milliseconds. */
export interface Keyring {
  /** The identity that replicas serve. */
  readonly current?: Identity;
  /** The identity that replicas will serve once the API server trusts its CA. */
  readonly next?: Identity;
  /** The time since which every `caBundle` has been observed to contain `next.ca`. */
  readonly nextTrustedAt?: number;
  /** Previous CAs, newest first, whose leaves a lagging replica may still serve. */
  readonly old: readonly Certificate[];
  readonly oldUntil?: number;
}

type ReadSecretValue = (key: string) => string;

const NEXT_PREFIX = 'next-';
const NEXT_TRUSTED_AT_KEY = 'next-trusted-at';
const OLD_CA_KEY = 'old-ca.crt';
const OLD_UNTIL_KEY = 'old-ca-until';

/**
 * Decodes the Secret's `data`. If any value is invalid, returns an empty keyring and `decodeError`, because the
 * remaining values do not determine which CAs are in use.
 */
export function decodeKeyring(data: unknown, host: string): { keyring: Keyring; decodeError?: string } {
  const readValue: ReadSecretValue = (key) => Buffer.from(stringAt(data, key), 'base64').toString();
  try {
    const keyring = {
      current: decodeIdentity(readValue, '', host),
      next: decodeIdentity(readValue, NEXT_PREFIX, host),
      nextTrustedAt: Date.parse(readValue(NEXT_TRUSTED_AT_KEY)) || undefined,
      old: readValue(OLD_CA_KEY) ? parseCertificates(readValue(OLD_CA_KEY), OLD_CA_KEY) : [],
      oldUntil: Date.parse(readValue(OLD_UNTIL_KEY)) || undefined,
    };
    return { keyring };
  } catch (error) {
    return { keyring: { old: [] }, decodeError: getErrorMessage(error) };
  }
}

function decodeIdentity(readValue: ReadSecretValue, prefix: string, host: string): Identity | undefined {
  if (!Object.keys(toSecretValues(prefix)).some(readValue)) return undefined;
  const decodeCredential = (name: string): Credential => {
    const [cert, key] = [`${prefix}${name}.crt`, `${prefix}${name}.key`];
    return parseCredential(readValue(cert), readValue(key), cert, key);
  };
  const [ca, leaf] = [decodeCredential('ca'), decodeCredential('tls')];
  if (createPrivateKey(ca.key).asymmetricKeyType !== 'ec') throw new UserError(`${prefix}ca.key is not an EC key`);
  if (!isSignedBy(leaf, ca)) throw new UserError(`${prefix}tls.crt is not signed by ${prefix}ca.crt`);
  if (!isValidForHost(leaf, host)) throw new UserError(`${prefix}tls.crt does not cover ${host}`);
  return { ca, leaf };
}

/** Returns the Secret's new `data`. Preserves the unknown keys of `existingData`, which a later release may own. */
export function encodeKeyring(keyring: Keyring, existingData: unknown): Record<string, unknown> {
  const { current, next, nextTrustedAt, old, oldUntil } = keyring;
  const managedValues = {
    ...toSecretValues('', current),
    ...toSecretValues(NEXT_PREFIX, next),
    [NEXT_TRUSTED_AT_KEY]: nextTrustedAt === undefined ? '' : formatTimestamp(nextTrustedAt),
    [OLD_CA_KEY]: joinPem(old),
    [OLD_UNTIL_KEY]: oldUntil === undefined ? '' : formatTimestamp(oldUntil),
  };
  return Object.fromEntries([
    ...Object.entries(isObject(existingData) ? existingData : {}).filter(([key]) => !Object.hasOwn(managedValues, key)),
    ...Object.entries(managedValues).flatMap(([key, text]) =>
      text ? [[key, Buffer.from(text).toString('base64')] as const] : [],
    ),
  ]);
}

function toSecretValues(prefix: string, identity?: Identity): Record<string, string | undefined> {
  return {
    [`${prefix}ca.crt`]: identity?.ca.pem,
    [`${prefix}ca.key`]: identity?.ca.key,
    [`${prefix}tls.crt`]: identity?.leaf.pem,
    [`${prefix}tls.key`]: identity?.leaf.key,
  };
}
