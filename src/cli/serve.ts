import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { pino, type Logger } from 'pino';
import { CONFIG_PROBLEMS, LiveConfig } from '../config/watch.ts';
import { getErrorMessage, UserError } from '../core/errors.ts';
import { Engine } from '../engine/engine.ts';
import { registerWebhooks, type Registration } from '../commands/install/register.ts';
import { LOCAL_CONFIGURATION_NAME } from '../commands/install/status-entry.ts';
import type { ReplicaState } from '../commands/status/replica.ts';
import { addGauges } from '../webhook/gauges.ts';
import { LIMITS } from '../webhook/limits.ts';
import { Metrics } from '../webhook/metrics.ts';
import { createOpsServer } from '../webhook/ops-server.ts';
import { Reviewer } from '../webhook/reviewer.ts';
import { createWebhookServer } from '../webhook/server.ts';
import { createConfigOption, appendFlagValue, createIntegerParser, type ConfigFlag } from './flags.ts';
import { disablePretenuring } from './garbage-collection.ts';
import { isRunningInPod, openState, type StateFlags } from './serve-state.ts';
import { SelfCheckLoop, createStatusHandler } from './serve-status.ts';
import { addTlsFlags, openTls, type TlsFlags } from './serve-tls.ts';

interface ServeFlags extends ConfigFlag, StateFlags, TlsFlags {
  readonly host: string;
  readonly port: number;
  readonly opsPort: number;
  readonly register?: URL;
  readonly fallbackConfig?: string;
  readonly maxBody: number;
  readonly drainSeconds: number;
  readonly logLevel: string;
}

interface Listener {
  listen(address: { host: string; port: number }): Promise<string>;
}

const MIB = 1024 * 1024;
const READY_POLL_MS = 20;

export function defineCommand(command: Command): void {
  const parsePort = createIntegerParser(0, 65535);
  command
    .option('--host <address>', 'address to listen on', '127.0.0.1')
    .option('--port <port>', 'HTTPS port of /validate and /mutate', parsePort, 8443)
    .option('--ops-port <port>', 'HTTP port of /healthz, /readyz and /metrics', parsePort, 8080)
    .option('--kubeconfig <file>', 'read cluster state live; in a pod, its service account is used')
    .option('--context <name>', 'context of --kubeconfig')
    .addOption(
      new Option('--state <path>', 'files or a snapshot with the complete cluster state (repeatable)')
        .argParser(appendFlagValue)
        .conflicts('kubeconfig'),
    )
    .option(
      '--register <url>',
      'register this server in the cluster at this URL, and remove it on exit',
      parseWebhookUrl,
    )
    .addOption(createConfigOption())
    .option('--fallback-config <file>', 'the config to start with if --config is invalid or empty');
  addTlsFlags(command);
  command
    .option('--max-body <MiB>', 'maximum request body size', createIntegerParser(1, 256), LIMITS.bodyBytes / MIB)
    .option(
      '--drain-seconds <seconds>',
      'on SIGTERM, how long to keep serving while not ready',
      createIntegerParser(0, 600),
      isRunningInPod() ? 5 : 0,
    )
    .addOption(
      new Option('--log-level <level>', 'minimum log level')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    )
    .action(runServe);
}

function parseWebhookUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && !url.search && !url.hash && !url.username) return url;
  throw new InvalidArgumentError('Expected an https URL with no query, such as https://127.0.0.1:8443.');
}

