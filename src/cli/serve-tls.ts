import type { ServerOptions } from 'node:https';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Logger } from 'pino';
import type { KubeClient } from '../cluster/client.ts';
import { DURATION_REMEDIATION, parseDuration } from '../core/duration.ts';
import { UserError } from '../core/errors.ts';
import { dnsLabelFault, dnsSubdomainFault } from '../core/names.ts';
import type { Certificates } from '../tls/certificates.ts';
import { watchClientCa } from '../tls/client-ca.ts';
import { loadCertificatesFromFiles } from '../tls/from-files.ts';
import { createNameParser } from './flags.ts';
import { isRunningInPod } from './serve-state.ts';

export interface TlsFlags {
  readonly certDir?: string;
  readonly certSecret?: string;
  readonly service: string;
  /** In milliseconds. */
  readonly certLifetime: number;
  readonly caLifetime: number;
  readonly clientCa?: string;
}

export interface TlsContext {
  readonly client: KubeClient | undefined;
  readonly log: Logger;
  /** The host of `--register`, which a generated certificate must also cover. */
  readonly registeredHost: string | undefined;
}

export interface ServerTls {
  readonly certificates: Certificates;
  /** Returns the options for `https.createServer` and, after a change, for `setSecureContext`. */
  getServerOptions(): ServerOptions;
  /** Registers `listener`, which is called after the certificates or the client CA change. */
  onChange(listener: () => void): void;
}

const DEFAULT_CERT_DIRECTORY = 'certs';
const DEFAULT_SECRET = 'fleetgate-tls';
const MIN_LIFETIME_SECONDS = 10;

export function addTlsFlags(command: Command): void {
  command
    .option(
      '--cert-dir <dir>',
      `directory of tls.crt and tls.key; a self-signed pair is generated if both are missing (default: "${DEFAULT_CERT_DIRECTORY}")`,
    )
    .addOption(
      new Option(
        '--cert-secret <name>',
        `unless --cert-dir is given, issue and renew certificates in this Secret (default in a pod: "${DEFAULT_SECRET}")`,
      )
        .argParser(createNameParser('name', dnsSubdomainFault))
        .conflicts('register'),
    )
    .option(
      '--service <name>',
      'with a Secret, the name of the Service and of both webhook configurations',
      createNameParser('name', dnsLabelFault),
      'fleetgate',
    )
    .addOption(createLifetimeOption('--cert-lifetime', 'a certificate', '2160h'))
    .addOption(createLifetimeOption('--ca-lifetime', 'a CA', '17520h'))
    .option('--client-ca <file>', "accept only clients with a certificate from these CAs, such as the API server's");
}

function createLifetimeOption(flag: string, description: string, defaultDuration: string): Option {
  return new Option(
    `${flag} <duration>`,
    `with a Secret, the lifetime of ${description}; it is rotated at half its lifetime`,
  )
    .default(parseLifetime(defaultDuration), defaultDuration)
    .argParser(parseLifetime);
}

function parseLifetime(text: string): number {
  const milliseconds = parseDuration(text) ?? 0;
  if (milliseconds >= MIN_LIFETIME_SECONDS * 1000) return milliseconds;
  throw new InvalidArgumentError(`Give ${MIN_LIFETIME_SECONDS}s or more; ${DURATION_REMEDIATION}.`);
}

export async function openTls(flags: TlsFlags, context: TlsContext): Promise<ServerTls> {
  const clientCa = flags.clientCa === undefined ? undefined : await watchClientCa(flags.clientCa, context.log);
  const certificates = await openCertificates(flags, context);
  return {
    certificates,
    // `setSecureContext` resets every option that it is not passed.
    getServerOptions: () => ({
      ...certificates.current,
      ...(clientCa && { ca: clientCa.value, requestCert: true, rejectUnauthorized: true }),
    }),
    onChange: (listener) => {
      certificates.onChange(listener);
      clientCa?.onChange(listener);
    },
  };
}

async function openCertificates(flags: TlsFlags, context: TlsContext): Promise<Certificates> {
  const { client, log, registeredHost } = context;
  const isManagedByDefault = isRunningInPod() && client !== undefined && registeredHost === undefined;
  const secret = flags.certSecret ?? (isManagedByDefault ? DEFAULT_SECRET : undefined);
  if (flags.certDir !== undefined || secret === undefined) {
    // Strip the brackets that enclose an IPv6 address in a URL.
    return loadCertificatesFromFiles(
      flags.certDir ?? DEFAULT_CERT_DIRECTORY,
      log,
      registeredHost?.replace(/^\[|\]$/g, ''),
    );
  }
  if (!client) throw new UserError('--cert-secret needs a cluster: give --kubeconfig, or run in a pod without --state');

  const { ManagedCertificates } = await import('../tls/managed.ts');
  const namespace = client.config.namespace ?? 'default';
  const lifetimes = { ca: flags.caLifetime, leaf: flags.certLifetime };
  return new ManagedCertificates(client, { namespace, secret, service: flags.service }, lifetimes, log);
}
