import { X509Certificate } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { generate } from 'selfsigned';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { UserError } from '../../../src/core/errors.ts';
import { loadCertificatesFromFiles } from '../../../src/tls/from-files.ts';
import { createKeyPairFiles, projectVolume } from '../../support/certificates.ts';
import { createTempDirectory, waitUntil } from '../../support/processes.ts';

const DAY = 86_400_000;
const [first, second, expired, notYetValid] = await Promise.all([
  createKeyPairFiles(),
  createKeyPairFiles(),
  createKeyPairFiles(Date.now() - 2 * DAY),
  createKeyPairFiles(Date.now() + DAY),
]);
const rsa = await generate([{ name: 'commonName', value: 'localhost' }], { algorithm: 'sha256' });
const encrypted = await generate(undefined, { keyType: 'ec', passphrase: 'secret' });

function writeFiles(files: Record<string, string>, directory = createTempDirectory()) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text, { mode: 0o600 });
  return directory;
}

const readFiles = (directory: string) =>
  Object.fromEntries(readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), 'utf8')]));

async function loadCertificates(directory: string, host?: string) {
  const logLines: string[] = [];
  const certificates = await loadCertificatesFromFiles(
    directory,
    pino({}, { write: (line) => logLines.push(line) }),
    host,
  );
  onTestFinished(() => certificates.stop());
  return { certificates, lines: logLines };
}

describe('an empty certificate directory', () => {
  it.each([
    [undefined, ''],
    ['localhost', ''],
    ['dev.example.com', ', DNS:dev.example.com'],
    ['::1', ', IP Address:0:0:0:0:0:0:0:1'],
  ])('receives a CA and a leaf for loopback and %s', async (host, extraAltNames) => {
    const directory = join(createTempDirectory(), 'not', 'there');
    const { certificates, lines: logLines } = await loadCertificates(directory, host);
    const { cert, key } = certificates.current;
    expect(readFiles(directory)).toEqual({ 'tls.crt': cert, 'tls.key': key, 'ca.crt': certificates.caBundle });
    const [leaf, ca] = [new X509Certificate(cert), new X509Certificate(certificates.caBundle!)];
    expect(leaf.subjectAltName).toBe(`DNS:localhost, IP Address:127.0.0.1${extraAltNames}`);
    expect([leaf.verify(ca.publicKey), leaf.ca, ca.ca]).toEqual([true, false, true]);
    expect(statSync(join(directory, 'tls.key')).mode & 0o777).toBe(0o600);
    expect(logLines.join()).not.toContain(key.split('\n')[1]);
  });

  it('receives one key pair when several servers start concurrently', async () => {
    const directory = createTempDirectory();
    const servers = await Promise.all(Array.from({ length: 8 }, () => loadCertificates(directory)));
    const files = readFiles(directory);
    for (const { certificates } of servers)
      expect(certificates.current).toEqual({ cert: files['tls.crt'], key: files['tls.key'] });
    expect(new X509Certificate(files['tls.crt']!).verify(new X509Certificate(files['ca.crt']!).publicKey)).toBe(true);
  });

  it('is read only after another server has finished writing', async () => {
    const directory = writeFiles({ 'tls.key': first['tls.key'] });
    setTimeout(() => writeFiles(first, directory), 100);
    expect((await loadCertificates(directory)).certificates.current.cert).toBe(first['tls.crt']);
  });

  it('appends to an existing ca.crt', async () => {
    const { certificates } = await loadCertificates(writeFiles({ 'ca.crt': first['ca.crt'].trim() }));
    const [kept, added] = certificates.caBundle!.split(/(?=-----BEGIN)/);
    expect(kept).toBe(first['ca.crt']);
    expect(new X509Certificate(certificates.current.cert).verify(new X509Certificate(added!).publicKey)).toBe(true);
  });

  it('causes an error if it is not writable', async () => {
    // File permissions do not restrict root, so a dangling symlink makes the write fail.
    const directory = createTempDirectory();
    symlinkSync(join(directory, 'no', 'such'), join(directory, 'ca.crt'));
    await expect(loadCertificates(directory)).rejects.toThrow(
      `cannot write a certificate to ${directory}: no such file or directory`,
    );
    expect(readdirSync(directory)).toEqual(['ca.crt']);
  });
});

