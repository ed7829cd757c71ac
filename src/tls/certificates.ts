/** A key and its certificate chain, as PEM. */
export interface KeyPair {
  readonly key: string;
  readonly cert: string;
}

/** Provides the serving certificate, from files or from a managed Secret. */
export interface Certificates {
  /** `key` and `cert` are empty until a certificate exists, so that no handshake succeeds. */
  readonly current: KeyPair;
  /** The expiry time of `current` in epoch milliseconds; 0 until a certificate exists. */
  readonly expiresAt: number;
  /** The CA certificates that a client must trust, as PEM; undefined if they are unknown. */
  readonly caBundle: string | undefined;
  /** Returns why clients would reject `current`, or undefined. A reason makes the readiness probe fail. */
  getNotReadyReason(): string | undefined;
  /** Registers `listener`, which is called after `current` or `caBundle` has changed. */
  onChange(listener: () => void): void;
  stop(): void;
}
