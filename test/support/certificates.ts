import { once } from 'node:events';
import { mkdirSync, renameSync, symlinkSync, writeFileSync, existsSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { generate } from 'selfsigned';
import { issueIdentity } from '../../src/tls/issue.ts';

export type KeyPairFiles = Record<'tls.crt' | 'tls.key' | 'ca.crt', string>;

const DAY_MS = 86_400_000;

/** Returns the files of a new CA and a leaf certificate for loopback, valid for one day from `now`. */
export async function createKeyPairFiles(now = Date.now()): Promise<KeyPairFiles> {
  const { ca, leaf } = await issueIdentity(['localhost', '127.0.0.1'], { ca: DAY_MS, leaf: DAY_MS }, now);
  return { 'tls.crt': leaf.pem, 'tls.key': leaf.key, 'ca.crt': ca.pem };
}

/** Returns a new client key and certificate, and the CA certificate that signed it. */
export async function createClientCredentials(): Promise<{ ca: string; cert: string; key: string }> {
  const keyOptions = { keyType: 'ec', algorithm: 'sha256' } as const;
  const ca = await generate([{ name: 'commonName', value: randomUUID() }], {
    ...keyOptions,
    extensions: [{ name: 'basicConstraints', cA: true }],
  });
  const client = await generate([{ name: 'commonName', value: 'kube-apiserver' }], {
    ...keyOptions,
    ca: { key: ca.private, cert: ca.cert },
    extensions: [{ name: 'extKeyUsage', clientAuth: true }],
  });
  return { ca: ca.cert, cert: client.cert, key: client.private };
}

/** Writes `files` to `directory` as the kubelet does: as symlinks through `..data`, which is replaced atomically. */
export function projectVolume(directory: string, files: Readonly<Record<string, string>>): void {
  const version = `..${randomUUID()}`;
  mkdirSync(join(directory, version));
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(directory, version, name), text, { mode: 0o640 });
  symlinkSync(version, join(directory, '..data_tmp'));
  renameSync(join(directory, '..data_tmp'), join(directory, '..data'));
  for (const name of Object.keys(files))
    if (!existsSync(join(directory, name))) symlinkSync(join('..data', name), join(directory, name));
}

/** Returns the PEM leaf certificate that the server on loopback `port` presents to a new connection. */
export async function getServedCertificate(port: number): Promise<string> {
  const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false });
  try {
    await once(socket, 'secureConnect');
    return socket.getPeerX509Certificate()?.toString() ?? '';
  } finally {
    socket.destroy();
  }
}