describe('an existing key pair', () => {
  it('is served with its chain and not modified', async () => {
    const files = { ...first, 'tls.crt': first['tls.crt'] + first['ca.crt'] };
    const directory = writeFiles(files);
    const { certificates, lines: logLines } = await loadCertificates(directory, 'localhost');
    expect(certificates.current).toEqual({ cert: files['tls.crt'], key: files['tls.key'] });
    expect([certificates.getNotReadyReason(), logLines, readFiles(directory)]).toEqual([undefined, [], files]);
  });

  it('is used as the CA bundle only if it is self-signed', async () => {
    const selfSigned = await loadCertificates(writeFiles({ 'tls.crt': rsa.cert, 'tls.key': rsa.private }));
    expect(selfSigned.certificates.caBundle).toBe(`${rsa.cert}\n`);
    expect((await loadCertificates(writeFiles({ ...first, 'ca.crt': '' }))).certificates.caBundle).toBeUndefined();
  });

  it('excludes private keys from the CA bundle', async () => {
    const { certificates } = await loadCertificates(
      writeFiles({ ...first, 'ca.crt': first['tls.key'] + first['ca.crt'] }),
    );
    expect(certificates.caBundle).toBe(first['ca.crt']);
  });

  it('causes a warning if the key is world-readable', async () => {
    const directory = writeFiles(first);
    chmodSync(join(directory, 'tls.key'), 0o644);
    expect((await loadCertificates(directory)).lines.join()).toMatch(/every user can read .*tls\.key/);
  });

  it('makes the server unready once it has expired', async () => {
    const { certificates } = await loadCertificates(writeFiles(first));
    vi.setSystemTime(Date.now() + DAY);
    onTestFinished(() => void vi.useRealTimers());
    expect(certificates.getNotReadyReason()).toMatch(/tls\.crt expired at/);
  });

  it.each([
    ['no key', { 'tls.crt': first['tls.crt'] }, /tls\.key is missing; give both/],
    ['no certificate', { 'tls.key': first['tls.key'] }, /tls\.crt is missing; give both/],
    ['empty files', { 'tls.crt': '', 'tls.key': '' }, /tls\.crt contains no PEM certificate$/],
    ['swapped files', { 'tls.crt': first['tls.key'], 'tls.key': first['tls.crt'] }, /tls\.crt contains no PEM cert/],
    ['another key', { ...first, 'tls.key': second['tls.key'] }, /tls\.key is not the key of .*tls\.crt$/],
    ['another type of key', { ...first, 'tls.key': rsa.private }, /tls\.key is not the key of/],
    ['an encrypted key', { 'tls.crt': encrypted.cert, 'tls.key': encrypted.private }, /tls\.key needs a passphrase$/],
    [
      'a truncated chain',
      { ...first, 'tls.crt': first['tls.crt'] + first['ca.crt'].slice(0, 99) },
      /contains a truncated certificate$/,
    ],
    ['an invalid CA', { ...first, 'ca.crt': 'junk' }, /ca\.crt contains no PEM certificate$/],
    ['a past notAfter', expired, /tls\.crt expired at 20.*; replace the pair/],
    ['a future notBefore', notYetValid, /tls\.crt is not valid until 20/],
  ])('with %s is rejected with a one-line error, and not modified', async (_, files, message) => {
    const directory = writeFiles(files);
    const error = await loadCertificates(directory).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/\n|BEGIN/);
    expect(readFiles(directory)).toEqual(files);
  });

  it('is rejected when it cannot be read', async () => {
    const directory = writeFiles({ 'tls.crt': first['tls.crt'] });
    mkdirSync(join(directory, 'tls.key'));
    await expect(loadCertificates(directory)).rejects.toThrow(
      /^cannot read .*tls\.key: illegal operation on a directory$/,
    );
  });

  it('is rejected when it does not cover the host of --register', async () => {
    await expect(loadCertificates(writeFiles(first), 'dev.example.com')).rejects.toThrow(
      /does not cover dev\.example\.com/,
    );
  });
});

describe('a change of the files', () => {
  it("is detected after the kubelet's symlink swap", async () => {
    const directory = createTempDirectory();
    projectVolume(directory, first);
    const { certificates } = await loadCertificates(directory);
    const notifiedCertificates: string[] = [];
    certificates.onChange(() => notifiedCertificates.push(certificates.current.cert));
    projectVolume(directory, second);
    await waitUntil('the new pair', () => notifiedCertificates.length);
    expect([notifiedCertificates, certificates.caBundle]).toEqual([[second['tls.crt']], second['ca.crt']]);
  });

  it('keeps the last valid pair until the files are valid again', async () => {
    const directory = writeFiles(first);
    const { certificates, lines: logLines } = await loadCertificates(directory);
    for (const [changeFiles, cause] of [
      [() => writeFiles({ 'tls.crt': second['tls.crt'] }, directory), 'is not the key of'],
      [() => writeFiles(expired, directory), 'expired at'],
      [() => rmSync(directory, { recursive: true }), 'is missing'],
    ] as const) {
      changeFiles();
      await waitUntil(cause, () =>
        logLines.some((line) => line.includes('keeping the last good') && line.includes(cause)),
      );
      expect(certificates.current).toEqual({ cert: first['tls.crt'], key: first['tls.key'] });
    }
    mkdirSync(directory);
    writeFiles(second, directory);
    await waitUntil('the new pair', () => certificates.current.cert === second['tls.crt']);
  });
});
