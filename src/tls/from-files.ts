import { statSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import type { Logger } from 'pino';
import { getErrorMessage, UserError } from '../core/errors.ts';
import type { Certificates, KeyPair } from './certificates.ts';
import { PolledFiles } from './polled-files.ts';
import { CertificateDirectory, type CertificateFileContents } from './certificate-directory.ts';
import { isValidForHost, isSignedBy, joinPem, parseCertificates, parseCredential, formatTimestamp } from './x509.ts';

interface LoadedCertificate {
  readonly pair: KeyPair;
  readonly expiresAt: number;
  readonly caBundle: string | undefined;
}

const LOCAL_HOSTS = ['localhost', '127.0.0.1'];
const READABLE_BY_OTHERS = 0o004;
const REPLACE_PAIR_REMEDIATION = 'replace the pair, or delete tls.crt and tls.key to generate a new one';

/**
 * Loads and polls the certificate in the directory `path`, and generates one if it has none.
 * @param host A DNS name or IP address that the certificate must be valid for.
 */
export async function loadCertificatesFromFiles(path: string, log: Logger, host?: string): Promise<Certificates> {
  const directory = new CertificateDirectory(path);
  let contents = await directory.readAfterPendingWrite();
  if (contents.cert === undefined && contents.key === undefined) {
    const hosts = [...new Set(host === undefined ? LOCAL_HOSTS : [...LOCAL_HOSTS, host])];
    if (await directory.createCertificate(hosts, contents.ca))
      log.info({ directory: path, hosts }, 'generated a self-signed certificate');
    contents = await directory.readAfterPendingWrite();
  }
  const files = new PolledFiles(
    {
      name: 'certificate',
      read: () => directory.read(),
      parse: (newContents) => parseCertificateFiles(directory, newContents, host),
    },
    contents,
    log,
  );
  // Windows has no such mode bits.
  if (process.platform !== 'win32' && statSync(directory.keyFile).mode & READABLE_BY_OTHERS)
    log.warn(
      `every user can read ${directory.keyFile}; remove that permission with chmod o-r, or the volume's defaultMode`,
    );

  return {
    get current() {
      return files.value.pair;
    },
    get expiresAt() {
      return files.value.expiresAt;
    },
    get caBundle() {
      return files.value.caBundle;
    },
    getNotReadyReason: () => getExpiryError(directory, files.value.expiresAt),
    onChange: (listener) => files.onChange(listener),
    stop: () => files.stop(),
  };
}

function parseCertificateFiles(
  directory: CertificateDirectory,
  { cert, key, ca }: CertificateFileContents,
  host: string | undefined,
): LoadedCertificate {
  const { certFile, keyFile, caFile } = directory;
  if (cert === undefined || key === undefined) {
    const missingFile = cert === undefined ? certFile : keyFile;
    throw new UserError(`${missingFile} is missing; give both tls.crt and tls.key, or neither to generate them`);
  }
  const leaf = parseCredential(cert, key, certFile, keyFile);
  const expiryError = getExpiryError(directory, leaf.notAfter);
  if (expiryError) throw new UserError(expiryError);
  if (Date.now() < leaf.notBefore)
    throw new UserError(`${certFile} is not valid until ${formatTimestamp(leaf.notBefore)}`);
  if (host !== undefined && !isValidForHost(leaf, host))
    throw new UserError(`${certFile} does not cover ${host}, the host of --register; ${REPLACE_PAIR_REMEDIATION}`);

  const chain = parseCertificates(cert, certFile);
  const pair = { key, cert: joinPem(chain) };
  try {
    createSecureContext(pair);
  } catch (error) {
    throw new UserError(`cannot serve ${certFile}: ${getErrorMessage(error)}`);
  }
  // cert-manager leaves ca.crt empty when it does not know the CA.
  const roots = ca?.trim()
    ? parseCertificates(ca, caFile)
    : chain.filter((certificate) => isSignedBy(certificate, certificate));
  return { pair, expiresAt: leaf.notAfter, caBundle: joinPem(roots) || undefined };
}

function getExpiryError({ certFile }: CertificateDirectory, expiresAt: number): string | undefined {
  return Date.now() < expiresAt
    ? undefined
    : `${certFile} expired at ${formatTimestamp(expiresAt)}; ${REPLACE_PAIR_REMEDIATION}`;
}
