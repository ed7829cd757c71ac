import { appendFileSync, closeSync, mkdirSync, openSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';
import { readFileIfExists } from './polled-files.ts';
import { issueIdentity } from './issue.ts';

/** The maximum certificate lifetime that macOS accepts. */
const LIFETIME_MS = 825 * 24 * 3_600_000;
/** The maximum time to wait for `tls.crt` after another server has written `tls.key`. */
const PENDING_WRITE_TIMEOUT_MS = 2000;
const PENDING_WRITE_POLL_INTERVAL_MS = 20;

export interface CertificateFileContents {
  readonly cert: string | undefined;
  readonly key: string | undefined;
  readonly ca: string | undefined;
}

/** The files of `--cert-dir`. */
export class CertificateDirectory {
  readonly certFile: string;
  readonly keyFile: string;
  readonly caFile: string;
  readonly path: string;

  constructor(path: string) {
    this.path = path;
    this.certFile = join(path, 'tls.crt');
    this.keyFile = join(path, 'tls.key');
    this.caFile = join(path, 'ca.crt');
  }

  /** Reads the three files. `tls.crt` is written last and read first, so if it is present the others are complete. */
  async read(): Promise<CertificateFileContents> {
    return {
      cert: await readFileIfExists(this.certFile),
      key: await readFileIfExists(this.keyFile),
      ca: await readFileIfExists(this.caFile),
    };
  }

  /** Reads the files after any `createCertificate` call in another server has finished or timed out. */
  async readAfterPendingWrite(): Promise<CertificateFileContents> {
    for (;;) {
      const contents = await this.read();
      const keyModifiedAt = statSync(this.keyFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (contents.cert || Math.abs(Date.now() - keyModifiedAt) > PENDING_WRITE_TIMEOUT_MS) return contents;
      await sleep(PENDING_WRITE_POLL_INTERVAL_MS);
    }
  }

  /**
   * Writes a new CA certificate and a leaf for `hosts`, and discards the CA key. Returns false if another server
   * created `tls.key` first.
   */
  async createCertificate(hosts: readonly string[], existingCa: string | undefined): Promise<boolean> {
    const { ca, leaf } = await issueIdentity(hosts, { ca: LIFETIME_MS, leaf: LIFETIME_MS }, Date.now());
    const createdFiles: string[] = [];
    const createFile = (file: string, text: string, mode: number): void => {
      const descriptor = openSync(file, 'wx', mode);
      createdFiles.push(file);
      writeFileSync(descriptor, text);
      closeSync(descriptor);
    };
    try {
      mkdirSync(this.path, { recursive: true });
      // The exclusive create of `tls.key` succeeds in only one server, which then writes the other files.
      createFile(this.keyFile, leaf.key, 0o600);
      appendFileSync(this.caFile, existingCa ? `\n${ca.pem}` : ca.pem);
      createFile(this.certFile, leaf.pem, 0o644);
      return true;
    } catch (error) {
      for (const file of createdFiles) rmSync(file, { force: true });
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw new UserError(
        `cannot write a certificate to ${this.path}: ${getSystemErrorDescription(error)}; give another --cert-dir`,
      );
    }
  }
}
