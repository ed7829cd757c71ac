// Node's `proxyEnv` has no SOCKS support, cannot verify an https proxy with the cluster's CA, and quotes the proxy's
// password in its errors.
import { once } from 'node:events';
import { request as httpRequest, type Agent, type IncomingMessage } from 'node:http';
import { Agent as HttpsAgent, request as httpsRequest, type AgentOptions, type RequestOptions } from 'node:https';
import { isIP, isIPv6, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import { stripIpv6Brackets } from './proxy.ts';

/** Applies to opening the tunnel, and again to the TLS handshake inside it. */
const CONNECT_TIMEOUT_MS = 30_000;
const DEFAULT_SOCKS_PORT = 1080;

interface Destination {
  readonly host: string;
  readonly port: number;
}

/**
 * Makes `agent` open each connection through `proxy`. `getTrustOptions` returns the TLS options that verify an https
 * proxy; Go uses those of the cluster.
 */
export function routeThroughProxy(agent: Agent, proxy: URL, getTrustOptions: () => AgentOptions): void {
  const openConnection = async (options: RequestOptions): Promise<Socket> => {
    const destination = { host: String(options.host), port: Number(options.port) };
    const socket = proxy.protocol.startsWith('socks')
      ? await openSocksTunnel(proxy, destination)
      : await openHttpTunnel(proxy, destination, getTrustOptions());
    socket.setNoDelay();
    return agent instanceof HttpsAgent ? startTls({ ...(options as ConnectionOptions), socket }) : socket;
  };
  agent.createConnection = (options, callback) => {
    // Node ignores the socket argument when there is an error.
    openConnection(options).then(
      (socket) => callback?.(null, socket),
      (error: unknown) => callback?.(error as Error, undefined as never),
    );
    return undefined;
  };
}

/**
 * Resolves only after the handshake. Node fails a request with "socket hang up" if its socket has unread bytes when
 * it is assigned, and during the handshake the server's first TLS record can arrive at any time.
 */
async function startTls(options: ConnectionOptions): Promise<Socket> {
  const socket = connectTls(options);
  const timer = setTimeout(() => socket.destroy(createTimeoutError('the TLS handshake')), CONNECT_TIMEOUT_MS);
  await once(socket, 'secureConnect').finally(() => clearTimeout(timer));
  return socket;
}

async function openHttpTunnel(proxy: URL, { host, port }: Destination, trustOptions: AgentOptions): Promise<Socket> {
  const authority = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const proxyHost = stripIpv6Brackets(proxy.hostname);
  const credentials = Buffer.from(`${unescape(proxy.username)}:${unescape(proxy.password)}`).toString('base64');
  const request = (proxy.protocol === 'https:' ? httpsRequest : httpRequest)({
    ...trustOptions,
    method: 'CONNECT',
    host: proxyHost,
    port: proxy.port,
    // The default is the Host header, which names the destination.
    servername: isIP(proxyHost) ? '' : proxyHost,
    path: authority,
    headers: {
      host: authority,
      connection: 'keep-alive',
      ...((proxy.username || proxy.password) && { 'proxy-authorization': `Basic ${credentials}` }),
    },
    agent: false,
  });
  const timer = setTimeout(() => request.destroy(createTimeoutError('CONNECT')), CONNECT_TIMEOUT_MS);
  const connected = once(request.end(), 'connect').finally(() => clearTimeout(timer));
  const [{ statusCode = 0 }, socket] = (await connected) as [IncomingMessage, Socket];
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy responded to CONNECT with status ${statusCode}`);
}

/** Opens a SOCKS5 tunnel to `destination`. The proxy resolves host names, as it does for Go. */
async function openSocksTunnel(proxy: URL, destination: Destination): Promise<Socket> {
  const { SocksClient } = await import('socks').then((module) => module.default);
  const { socket } = await SocksClient.createConnection({
    command: 'connect',
    destination,
    proxy: {
      type: 5,
      host: stripIpv6Brackets(proxy.hostname),
      port: Number(proxy.port || DEFAULT_SOCKS_PORT),
      userId: unescape(proxy.username),
      password: unescape(proxy.password),
    },
    timeout: CONNECT_TIMEOUT_MS,
  });
  return socket;
}

function createTimeoutError(operation: string): Error {
  return new Error(`${operation} timed out after ${CONNECT_TIMEOUT_MS / 1000} s`);
}
