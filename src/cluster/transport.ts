import { Agent as HttpAgent, request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest, type AgentOptions, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import { raceWithAbort } from './abort.ts';
import type { ClusterConfig, Credentials, ClusterEndpoint } from './cluster-config.ts';
import { resolveProxyUrl } from './proxy.ts';
import { routeThroughProxy } from './tunnel.ts';

const KEEP_ALIVE_OPTIONS = { keepAlive: true, timeout: 30_000 };

interface Session extends Credentials {
  readonly options: RequestOptions;
}

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: OutgoingHttpHeaders;
  readonly payload: Buffer | undefined;
  readonly signal: AbortSignal;
}

/** Sends requests to one API server with the user's credentials, and reuses connections. */
export class Transport {
  readonly proxy: URL | undefined;
  readonly #isHttps: boolean;
  readonly #agent: HttpAgent;
  #session: Session | undefined;
  #pendingSession: Promise<Session> | undefined;
  readonly #config: ClusterConfig;

  constructor(config: ClusterConfig) {
    this.#config = config;
    this.proxy = resolveProxyUrl(config.endpoint);
    this.#isHttps = config.endpoint.server.startsWith('https:');
    this.#agent = this.#isHttps
      ? new HttpsAgent({ ...KEEP_ALIVE_OPTIONS, ...getServerNameOptions(config.endpoint) })
      : new HttpAgent(KEEP_ALIVE_OPTIONS);
    if (this.proxy) routeThroughProxy(this.#agent, this.proxy, () => getTrustOptions(config.endpoint));
  }

  /**
   * Returns the session, and obtains credentials if it is missing or expired. Concurrent calls share one run of an exec
   * plugin.
   */
  async logIn(): Promise<Session> {
    if (this.#session && Date.now() < (this.#session.expiresAt ?? Infinity)) return this.#session;
    return (this.#pendingSession ??= this.#createSession().finally(() => (this.#pendingSession = undefined)));
  }

  /** Sends the request and returns the response, regardless of its status code. */
  async send({ method, url, headers, payload, signal }: HttpRequest): Promise<IncomingMessage> {
    const session = await raceWithAbort(this.logIn(), signal);
    const { authorization } = session;
    const allHeaders = { ...headers, ...this.#config.impersonationHeaders, ...(authorization && { authorization }) };
    const options = { ...session.options, method, signal, headers: allHeaders };
    const pendingResponse = new Promise<IncomingMessage>((resolve, reject) => {
      (this.#isHttps ? httpsRequest : httpRequest)(url, options, resolve).on('error', reject).end(payload);
    });
    // Node does not report an abort while the proxy tunnel is still being opened.
    const response = await raceWithAbort(pendingResponse, signal);
    // The credentials were revoked or replaced early, so the next call gets new ones.
    if (response.statusCode === 401 && this.#session === session) this.#session = undefined;
    return response;
  }

  dropIdleConnections(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }

  close(): void {
    this.#agent.destroy();
  }

  async #createSession(): Promise<Session> {
    const credentials = await this.#config.getCredentials();
    const { cert, key } = credentials;
    const options = { ...getTrustOptions(this.#config.endpoint), agent: this.#agent, cert, key };
    return (this.#session = { ...credentials, options });
  }
}

function getTrustOptions({ readCa, skipTlsVerify }: ClusterEndpoint): AgentOptions {
  // Go trusts every certificate of the bundle, and not only the self-signed ones.
  return { ca: readCa?.(), allowPartialTrustChain: true, rejectUnauthorized: !skipTlsVerify };
}

/**
 * Returns the agent options for `tlsServerName`. They are set on the agent because Node does not reuse the connection
 * of a request that sets `checkServerIdentity`.
 */
function getServerNameOptions({ tlsServerName }: ClusterEndpoint): AgentOptions {
  if (tlsServerName === undefined) return {};
  if (!isIP(tlsServerName)) return { servername: tlsServerName };
  // SNI cannot contain an IP address, so the address is only verified.
  return { servername: '', checkServerIdentity: (_, certificate) => checkServerIdentity(tlsServerName, certificate) };
}
