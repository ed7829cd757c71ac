import { randomBytes } from 'node:crypto';
import { isIP } from 'node:net';
import type { generate } from 'selfsigned';
import { parseCertificates, type Certificate, type Credential } from './x509.ts';

type GenerateOptions = NonNullable<Parameters<typeof generate>[1]>;

/** A CA and the leaf that it signed. */
export interface Identity {
  readonly ca: Credential;
  readonly leaf: Credential;
}

/** Certificate lifetimes in milliseconds. */
export interface Lifetimes {
  readonly ca: number;
  readonly leaf: number;
}

/** The offset of `notBefore` before the issue time, which tolerates an API server whose clock is behind. */
export const BACKDATE_MS = 3_600_000;
const CA_NAME = 'fleetgate CA';

export function isFleetgateCa({ subject }: Certificate): boolean {
  return subject.startsWith(`CN=${CA_NAME} `);
}

export async function issueIdentity(hosts: readonly string[], lifetimes: Lifetimes, now: number): Promise<Identity> {
  // The certificates have no key identifiers, so a client finds a leaf's issuer in a bundle by its unique name.
  const ca = await issueCertificate(`${CA_NAME} ${randomBytes(6).toString('hex')}`, now, now + lifetimes.ca, {
    extensions: [
      { name: 'basicConstraints', cA: true, pathLenConstraint: 0, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  return { ca, leaf: await issueLeaf(ca, hosts, lifetimes.leaf, now) };
}

/** Issues a leaf for `hosts` that expires after `lifetime` or at `ca.notAfter`, whichever is earlier. */
export function issueLeaf(
  ca: Credential,
  hosts: readonly string[],
  lifetime: number,
  now: number,
): Promise<Credential> {
  return issueCertificate('fleetgate', now, Math.min(now + lifetime, ca.notAfter), {
    ca: { key: ca.key, cert: ca.pem },
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      {
        name: 'subjectAltName',
        altNames: hosts.map((host) => (isIP(host) ? { type: 7, ip: host } : { type: 2, value: host })),
      },
    ],
  });
}

async function issueCertificate(
  name: string,
  now: number,
  notAfter: number,
  options: GenerateOptions,
): Promise<Credential> {
  // Imported lazily: the module is slow to load, and most process starts issue no certificate.
  const selfsigned = await import('selfsigned');
  const generated = await selfsigned.generate([{ name: 'commonName', value: name }], {
    ...options,
    keyType: 'ec',
    // The default is SHA-1, which the API server rejects.
    algorithm: 'sha256',
    notBeforeDate: new Date(now - BACKDATE_MS),
    notAfterDate: new Date(notAfter),
  });
  return { ...parseCertificates(generated.cert, name)[0], key: generated.private };
}
