import { readFileSync } from 'node:fs';
import { getSystemErrorDescription, UserError } from '../core/errors.ts';

/** The URL of an API server and the TLS settings that verify it. */
export interface ClusterEndpoint {
  /** A URL without credentials or a trailing slash. */
  readonly server: string;
  /** Reads the CA's certificates, in PEM. */
  readonly readCa?: (() => Buffer) | undefined;
  readonly tlsServerName?: string | undefined;
  readonly skipTlsVerify?: boolean | undefined;
  /** May contain a password. If undefined, the proxy from the environment is used. */
  readonly proxyUrl?: string | undefined;
}

export interface Credentials {
  /** The value of the `Authorization` header. */
  readonly authorization?: string | undefined;
  readonly cert?: Buffer | string | undefined;
  readonly key?: Buffer | string | undefined;
  /** The time at which to obtain new credentials, in epoch milliseconds. Default: never. */
  readonly expiresAt?: number | undefined;
}

/** The resolved settings of one kubeconfig context. */
export interface ClusterConfig {
  /** Undefined when no kubeconfig is used, as with a pod's service account. */
  readonly context?: string | undefined;
  /** The namespace of the context or of the pod, if any. */
  readonly namespace?: string | undefined;
  readonly endpoint: ClusterEndpoint;
  readonly getCredentials: () => Credentials | Promise<Credentials>;
  /** The `Impersonate-*` request headers. */
  readonly impersonationHeaders?: Readonly<Record<string, string | string[]>>;
}

/** How long credentials from a file are cached. The kubelet replaces a pod's token well before it expires. */
export const CREDENTIAL_FILE_TTL_MS = 60_000;

/**
 * Returns a function that reads `path` on every call. After one successful read, a failure returns the last content,
 * since the file is presumably being replaced.
 */
export function createFileReader(path: string, description: string): () => Buffer {
  let lastContent: Buffer | undefined;
  return () => {
    try {
      const content = readFileSync(path);
      if (content.length === 0) throw new Error('it is empty');
      return (lastContent = content);
    } catch (error) {
      if (lastContent) return lastContent;
      throw new UserError(`${description}: cannot read ${path}: ${getSystemErrorDescription(error)}`);
    }
  };
}

export const formatBearerToken = (token: Buffer | string): string => `Bearer ${token.toString().trim()}`;
