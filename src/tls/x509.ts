import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import { UserError } from '../core/errors.ts';

/** A parsed X.509 certificate. Times are in epoch milliseconds. */
export interface Certificate {
  /** Ends with a newline: the API server cannot parse a bundle whose blocks are joined without one. */
  readonly pem: string;
  readonly subject: string;
  readonly notBefore: number;
  readonly notAfter: number;
}

export interface Credential extends Certificate {
  readonly key: string;
}

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/**
 * Returns the certificates in `text` and throws if there are none. Other blocks, such as a private key, are dropped.
 * @param source Identifies `text` in error messages.
 */
export function parseCertificates(text: string, source: string): [Certificate, ...Certificate[]] {
  const blocks = text.match(PEM_CERTIFICATE) ?? [];
  if (blocks.length < text.split('-----BEGIN CERTIFICATE-----').length - 1)
    throw new UserError(`${source} contains a truncated certificate`);
  const [first, ...rest] = blocks.map((block) => parseCertificate(block, source));
  if (!first) throw new UserError(`${source} contains no PEM certificate`);
  return [first, ...rest];
}

function parseCertificate(block: string, source: string): Certificate {
  try {
    const parsed = new X509Certificate(block);
    const { subject, validFrom, validTo } = parsed;
    return { pem: parsed.toString(), subject, notBefore: Date.parse(validFrom), notAfter: Date.parse(validTo) };
  } catch {
    throw new UserError(`${source} contains a malformed certificate`);
  }
}

/** Returns the first certificate of `cert` with `key`. Throws if `key` is not its private key. */
export function parseCredential(cert: string, key: string, certSource: string, keySource: string): Credential {
  const [certificate] = parseCertificates(cert, certSource);
  if (!new X509Certificate(certificate.pem).checkPrivateKey(parsePrivateKey(key, keySource)))
    throw new UserError(`${keySource} is not the key of ${certSource}`);
  return { ...certificate, key };
}

function parsePrivateKey(key: string, source: string): KeyObject {
  try {
    return createPrivateKey(key);
  } catch {
    throw new UserError(
      `${source} ${key.includes('ENCRYPTED') ? 'needs a passphrase' : 'contains no PEM private key'}`,
    );
  }
}

export function joinPem(certificates: readonly Certificate[]): string {
  return certificates.map(({ pem }) => pem).join('');
}

export function isSignedBy(certificate: Certificate, issuer: Certificate): boolean {
  return new X509Certificate(certificate.pem).verify(new X509Certificate(issuer.pem).publicKey);
}

/** Returns whether `host` matches a subject alternative name. Like the API server, ignores the common name. */
export function isValidForHost({ pem }: Certificate, host: string): boolean {
  const parsed = new X509Certificate(pem);
  return (isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host, { subject: 'never' })) !== undefined;
}

/** Formats `time`, in epoch milliseconds, as RFC 3339. */
export function formatTimestamp(time: number): string {
  return new Date(time).toISOString();
}