async function runServe(flags: ServeFlags): Promise<void> {
  const log = pino({ level: flags.logLevel, base: undefined, formatters: { level: (level) => ({ level }) } });
  const config = await LiveConfig.open(flags.config, log, flags.fallbackConfig);
  const cluster = await openState(flags, config.packs, log);
  const { client } = cluster;
  if (flags.register && !client) throw new UserError('--register needs --kubeconfig');
  const tls = await openTls(flags, { client, log, registeredHost: flags.register?.hostname });
  const { certificates } = tls;

  let phase: 'starting' | 'ready' | 'draining' = 'starting';
  const isDraining = (): boolean => phase === 'draining';
  const getPendingDependency = (): string | undefined =>
    cluster.getNotReadyReason() ?? certificates.getNotReadyReason();
  const getNotReadyReason = (): string | undefined =>
    phase === 'ready' ? certificates.getNotReadyReason() : (getPendingDependency() ?? phase);
  const getReplicaState = (): ReplicaState => ({
    packs: config.packs,
    customPacks: config.customPacks,
    enforcement: config.enforcement,
    configProblems: config.problems,
    ready: getNotReadyReason() === undefined,
    certificateExpiry: certificates.expiresAt,
    state: cluster.getFreshness(),
  });
  const selfCheck = new SelfCheckLoop(getReplicaState, log);
  const metrics = new Metrics();
  addGauges(metrics.registry, {
    isReady: () => getNotReadyReason() === undefined,
    getConfigProblems: () => CONFIG_PROBLEMS.map((problem) => [problem, config.problems.includes(problem)]),
    countRoutingProblems: () => selfCheck.failureCount,
    getFreshness: cluster.getFreshness,
    getCertificateExpiry: () => new Date(certificates.expiresAt),
  });
  const reviewer = new Reviewer(new Engine(config.packs, config.enforcement), cluster.state, metrics, log);
  const webhook = createWebhookServer({
    tls: tls.getServerOptions(),
    reviewer,
    handleStatusRequest: createStatusHandler(getReplicaState),
    metrics,
    log,
    bodyLimit: flags.maxBody * MIB,
    isDraining,
  });
  const opsServer = createOpsServer(getNotReadyReason, metrics);

  let registration: Registration | undefined;
  tls.onChange(() => {
    webhook.server.setSecureContext(tls.getServerOptions());
    if (certificates.caBundle)
      registration?.updateCaBundle(certificates.caBundle).catch((error: unknown) => log.error(getErrorMessage(error)));
  });
  config.onChange(() => {
    reviewer.engine = new Engine(config.packs, config.enforcement);
    selfCheck.interruptSleep();
  });

  const stopRequested = waitForStopSignal(log, () => (phase = 'draining'));
  const url = await startListening(webhook, flags.host, flags.port, '--port');
  const opsUrl = await startListening(opsServer, flags.host, flags.opsPort, '--ops-port');
  while (getPendingDependency() !== undefined && !isDraining()) await sleep(READY_POLL_MS);
  // Not earlier: after a V8 flag changes, Node recompiles its built-in modules instead of using its code cache.
  disablePretenuring();
  if (flags.register && client && !isDraining())
    registration = await registerWebhooks(client, config, flags.register, certificates.caBundle);
  if (!isDraining()) {
    phase = 'ready';
    log.info({ url, opsUrl, state: cluster.description, registered: flags.register?.href }, 'ready');
    if (client) void selfCheck.run(client, getRegistrationName(flags), registration);
  }

  await stopRequested;
  selfCheck.stop();
  try {
    await registration?.remove();
  } finally {
    // Changes to endpoints and webhook configurations take time to propagate to the API server.
    await sleep(Math.max(flags.drainSeconds, registration ? 1 : 0) * 1000);
    await Promise.race([webhook.close(), sleep(LIMITS.receiveTimeoutMs)]);
  }
  log.info('stopped');
  process.exit(0);
}

/**
 * Returns the name of this server's webhook configurations, or undefined if it is unknown: a user who registers the
 * server manually may have chosen any name.
 */
function getRegistrationName({ register, certSecret, service }: ServeFlags): string | undefined {
  if (register) return LOCAL_CONFIGURATION_NAME;
  return isRunningInPod() || certSecret !== undefined ? service : undefined;
}

function waitForStopSignal(log: Logger, startDraining: () => void): Promise<void> {
  return new Promise((resolve) => {
    // Not `once`: the terminal and npm both forward the same SIGINT, and the second must not interrupt the cleanup.
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
      process.on(signal, () => {
        log.info({ signal }, 'draining');
        startDraining();
        resolve();
      });
    }
  });
}

async function startListening(server: Listener, host: string, port: number, flag: string): Promise<string> {
  try {
    return await server.listen({ host, port });
  } catch (error) {
    const isPortInUse = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    throw new UserError(
      `cannot listen on ${host}:${port}: ${isPortInUse ? `the port is in use; choose another with ${flag}` : getErrorMessage(error)}`,
    );
  }
}
